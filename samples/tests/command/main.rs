//! The `throng` command, run as a script would run it.

mod fields;
mod inspect;
mod outputs;
mod run;
mod timeline;

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A fresh folder that holds `yard.obj` and `yard.toml`, in which the command is run.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("yard.obj", include_str!("../../scenes/examples/yard.obj"));
        folder.write("yard.toml", include_str!("../../scenes/examples/yard.toml"));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    /// The standard output of a command that succeeds without a warning.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(
            (output.status.code(), &*String::from_utf8_lossy(&output.stderr)),
            (Some(0), ""),
            "{arguments}"
        );
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, arguments: &str, words: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(),
            "{arguments}: {output:?}"
        );
        assert!(message.contains(words), "{arguments}: `{message}` lacks `{words}`");
    }
}
