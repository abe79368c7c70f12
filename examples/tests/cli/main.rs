//! The examples, run as processes. `cargo test` builds them first.

mod clinvar;
mod myeloid;
#[cfg(target_os = "linux")]
mod output;
mod tnbc;
mod variants;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// What a process left behind.
struct Run {
    ok: bool,
    stdout: String,
    stderr: String,
}

impl Run {
    #[track_caller]
    fn succeeds(self) -> Self {
        assert!(self.ok, "{}", self.stderr);
        self
    }

    #[track_caller]
    fn fails_with(self, words: &str) {
        assert!(
            !self.ok && self.stderr.contains(words),
            "expected an error about {words:?}, got: {}",
            self.stderr
        );
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
    }
}

fn command(example: &str, args: &[&str]) -> Command {
    let test = std::env::current_exe().unwrap();
    let mut command = Command::new(test.ancestors().nth(2).unwrap().join("examples").join(example));
    command.args(args);
    command
}

fn run(example: &str, args: &[&str]) -> Run {
    finish(&mut command(example, args))
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().expect("`cargo test -p oncotune-examples` builds the examples");
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { ok: output.status.success(), stdout, stderr }
}

fn summary(out: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(out.as_ref().join("summary.json")).unwrap()).unwrap()
}

fn result<'a>(summary: &'a Value, name: &str) -> &'a Value {
    summary["results"].as_array().unwrap().iter().find(|result| result["name"] == name).unwrap()
}
