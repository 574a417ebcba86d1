//! What the command does with Tracy, in a build that has it and in one that has not.

use std::sync::Arc;

use throng::Profiler;
use throng_profiling::Detail;

pub const IS_BUILT_IN: bool = cfg!(any(feature = "tracy", feature = "tracy-remote"));

/// For `--version`. Cargo.lock decides the protocol, and tests/tracy.rs holds this text to it.
pub fn version() -> &'static str {
    let how = match (cfg!(feature = "tracy"), IS_BUILT_IN) {
        (true, _) => "listening on localhost",
        (false, true) => "listening on every interface",
        (false, false) => "not in this build: add `--features tracy`",
    };
    format!("{}\nTracy 0.14 (protocol 82), {how}", env!("CARGO_PKG_VERSION")).leak()
}

/// Adds Tracy to `profiler`, and with `wait` returns only once a viewer has connected.
#[cfg(any(feature = "tracy", feature = "tracy-remote"))]
pub fn beside(profiler: Arc<dyn Profiler>, detail: Detail, wait: bool) -> Arc<dyn Profiler> {
    use std::io::Write;

    let tracy = throng_profiling::Tracy::new().marking_main_frames().with_detail(detail);
    if wait {
        let _ = writeln!(std::io::stderr(), "waiting for Tracy's viewer to connect");
        while !tracy.is_connected() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
    Arc::new(throng_profiling::Both::new(Arc::new(tracy), profiler))
}

#[cfg(not(any(feature = "tracy", feature = "tracy-remote")))]
pub fn beside(profiler: Arc<dyn Profiler>, _detail: Detail, _wait: bool) -> Arc<dyn Profiler> {
    profiler
}
