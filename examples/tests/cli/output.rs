//! Output that cannot be written: a full disk, a bad `--out` and a closed pipe.

use std::fs::{self, File};
use std::process::Command;

use crate::{command, finish, run};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/pipelines/v1/booster.json");
const VARIANTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/pipelines/v1/variants.tsv");
const SHORT_STUDY: [&str; 4] = ["--optimizer", "random", "--evaluations", "2"];

#[test]
fn a_full_standard_output_is_named() {
    let tools = [("features", &[VARIANTS][..]), ("predict", &[MODEL, VARIANTS]), ("optimize", &[])];
    let studies = ["myeloid", "clinvar", "tnbc"].map(|example| (example, &SHORT_STUDY[..]));
    for (example, args) in tools.into_iter().chain(studies) {
        let full = File::options().write(true).open("/dev/full").unwrap();
        finish(command(example, args).stdout(full)).fails_with("standard output: No space left");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    for (example, args) in
        [("features", &[VARIANTS][..]), ("predict", &[MODEL, VARIANTS]), ("tnbc", &SHORT_STUDY)]
    {
        let (_, writer) = std::io::pipe().unwrap();
        finish(command(example, args).stdout(writer)).succeeds();
    }
}

#[test]
fn an_unwritable_folder_is_named_before_the_search() {
    for example in ["myeloid", "clinvar", "tnbc"] {
        run(example, &["--out", &format!("{MODEL}/out")]).fails_with("cannot write to --out");
    }
}

#[test]
fn a_disk_that_fills_leaves_the_earlier_results_together() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["model.json", "report.html", "summary.json"];
    names.iter().for_each(|name| fs::write(folder.path().join(name), "earlier").unwrap());
    let study = command("tnbc", &[&SHORT_STUDY[..], &["--model", "logistic", "--out"]].concat());
    // Room for the model and the summary, but not for the report.
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 40; exec \"$@\"", "sh"]).arg(study.get_program());
    finish(limited.args(study.get_args()).arg(folder.path())).fails_with("report.html");

    for name in names {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), "earlier");
    }
    // Only the trial log is new.
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), names.len() + 1);
}
