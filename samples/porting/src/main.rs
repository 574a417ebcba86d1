//! Checks this build on this machine: every back end against the references, and every golden hash.

use std::error::Error;
use std::process::ExitCode;

use throng::{Backend, KernelTable};
use throng_kernels::conform;
use throng_porting::{expect_golden, reference_hashes, scene_hashes};

#[cfg(not(target_family = "wasm"))]
fn say(line: &str) {
    println!("{line}");
}

/// Bare wasm has no standard output, so run-wasm.mjs supplies one.
#[cfg(target_family = "wasm")]
#[allow(unsafe_code)]
fn say(line: &str) {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        fn print(start: *const u8, length: usize);
    }
    // SAFETY: the host only reads these bytes, during the call.
    unsafe { print(line.as_ptr(), line.len()) }
}

fn check() -> Result<(), Box<dyn Error>> {
    let tables: Vec<_> = Backend::available().flat_map(KernelTable::new).collect();
    for table in &tables {
        let passed = conform::check(table)?;
        say(&format!("{}: {} kernels conform in {} cases", table.name(), passed.kernels, passed.cases));
    }
    expect_golden(&reference_hashes())?;
    for table in &tables {
        let hashes = scene_hashes(table)?;
        expect_golden(&hashes).map_err(|error| format!("{}: {error}", table.name()))?;
        say(&format!("{}: {} scenes have their golden hashes", table.name(), hashes.lines().count()));
    }
    Ok(())
}

fn main() -> ExitCode {
    #[cfg(target_family = "wasm")]
    std::panic::set_hook(Box::new(|panic| say(&panic.to_string())));
    let outcome = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => check(),
        [flag] if flag == "--print" => scene_hashes(&KernelTable::reference())
            .map(|scenes| say((scenes + &reference_hashes()).trim_end())),
        _ => Err("usage: port-check [--print]".into()),
    };
    outcome
        .inspect_err(|error| say(&format!("error: {error}")))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
