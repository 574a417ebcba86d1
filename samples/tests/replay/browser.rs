//! Opens pages in headless Chromium, where checks.js uses them as a person would.
//! The browser is `chromium` on the path, or whatever `CHROMIUM` names.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

use crate::{THIEVES, YARD, page};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --window-size=1400,900 --dump-dom";

/// Chromium's sandbox refuses to start as root.
fn is_root(own_folder: &Path) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::uid(&own_folder.metadata().unwrap()) == 0;
    #[cfg(not(unix))]
    false
}

/// Runs the function of checks.js called `checks` on the page of a run, opened at `address`.
fn check(checks: &str, arguments: &[&str], address: &str) {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let catcher = "<script>var errors = []; onerror = (error) => errors.push(error);</script>";
    let thieves = serde_json::to_string(THIEVES).unwrap().replace('<', "\\u003c");
    let script = format!(
        "<script>const THIEVES = {thieves};\n{}\nreport({checks});</script>",
        include_str!("checks.js")
    );
    let page = page(folder, arguments).replace("<body>", &format!("<body>{catcher}")) + &script;
    fs::write(folder.join("checked.html"), page).unwrap();

    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(FLAGS.split_whitespace()).args(is_root(folder).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    let output = browser.arg(format!("file://{}{address}", folder.join("checked.html").display())).output();
    let output = output.expect("cannot start Chromium");
    let document: String = String::from_utf8_lossy(&output.stdout).chars().take(2000).collect();
    assert!(
        document.contains("<body>passed</body>"),
        "{document}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
#[ignore = "needs Chromium"]
fn every_control_works_in_the_yard() {
    check("yard", &[YARD, "--frames", "120", "--threads", "2"], "");
}

#[test]
#[ignore = "needs Chromium"]
fn ten_thousand_agents_can_be_played_and_inspected() {
    check("town", &["--agents", "10000", "--frames", "150"], "#frame=100&agent=4321&metres=80");
}

#[test]
#[ignore = "needs Chromium"]
fn a_run_of_nothing_still_opens() {
    check("nothing", &["--agents", "0", "--frames", "0"], "#frame=7&agent=x&metres=-1&cut=%3Cb%3E");
}
