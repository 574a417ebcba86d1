//! A build with the `tracy` feature, seen from outside. Only the child's own socket is ever dialled.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use throng::Serial;
use throng_profiling::{Both, FrameStats, FrameStatsDef, Tracy};
use throng_scenes::{SceneOptions, Simulation, builtin};

const THRONG: &str = env!("CARGO_BIN_EXE_throng");
const WELCOME: u8 = 1;
const PROTOCOL_MISMATCH: u8 = 2;
/// The welcome message and the on-demand one after it, in protocol 82.
const GREETING_BYTES: usize = 1170 + 16;
/// Where the process id is in them.
const PID_AT: usize = 48;
/// The events that begin a zone, each with the bytes of its time. The address of the zone's location follows that.
const ZONE_BEGINS: [(u8, usize); 3] = [(19, 8), (20, 4), (21, 2)];
/// The event before an allocation. The address of its pool's name follows.
const POOL_NAME: u8 = 116;

/// `throng run --wait-for-tracy`, once it is waiting.
struct Waiting(Child);

impl Waiting {
    fn start(flags: &[&str]) -> Self {
        let mut command = Command::new(THRONG);
        command.args(["run", "--agents", "300", "--wait-for-tracy", "--json"]).args(flags);
        let mut run = Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(run.0.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("waiting for Tracy")));
        run
    }

    /// The local addresses of its sockets in one of the kernel's tables, as hex `ADDRESS:PORT`.
    fn sockets(&self, table: &str) -> Vec<String> {
        let process = format!("/proc/{}", self.0.id());
        let open_files = |process: &str| -> Vec<_> {
            let files = fs::read_dir(format!("{process}/fd")).unwrap();
            files.filter_map(|file| fs::read_link(file.ok()?.path()).ok()).collect()
        };
        // This process has a Tracy client too, and a child inherits its socket.
        let mut files = open_files(&process);
        let inherited = open_files("/proc/self");
        files.retain(|file| !inherited.contains(file));
        let table = fs::read_to_string(format!("{process}/net/{table}")).unwrap_or_default();
        let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
        let own = rows.filter(|row| files.contains(&format!("socket:[{}]", row[9]).into()));
        // The table can repeat a row if it changes while it is read.
        let by_inode: BTreeMap<_, _> = own.map(|row| (row[9], row[1].to_owned())).collect();
        by_inode.into_values().collect()
    }

    /// Its port on 127.0.0.1. Tracy's thread may take a moment to open it.
    fn port(&self) -> u16 {
        let listening = (0..3000).find_map(|_| {
            sleep(Duration::from_millis(10));
            self.sockets("tcp").pop()
        });
        let address = listening.expect("it has no IPv4 socket");
        u16::from_str_radix(address.strip_prefix("0100007F:").expect("it is not on loopback"), 16).unwrap()
    }

    /// The names of the zones and pools in `events`. Any byte is tried as an event's first; a wrong guess names nothing.
    fn names(&self, events: &[u8]) -> Vec<String> {
        let memory = fs::File::open(format!("/proc/{}/mem", self.0.id())).unwrap();
        let name_at = |at: usize| {
            let (_, time_bytes) =
                ZONE_BEGINS.iter().chain(&[(POOL_NAME, 0)]).find(|kind| kind.0 == events[at])?;
            let mut address = *events.get(at + 1 + time_bytes..)?.first_chunk()?;
            if events[at] != POOL_NAME {
                let location = u64::from_le_bytes(address);
                memory.read_exact_at(&mut address, location).ok()?;
            }
            let mut text = [0; 128];
            memory.read_at(&mut text, u64::from_le_bytes(address)).ok()?;
            Some(CStr::from_bytes_until_nul(&text).ok()?.to_str().ok()?.to_owned())
        };
        (0..events.len()).filter_map(name_at).collect()
    }

    fn handshake(&self, protocol: u32) -> (u8, TcpStream) {
        let mut viewer = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port())).unwrap();
        viewer.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        viewer.write_all(&[&b"TracyPrf"[..], &protocol.to_le_bytes()].concat()).unwrap();
        (read::<1>(&mut viewer)[0], viewer)
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn read<const BYTES: usize>(viewer: &mut TcpStream) -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    viewer.read_exact(&mut bytes).unwrap();
    bytes
}

fn advertised_protocol() -> u32 {
    let version = String::from_utf8(Command::new(THRONG).arg("--version").output().unwrap().stdout).unwrap();
    assert!(version.contains("listening on localhost"), "{version}");
    version.split(['(', ')']).nth(1).unwrap().trim_start_matches("protocol ").parse().unwrap()
}

fn town(agents: usize) -> Simulation {
    Simulation::new(builtin("town", &SceneOptions::default().agents(agents)).unwrap()).unwrap()
}

#[test]
fn it_listens_on_loopback_alone_and_cannot_broadcast() {
    let run = Waiting::start(&[]);
    run.port();
    // A client that broadcasts opens its UDP socket just after it listens.
    sleep(Duration::from_millis(200));
    assert_eq!(["tcp", "tcp6", "udp", "udp6"].map(|table| run.sockets(table).len()), [1, 0, 0, 0]);
}

#[test]
fn the_first_frame_waits_for_a_viewer_of_the_advertised_version() {
    let mut run = Waiting::start(&["--frames", "5"]);
    assert_eq!(run.handshake(advertised_protocol() + 1).0, PROTOCOL_MISMATCH);
    sleep(Duration::from_millis(300));
    assert!(run.0.try_wait().unwrap().is_none(), "it ran with no viewer");

    let (status, mut viewer) = run.handshake(advertised_protocol());
    assert_eq!(status, WELCOME);
    assert_eq!(read::<GREETING_BYTES>(&mut viewer)[PID_AT..][..8], u64::from(run.0.id()).to_le_bytes());
    let mut summary =
        serde_json::Deserializer::from_reader(run.0.stdout.take().unwrap()).into_iter::<serde_json::Value>();
    assert_eq!(summary.next().unwrap().unwrap()["frames"], 5);
    drop(viewer);
    assert!(run.0.wait().unwrap().success());
}

#[test]
fn a_viewer_gets_every_job_and_every_buffer_and_so_does_the_next_viewer() {
    let run = Waiting::start(&["--realtime", "--threads", "2", "--frames", "100000"]);
    for _ in 0..2 {
        let (_, mut viewer) = run.handshake(advertised_protocol());
        read::<GREETING_BYTES>(&mut viewer);
        let town = town(1);
        let mut missing: Vec<String> = town.world().jobs().iter().map(|job| job.name.clone()).collect();
        missing.extend(town.world().buffers().iter().map(|buffer| format!("throng: {}", buffer.name())));
        // A zone inside a job.
        missing.push("sight.record".into());
        // The stream is LZ4 blocks, each of which may refer to those before it.
        let mut stream = Vec::new();
        while !missing.is_empty() {
            assert!(stream.len() < 1 << 20, "nothing for {missing:?}");
            let mut block = vec![0; u32::from_le_bytes(read(&mut viewer)) as usize];
            viewer.read_exact(&mut block).unwrap();
            let events = lz4_flex::block::decompress_with_dict(&block, 256 << 10, &stream).unwrap();
            let names = run.names(&events);
            missing.retain(|name| !names.contains(name));
            stream.extend(events);
        }
    }
}

#[test]
fn memory_stays_flat_for_a_million_frames_with_no_viewer() {
    let resident_kb = || {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<i64>().unwrap()
    };
    let mut town = town(2);
    // The warm-up must go right round this ring, whose pages count only once they are touched.
    let mut kept = FrameStatsDef::default();
    kept.inner_spans_per_frame = 256;
    kept.timeline_inner_spans = 256;
    town.world_mut()
        .set_profiler(Some(Arc::new(Both::new(Arc::new(Tracy::new()), Arc::new(FrameStats::new(&kept))))));
    let mut run = |frames| (0..frames).for_each(|_| town.step(&Serial).unwrap());
    run(50_000);
    let before = resident_kb();
    run(1_000_000);
    let after = resident_kb();
    println!("resident: {before} KB, then {after} KB");
    // Keeping even one of Tracy's 32-byte events a frame would add 31,000 KB.
    assert!(after - before < 4000, "{before} KB grew to {after} KB");
}
