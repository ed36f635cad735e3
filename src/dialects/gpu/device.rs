//! `gpu.module`: device code, which is compiled apart from the module around it, for a target of its own.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::ops::{Gpu, Launch};
use super::{binary, key};
use crate::Diagnostic;
use crate::convert::hints::removed_by;
use crate::convert::{Attempt, Configure, Lower, Stage};
use crate::dialects::llvm;
use crate::ir::target::layout_of_triple;
use crate::ir::{Attr, Body, Context, DataLayout, Key, Module, NewOp, OpRef, Opcode, Str, Type};

/// What one of the target attributes means where it says nothing.
struct Vendor {
    attribute: &'static str,
    /// The attribute that makes a function a kernel.
    kernel: &'static str,
    defaults: &'static [(Key, &'static str)],
}

const VENDORS: [Vendor; 2] = [
    Vendor {
        attribute: "nvvm.target",
        kernel: "nvvm.kernel",
        defaults: &[(key::TRIPLE, "nvptx64-nvidia-cuda"), (key::CHIP, "sm_50"), (key::FEATURES, "")],
    },
    Vendor {
        attribute: "rocdl.target",
        kernel: "rocdl.kernel",
        defaults: &[(key::TRIPLE, "amdgcn-amd-amdhsa"), (key::CHIP, "gfx900"), (key::FEATURES, ""), (key::ABI, "600")],
    },
];

/// A `#nvvm.target` or a `#rocdl.target`.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    cx: &'a Context,
    attr: Attr,
    vendor: &'static Vendor,
}

impl<'a> Target<'a> {
    fn of(cx: &'a Context, attr: Attr) -> Option<Self> {
        let vendor = VENDORS.iter().find(|vendor| cx.dialect_attr_name(attr) == Some(vendor.attribute))?;
        Some(Self { cx, attr, vendor })
    }

    fn text(self, key: Key) -> String {
        let stated = self.cx.entry(self.attr, key).and_then(|text| self.cx.as_str(text)).map(|text| self.cx.text(text));
        let default = self.vendor.defaults.iter().find(|default| default.0 == key).map_or("", |default| default.1);
        stated.unwrap_or(default.into()).into_owned()
    }

    pub(crate) fn triple(self) -> String {
        self.text(key::TRIPLE)
    }

    pub(crate) fn chip(self) -> String {
        self.text(key::CHIP)
    }

    /// Those that it lists, and the size of a wave if a flag asks for one.
    pub(crate) fn features(self) -> Vec<String> {
        let wave = self.flags().find_map(|flag| wave_feature(&flag));
        let listed = self.text(key::FEATURES);
        wave.into_iter().chain(listed.split(',').filter(|feature| !feature.is_empty())).map(String::from).collect()
    }

    /// From 0 to 3.
    pub(crate) fn level(self) -> i64 {
        self.cx.entry(self.attr, key::LEVEL).and_then(|level| self.cx.as_i64(level)).unwrap_or(2)
    }

    /// The paths of the bitcode files that it links.
    pub(crate) fn libraries(self) -> impl Iterator<Item = String> {
        let paths = self.cx.entry(self.attr, key::LINK).map_or(&[][..], |paths| self.cx.items(paths));
        paths.iter().filter_map(move |&path| Some(self.cx.text(self.cx.as_str(path)?).into_owned()))
    }

    fn flags(self) -> impl Iterator<Item = String> {
        let flags = self.cx.entry(self.attr, key::FLAGS).map_or(&[][..], |flags| self.cx.entries(flags));
        flags.iter().map(move |flag| self.cx.text(flag.0).into_owned())
    }

    /// The flags that are for the vendor's own tools and libraries.
    pub(crate) fn unused_flags(self) -> impl Iterator<Item = String> {
        self.flags().filter(|flag| wave_feature(flag).is_none())
    }
}

fn wave_feature(flag: &str) -> Option<&'static str> {
    match flag {
        "wave64" => Some("+wavefrontsize64"),
        "no_wave64" => Some("+wavefrontsize32"),
        _ => None,
    }
}

/// Whether two attributes are one target, though one may state a default.
pub(super) fn is_same_target(cx: &Context, a: Attr, b: Attr) -> bool {
    let (Some(a), Some(b)) = (Target::of(cx, a), Target::of(cx, b)) else { return a == b };
    let has_same_texts = a.vendor.defaults.iter().all(|&(key, _)| a.text(key) == b.text(key));
    let has_same_lists = [key::FLAGS, key::LINK].iter().all(|&key| cx.entry(a.attr, key) == cx.entry(b.attr, key));
    a.vendor.attribute == b.vendor.attribute && a.level() == b.level() && has_same_texts && has_same_lists
}

/// A view of a `gpu.module`.
#[derive(Clone, Copy)]
pub(crate) struct DeviceModule<'a>(pub OpRef<'a>);

impl<'a> DeviceModule<'a> {
    pub(crate) fn of(op: OpRef<'a>) -> Option<Self> {
        (op.opcode() == Gpu::Module).then_some(Self(op))
    }

    fn members(self) -> impl Iterator<Item = OpRef<'a>> {
        self.0.blocks().flat_map(move |block| self.0.body().ops(block))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.members().next().is_none()
    }

    /// Its targets that LLVM compiles for, with the one that it selects first.
    pub(crate) fn targets(self) -> Attempt<Vec<Target<'a>>> {
        let (cx, mut all) = (self.0.context(), self.0.items_attr(key::TARGETS).to_vec());
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let position = binary::selected(self.0, &all)?;
        all[..=position].rotate_right(1);
        if Target::of(cx, all[0]).is_none() {
            let message =
                format!("cannot compile for {}; the targets are #nvvm.target and #rocdl.target", cx.attr_text(all[0]));
            return Err(Diagnostic::error(message).at(self.0));
        }
        Ok(all.into_iter().filter_map(|attr| Target::of(cx, attr)).collect())
    }

    /// Its contents as a module of their own. `around` is the module that it is in.
    pub(crate) fn extract(self, around: &Module, target: Option<Target<'_>>) -> Module {
        let cx = around.context();
        let mut module = around.with_bodies(self.members().map(Body::detached).collect());
        (module.attrs, module.offset) = (self.0.attrs(), self.0.offset());
        for property in self.0.opcode().def().properties {
            module.set_attr(property.key, None);
        }
        let Some(target) = target else { return module };
        module.set_attr(llvm::key::LLVM_TARGET_TRIPLE, Some(cx.string_attr(target.triple())));
        for kernel in module.bodies.iter_mut().filter(|body| body.root().has_attr(key::GPU_KERNEL)) {
            kernel.set_attr(kernel.root().id(), target.vendor.kernel, Some(Attr::UNIT));
        }
        if let Some(version) = cx.entry(target.attr, key::ABI).and_then(|_| target.text(key::ABI).parse().ok()) {
            let flag = cx.dialect_attr(
                "llvm.mlir.module_flag",
                [
                    (llvm::key::BEHAVIOR, cx.keyword_attr("error")),
                    (llvm::key::KEY, cx.string_attr("amdhsa_code_object_version")),
                    (key::VALUE, cx.int_attr(Type::I32, version)),
                ],
            );
            module
                .add(NewOp::new(Opcode::ModuleFlags).attrs(cx.dict_attr([(llvm::key::FLAGS, cx.array_attr([flag]))])));
        }
        module
    }

    /// The `gpu.binary` that takes its place. `format` is `assembly` or `bin`.
    pub(crate) fn binary(self, target: Target<'_>, format: &str, code: &[u8]) -> Body {
        let cx = self.0.context();
        let object = cx.dialect_attr(
            "gpu.object",
            [
                (key::TARGET, target.attr),
                (key::PROPERTIES, cx.dict_attr([(key::LEVEL, cx.int_attr(Type::I32, target.level()))])),
                (key::FORMAT, cx.keyword_attr(format)),
                (key::OBJECT, cx.string_attr(code)),
            ],
        );
        let attrs = cx.with_entry(
            cx.dict_attr([(key::OBJECTS, cx.array_attr([object]))]),
            key::SYM_NAME,
            self.0.attr(key::SYM_NAME),
        );
        let mut body = Body::new(cx);
        body.append_op(Body::TOP, NewOp::new(Gpu::Binary).attrs(attrs).loc(self.0.loc()).offset(self.0.offset()));
        body
    }
}

/// The names of the modules and binaries whose kernels a module launches.
pub(crate) fn launched(module: &Module) -> FxHashSet<Str> {
    let launches = module.bodies.iter().flat_map(Body::walk).filter_map(Launch::of);
    launches.filter_map(|launch| Some(launch.path()?[0])).collect()
}

pub(super) const CONFIGURE: Configure = Configure(|config, op| {
    let Some(triple) = DeviceModule(op).targets().ok().and_then(|targets| Some(targets.first()?.triple())) else {
        return;
    };
    if DataLayout::stated_in(&config.cx, op.attrs()).is_none() {
        config.layout = Arc::new(DataLayout::parse(&config.cx, layout_of_triple(&triple)));
    }
    config.triple = Some(triple);
});

/// Whoever compiles the module around it takes it out first.
pub(super) const LOWER: Lower = Lower(Stage::Export, |r, old| {
    if !DeviceModule(r.original(old)).is_empty() {
        let error = Diagnostic::error("device code cannot be part of the LLVM module around it");
        return Err(error.with_note(removed_by("--gpu-module-to-binary")));
    }
    r.replace(old, &[]);
    Ok(())
});
