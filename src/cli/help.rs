//! `-h`, which fits on one screen. `--help` has the rest.

use clap::Command;

/// The flags that it shows, in order, each in fewer words than `--help` has.
const SHOWN: &[(&str, &str)] = &[
    ("output", "The output; its extension chooses the format"),
    ("emit", "mlir, ll, bc, asm, obj, exe, shared, ptx, hsaco"),
    ("import_llvm", "LLVM IR or bitcode to dialect text"),
    ("export_llvm", "Dialect text to LLVM IR or native code"),
    ("run", "Run the program; its arguments follow `--`"),
    ("roundtrip", "Check that translation loses nothing"),
    ("pass-pipeline", "Dialect passes, such as mem2reg,canonicalize"),
    ("level", "Optimise: 0, 1, 2, 3, s or z"),
    ("target", "Compile for this triple"),
    ("mcpu", "Compile for this processor, or `native`"),
    ("libraries", "Link this library"),
    ("out_dir", "Write a file for each input, in parallel"),
    ("jobs", "How many threads to use"),
];

const EXAMPLES: &str = "  rtranslate a.bc -o a.mlir              LLVM bitcode to dialect text
  rtranslate a.mlir b.ll -O2 -o a.o      link, optimise and compile
  rtranslate --run a.mlir -- one two     run a program";

/// The text, with the flags spelt as the command defines them.
pub(super) fn short(command: &Command) -> String {
    let mut text = "Usage: rtranslate [OPTIONS] [INPUT]...\n\n".to_owned();
    for &(id, help) in SHOWN {
        let Some(flag) = command.get_arguments().find(|flag| flag.get_id() == id) else { continue };
        let short = flag.get_short().filter(|_| flag.get_long().is_some()).map(|letter| format!("-{letter}, "));
        let spelling = format!("{}{flag}", short.unwrap_or_default());
        text += &format!("  {spelling:<30} {help}\n");
    }
    text + &format!("\n{EXAMPLES}\n\n--help lists every flag.")
}
