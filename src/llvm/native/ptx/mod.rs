//! Chooses the PTX version, and the processor if nobody names one.
//!
//! A driver refuses a version that is newer than it knows, so the oldest that will do is the best. LLVM takes the
//! oldest for the processor, whatever the code, and does not look into inline assembly.

mod needs;

use self::needs::{Need, Processor};
use super::blame::{self, Call};
use super::generate::Generation;
use super::machine::{Code, Machine};
use super::plan::Plan;
use super::{Session, triple, write_bitcode};
use crate::llvm::read;
use crate::{Diagnostic, Error, Result, Source};

/// What is tried, in this order, for code that names no processor. The first is LLVM's default.
const PROCESSORS: [&str; 11] =
    ["sm_30", "sm_53", "sm_61", "sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_90a", "sm_100a"];

type Generated = (Code, Vec<Diagnostic>);

/// Ten times the version in a feature such as `+ptx78`.
fn version_in(feature: &str) -> Option<u32> {
    feature.trim_start_matches('+').strip_prefix("ptx")?.parse().ok()
}

/// Compiles the module as often as it takes, each time from its bitcode.
struct Search<'a, 'ctx> {
    first: &'a Generation<'a, 'ctx>,
    bitcode: Source,
}

impl Search<'_, '_> {
    fn with<T>(&self, cpu: &str, version: u32, step: impl FnOnce(&Generation<'_, '_>) -> T) -> Result<T> {
        let (session, machine) = (Session::new(), machine(self.first.machine.plan(), cpu, version));
        let module = read::parse(&self.bitcode, session.context(), &read::Request::default())?;
        machine.adopt(&module)?;
        Ok(step(&Generation { module: &module, session: &session, machine: &machine, ..*self.first }))
    }

    fn attempt(&self, cpu: &str, version: u32) -> Result<Option<Generated>> {
        self.with(cpu, version, |generation| generation.attempt().ok())
    }

    /// The code for the first of the processors, and then the oldest of the versions, that can compile it.
    fn run(&self, processors: &[&str], versions: &[u32]) -> Result<Generated> {
        let (&newest, mut older) = versions.split_last().expect("there is a version");
        let (&last, earlier) = processors.split_last().expect("there is a processor");
        let mut found = None;
        for &cpu in earlier {
            found = self.attempt(cpu, newest)?.map(|generated| (cpu, generated));
            if found.is_some() {
                break;
            }
        }
        let (cpu, mut best) = match found {
            Some(found) => found,
            None => (last, self.with(last, newest, |generation| generation.run())??),
        };
        older = &older[older.partition_point(|&version| version < needs::oldest_version(cpu))..];
        while !older.is_empty() {
            let middle = older.len() / 2;
            match self.attempt(cpu, older[middle])? {
                Some(generated) => (best, older) = (generated, &older[..middle]),
                None => older = &older[middle + 1..],
            }
        }
        Ok(best)
    }
}

fn machine(plan: &Plan, cpu: &str, version: u32) -> Machine {
    let others = plan.features.split_terminator(',').filter(|feature| version_in(feature).is_none());
    let features = others.chain([&*format!("+ptx{version}")]).collect::<Vec<_>>().join(",");
    Machine::new(Plan { cpu: cpu.to_owned(), features, ..plan.clone() })
}

fn dotted(version: u32) -> String {
    format!("{}.{}", version / 10, version % 10)
}

fn require_version(cpu: &str, stated: Option<u32>) -> Result<(), Diagnostic> {
    let oldest = needs::oldest_version(cpu);
    let Some(stated) = stated.filter(|&stated| stated < oldest) else { return Ok(()) };
    Err(Diagnostic::error(format!("the processor '{cpu}' needs PTX {}, not {}", dotted(oldest), dotted(stated))))
}

/// LLVM would end the process over a version that is older than the processor.
pub(super) fn check(plan: &Plan) -> Result<(), Diagnostic> {
    let cpu = if plan.cpu.is_empty() { PROCESSORS[0] } else { &plan.cpu };
    require_version(cpu, plan.features.split(',').filter_map(version_in).max())
}

/// The errors for the calls that a processor, or a version that the user has fixed, does not have.
fn unmet(
    needs: &[(Call<'_>, Need)],
    cpu: &str,
    fixed: Option<u32>,
    generation: &Generation<'_, '_>,
) -> Vec<Diagnostic> {
    let (mut errors, mut named) = (Vec::new(), Vec::new());
    // LLVM knows better what its own intrinsics need.
    for (call, need) in needs.iter().filter(|(call, _)| call.intrinsic.is_none()) {
        let name = &need.instruction;
        let message = match fixed {
            _ if !need.processors.contain(Processor::named(cpu)) => {
                format!("the processor '{cpu}' does not support '{name}', which needs {}", need.processors)
            }
            Some(fixed) if fixed < need.version => {
                format!("PTX {} does not support '{name}', which needs {}", dotted(fixed), dotted(need.version))
            }
            _ => continue,
        };
        if !named.contains(&name) {
            named.push(name);
            errors.push(call.locate(Diagnostic::error(message), generation.places));
        }
    }
    errors
}

pub(super) fn generate(generation: &Generation<'_, '_>) -> Result<Generated> {
    let plan = generation.machine.plan();
    let mut needs = Vec::new();
    for call in blame::special_calls(generation.module) {
        let found =
            if call.intrinsic.is_some() { needs::of_intrinsic(&call.text()) } else { needs::of_assembly(&call.text()) };
        needs.extend(found.into_iter().map(|need| (call, need)));
    }
    let fixed = plan.options.features.iter().filter_map(|feature| version_in(feature.trim())).max();
    let mut processors = if plan.cpu.is_empty() { PROCESSORS.to_vec() } else { vec![&*plan.cpu] };
    let last = processors[processors.len() - 1];
    processors.retain(|cpu| unmet(&needs, cpu, fixed, generation).is_empty());
    let Some(&cpu) = processors.first() else { return Err(Error::new(unmet(&needs, last, fixed, generation))) };

    let stated = plan.features.split(',').filter_map(version_in);
    let needed = needs.iter().map(|(_, need)| need.version).chain(stated).fold(needs::oldest_version(cpu), u32::max);
    require_version(cpu, fixed)?;
    processors.retain(|cpu| require_version(cpu, fixed).is_ok());
    let mut bitcode = Vec::new();
    write_bitcode(generation.module, &mut bitcode).expect("a vector takes any bytes");
    let machine = machine(plan, cpu, fixed.unwrap_or(needed));
    machine.adopt(generation.module)?;
    if let Ok(generated) = (Generation { machine: &machine, ..*generation }).attempt() {
        return Ok(generated);
    }
    let features = triple::processors_and_features(&plan.triple).unwrap_or_default().1;
    let mut versions: Vec<_> = features.lines().filter_map(version_in).filter(|&version| version >= needed).collect();
    versions.sort_unstable();
    let versions = fixed.map_or(versions, |fixed| vec![fixed]);
    Search { first: generation, bitcode: Source::new("kernel", bitcode) }.run(&processors, &versions)
}
