//! CSV files as people save them, and the errors that name a line of one.

use std::fs;

use rtranslate::pass::{Pipeline, RunOptions};
use rtranslate::{Source, text};

const MODULE: &str = "
    llvm.func @scale(%out: !llvm.ptr, %count: i64) { llvm.return }
    llvm.func @helper() attributes {no_inline, optimize_none} { llvm.return }
    llvm.func @_Z3addii(i32, i32)";

const COLUMNS: &str = "";
const ONE_ATTRIBUTE: &str = "attribute-name=level";
const PAIRS: &str = "forceattrs";

/// The annotated module and the warnings, or else the errors. Messages call the file `tuning.csv`.
fn annotate(options: &str, file: impl AsRef<[u8]>) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tuning.csv");
    fs::write(&path, file).unwrap();
    let pipeline = Pipeline::parse(&format!("func-annotate{{csv-path='{}' {options}}}", path.display())).unwrap();
    let mut module = text::parse(&Source::new("module.mlir", MODULE), &Default::default()).unwrap();
    let shorten = |message: String| message.replace(&path.display().to_string(), "tuning.csv");
    let report = pipeline.run(&mut module, &RunOptions::default()).map_err(|error| shorten(error.to_string()))?;
    rtranslate::verify(&module).unwrap();
    let mut out = Vec::new();
    text::print(&module, &Default::default(), &mut out).unwrap();
    Ok(report.warnings.iter().fold(String::from_utf8(out).unwrap(), |out, warning| out + &shorten(warning.to_string())))
}

/// Each way of saving some rows, with its name.
fn saved_files(rows: &[&[&str]]) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for separator in [",", ";", "\t"] {
        let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
        let minimal =
            |cell: &str| if cell.contains(separator) || cell.contains('"') { quoted(cell) } else { cell.into() };
        let write = |cell: &dyn Fn(&str) -> String| -> String {
            rows.iter()
                .map(|row| row.iter().map(|text| cell(text)).collect::<Vec<_>>().join(separator) + "\n")
                .collect()
        };
        let (plain, padding) = (write(&minimal), separator.repeat(rows[0].len() - 1));
        let ways = [
            ("byte-order mark", format!("\u{FEFF}{plain}")),
            ("CRLF", plain.replace('\n', "\r\n")),
            ("CR", plain.replace('\n', "\r")),
            ("no last line end", plain.trim_end_matches('\n').into()),
            ("quotes", write(&quoted)),
            ("spaces", write(&|cell| format!("  {} \u{A0}", minimal(cell)))),
            ("spaces around quotes", write(&|cell| format!(" {} ", quoted(cell)))),
            ("empty rows", format!("\n{}", plain.replace('\n', &format!("\n\n{padding}\n  \n")))),
            ("empty columns", plain.replace('\n', &format!("{padding}\n"))),
            ("title", format!("Tuning for the release\n\n{plain}")),
            ("padded title", format!("Tuning{padding}\n{padding}\n{plain}")),
            ("separator hint", format!("sep={separator}\n{plain}")),
            ("plain", plain),
        ];
        files.extend(ways.map(|(way, file)| (format!("{way} with {separator:?}"), file)));
    }
    files
}

fn assert_all_give(options: &str, rows: &[&[&str]], expected: &[&str]) {
    let files = saved_files(rows);
    let clean = annotate(options, &files.last().unwrap().1).unwrap();
    expected.iter().for_each(|part| assert!(clean.contains(part), "{part} is not in {clean}"));
    assert!(!clean.contains("warning"), "{clean}");
    for (way, file) in files {
        assert_eq!(annotate(options, file).as_ref(), Ok(&clean), "{way}");
    }
}

#[test]
fn saved_columns_read_alike() {
    let rows: &[&[&str]] = &[
        &["Index", "Function", "Argument", "cold", "noalias", "note"],
        &["0", "scale", "", "yes", "", "007; \"a\", b"],
        &["1", "scale", "out", "", "x", ""],
        &["2", "add(int, int)", "", "no", "", "=1+1"],
    ];
    let expected = [
        r#"{llvm.noalias}, %count: i64) attributes {passthrough = ["cold", ["note", "007; \22a\22, b"]]}"#,
        r#"[["note", "=1+1"]]"#,
    ];
    assert_all_give(COLUMNS, rows, &expected);
}

#[test]
fn saved_positional_rows_read_alike() {
    let rows: &[&[&str]] = &[&["No.", "Name", "Level"], &["0", "scale", "O2"], &["1", "add(int, int)", "a;b,c"]];
    for rows in [rows, &rows[1..]] {
        assert_all_give(ONE_ATTRIBUTE, rows, &[r#"["level", "O2"]"#, r#"["level", "a;b,c"]"#]);
    }
}

#[test]
fn saved_pairs_read_alike() {
    let rows: &[&[&str]] = &[&["add(int, int)", "cold"], &["scale", "list=a,b;c"], &["scale", "plain-flag"]];
    assert_all_give(PAIRS, rows, &[r#"["cold"]"#, r#"[["list", "a,b;c"], "plain-flag"]"#]);
}

#[test]
fn headings_and_answers_have_any_letter_case() {
    let clean = annotate(COLUMNS, "Index,Function,Argument,cold,hot,noalias\n0,scale,,yes,no,\n1,scale,0,,,yes\n");
    assert!(clean.as_ref().unwrap().contains(r#"{llvm.noalias}, %count: i64) attributes {passthrough = ["cold"]}"#));
    for (yes, no) in [("YES", "No"), ("True", "FALSE"), ("1", "0"), ("X", "nO")] {
        let file = format!("INDEX,function,ARGUMENT,Cold,HOT,noalias\n0,scale,,{yes},{no},\n1,scale,0,,,{yes}\n");
        assert_eq!(annotate(COLUMNS, file), clean, "{yes}");
    }
}

#[test]
fn the_names_that_llvm_reads_have_any_letter_case() {
    let out = annotate(COLUMNS, "Function,Tune CPU,Own-Name\nscale,znver4,Kept\n").unwrap();
    assert!(out.contains(r#"tune_cpu = "znver4""#) && out.contains(r#"["Own-Name", "Kept"]"#), "{out}");
}

#[test]
fn a_header_decides_the_order_of_columns() {
    let level = [r#"["level", "O2"]"#];
    assert_all_give(ONE_ATTRIBUTE, &[&["Value", "Function", "Index"], &["O2", "scale", "0"]], &level);
    assert_all_give(ONE_ATTRIBUTE, &[&["function", "opt"], &["scale", "O2"]], &level);
    assert_all_give(ONE_ATTRIBUTE, &[&["LEVEL", "note", "Function"], &["O2", "hot", "scale"]], &level);
    assert_all_give(PAIRS, &[&["Attribute", "Function"], &["level=O2", "scale"]], &level);
    assert_all_give(PAIRS, &[&["Function", "Attribute", "Value"], &["scale", "level", "O2"]], &level);
    let unclear = annotate(ONE_ATTRIBUTE, "Function,a,b\nscale,1,2").unwrap_err();
    assert!(unclear.contains("tuning.csv:1: error: it is not clear which column has the values"), "{unclear}");
}

#[test]
fn a_misspelt_attribute_gets_a_warning() {
    let out = annotate(COLUMNS, "Function,no_inline\nscale,yes\n").unwrap();
    assert!(out.contains("tuning.csv:1: warning: 'no_inline' becomes a string attribute"), "{out}");
}

#[test]
fn errors_name_the_line() {
    let cases = [
        (COLUMNS, "Name,cold\nscale,yes", "1: error: expected a header with a 'Function' column"),
        (COLUMNS, "Function,cold,\nscale,yes,yes", "2: error: 'yes' is in column 3, which has no attribute name"),
        (COLUMNS, "Function,cold\n,yes", "2: error: the row names no function"),
        (COLUMNS, "Function,cold\r\n\r\n\r\nscale,maybe", "4: error: 'cold' must be yes, true, 1 or x"),
        (COLUMNS, "Function,note\nscale,\"a\nb\"\nhelper,\"open\n", "4: error: a quote opens here"),
        (COLUMNS, "Function,cold\nscale,yes\nscale,x\nscale,no", "4: error: two rows disagree about 'cold' on 'scale'"),
        (COLUMNS, "Function,note\nadd,a\n_Z3addii,b", "2: note: and this one says 'a'"),
        (COLUMNS, "Function,optnone\nscale,yes", "2: error: 'scale' cannot be 'optnone' without 'noinline'"),
        ("overwrite", "Function,noinline\nhelper,no", "2: error: 'helper' cannot be 'optnone' without 'noinline'"),
        (COLUMNS, "Function,minsize\nhelper,yes", "2: error: 'helper' cannot be both 'minsize' and 'optnone'"),
        (PAIRS, "scale,noinline\nscale,alwaysinline", "2: note: 'alwaysinline' is set here"),
        (
            COLUMNS,
            "Function,Argument,readonly,writeonly\nscale,0,x,x",
            "2: error: argument 0 of 'scale' cannot be both",
        ),
        (COLUMNS, "Function,Argument,noalias\nscale,count,x", "2: error: 'noalias' needs a pointer"),
        (COLUMNS, "Function,Argument,noalias\nscale,2,x", "2: error: 'scale' has no argument '2'"),
        (COLUMNS, "Function,noalias\nscale,x", "2: error: 'noalias' is an attribute of arguments"),
        (COLUMNS, "Function,Argument,cold\nscale,0,x", "2: error: 'cold' is an attribute of functions"),
        (COLUMNS, "Function,Argument,byval\nscale,0,x", "2: error: a file cannot set 'byval'"),
        (COLUMNS, "Function,frame-pointer\nscale,some", "2: error: 'frame-pointer' must be one of"),
        (PAIRS, "scale,cold\nscale,=3", "2: error: expected an attribute name after 'scale'"),
        (PAIRS, "scale,\nhelper,cold", "1: error: expected an attribute name after 'scale'"),
        (PAIRS, "scale,cold,minsize", "1: error: the row has too many cells"),
        (PAIRS, "scale;list=a;b", "1: error: the row has too many cells"),
        (PAIRS, "scale,target-features=avx", "1: error: 'target-features' must be a list"),
        ("attribute-name", "0,scale,O2", "1: error: the attribute for this file has no name"),
        (ONE_ATTRIBUTE, "scale,O2", "1: error: expected three columns"),
    ];
    for (options, file, expected) in cases {
        let error = annotate(options, file).expect_err(file);
        assert!(error.contains(&format!("tuning.csv:{expected}")), "{file:?} gave {error}");
    }
    let error = annotate(COLUMNS, b"Function,note\nscale,caf\xE9").unwrap_err();
    assert!(error.starts_with("tuning.csv:2: error: the file is not in UTF-8"), "{error}");
}
