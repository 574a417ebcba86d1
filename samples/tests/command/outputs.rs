//! Output files and pipes.

use std::process::Stdio;

use crate::Folder;

#[test]
fn an_output_never_replaces_an_input_or_another_output() {
    let folder = Folder::new();
    let before = [folder.read("yard.toml"), folder.read("yard.obj")];
    folder.assert_fails("run yard.toml --trace ./yard.toml", "also an input");
    folder.assert_fails("run yard.toml --events yard.obj", "also an input");
    let name = folder.0.path().file_name().unwrap().display();
    folder.assert_fails(&format!("run --level yard.obj --trace ../{name}/yard.obj"), "also an input");
    folder.assert_fails("run yard.toml --trace a.csv --events ./a.csv", "also the output of --trace");
    folder.assert_fails("run yard.toml --trace gone/a.csv", "--trace gone/a.csv: cannot be written");
    folder.assert_fails("run yard.toml --trace .", "--trace .: cannot be written");
    assert_eq!([folder.read("yard.toml"), folder.read("yard.obj")], before);
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_failed_run_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("trace.csv", "old");
    folder.assert_fails("run yard.toml --agents 9000 --trace trace.csv", "yard.toml: the crowd does not fit");
    assert_eq!((folder.read("trace.csv").as_str(), folder.0.path().read_dir().unwrap().count()), ("old", 3));
}

#[test]
fn an_output_replaces_the_old_one_and_has_ordinary_permissions() {
    let folder = Folder::new();
    let permissions = |name| folder.0.path().join(name).metadata().unwrap().permissions();
    folder.write("trace.csv", "old");
    folder.run("run yard.toml --frames 1 --trace trace.csv");
    assert!(folder.read("trace.csv").starts_with("frame,agent,"));
    assert_eq!(permissions("trace.csv"), permissions("yard.obj"));
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn devices_are_written_directly_and_a_full_disk_is_an_error() {
    let folder = Folder::new();
    assert!(folder.run("run yard.toml --frames 1 --trace /dev/stdout").starts_with("frame,agent,"));
    folder.assert_fails("run yard.toml --frames 1 --trace /dev/full", "--trace /dev/full: cannot be written");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    folder.write("pairs.csv", &"0,1,0,5,1,5\n".repeat(100_000));
    let mut command = folder.command("los --pairs pairs.csv --level yard.obj");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
