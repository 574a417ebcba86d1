//! Embree 4 as a peer: just enough of its C API to build a scene and trace segments.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};

use throng::{Blocker, Mesh, Ray};

type Handle = *mut c_void;

/// `RTCRay`, `RTCRay8` or `RTCRay16`.
#[repr(C, align(64))]
struct Packet<const N: usize> {
    origin: [[f32; N]; 3],
    near: [f32; N],
    direction: [[f32; N]; 3],
    time: [f32; N],
    far: [f32; N],
    mask: [u32; N],
    id: [u32; N],
    flags: [u32; N],
}

impl<const N: usize> Packet<N> {
    #[inline]
    fn new(rays: &[Ray]) -> Self {
        let zeros = [0.0; N];
        let rows = [[0.0; N]; 3];
        let mask = [u32::MAX; N];
        let id = [0; N];
        let flags = [0; N];
        let mut packet =
            Self { origin: rows, near: zeros, direction: rows, time: zeros, far: [1.0; N], mask, id, flags };
        for (lane, ray) in (0..N).zip(rays) {
            for axis in 0..3 {
                packet.origin[axis][lane] = ray.from[axis];
                packet.direction[axis][lane] = ray.to[axis] - ray.from[axis];
            }
        }
        packet
    }
}

/// `RTCOccludedArguments`.
#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    pointers: [Handle; 3],
    min_width: f32,
}

#[repr(C, align(64))]
struct Valid([i32; 16]);

#[link(name = "embree4")]
unsafe extern "C" {
    fn rtcNewDevice(config: *const c_char) -> Handle;
    fn rtcRetainDevice(device: Handle);
    fn rtcReleaseDevice(device: Handle);
    fn rtcGetDeviceError(device: Handle) -> u32;
    fn rtcGetDeviceProperty(device: Handle, property: u32) -> isize;
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcSetSceneFlags(scene: Handle, flags: u32);
    fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    fn rtcCommitScene(scene: Handle);
    fn rtcReleaseScene(scene: Handle);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(
        geometry: Handle,
        kind: u32,
        slot: u32,
        format: u32,
        stride: usize,
        len: usize,
    ) -> Handle;
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcReleaseGeometry(geometry: Handle);
    fn rtcOccluded1(scene: Handle, ray: Handle, arguments: *const Arguments);
    fn rtcOccluded4(valid: *const Valid, scene: Handle, rays: Handle, arguments: *const Arguments);
    fn rtcOccluded8(valid: *const Valid, scene: Handle, rays: Handle, arguments: *const Arguments);
    fn rtcOccluded16(valid: *const Valid, scene: Handle, rays: Handle, arguments: *const Arguments);
}

/// An Embree device that builds on one thread.
pub struct Device(Handle);

/// How a scene is built. The default is Embree's own.
#[derive(Clone, Copy, Debug, Default)]
pub struct SceneOptions {
    /// `RTC_SCENE_FLAG_ROBUST`, which stops leaks.
    pub robust: bool,
    /// `RTC_BUILD_QUALITY_HIGH`, which adds spatial splits.
    pub high_quality: bool,
}

impl Device {
    /// `isa` is `"avx2"`, say; `None` is the best that the CPU has.
    pub fn new(isa: Option<&str>) -> Self {
        let isa = isa.map_or("frequency_level=simd512".into(), |isa| format!("max_isa={isa}"));
        let config = CString::new(format!("threads=1,{isa}")).expect("an instruction set's name");
        // SAFETY: the string is terminated, and outlives the call.
        let device = unsafe { rtcNewDevice(config.as_ptr()) };
        assert!(!device.is_null(), "Embree could not make a device");
        Self(device)
    }

    /// Builds a scene of one mesh, which must have triangles.
    pub fn scene(&self, mesh: &Mesh, options: SceneOptions) -> Scene {
        const TRIANGLES: u32 = 0;
        const INDICES: (u32, u32) = (0, 0x5003);
        const VERTICES: (u32, u32) = (1, 0x9003);
        let (indices, vertices): (&[u8], &[u8]) =
            (bytemuck::cast_slice(mesh.triangles()), bytemuck::cast_slice(mesh.vertices()));
        // SAFETY: each handle is used between its creation and its release, and each buffer that Embree returns
        // has room for the bytes copied into it.
        unsafe {
            let scene = rtcNewScene(self.0);
            let geometry = rtcNewGeometry(self.0, TRIANGLES);
            rtcSetSceneFlags(scene, u32::from(options.robust) << 2);
            rtcSetSceneBuildQuality(scene, 1 + u32::from(options.high_quality));
            for ((kind, format), bytes) in [(INDICES, indices), (VERTICES, vertices)] {
                let buffer = rtcSetNewGeometryBuffer(geometry, kind, 0, format, 12, bytes.len() / 12);
                assert!(!buffer.is_null(), "Embree could not make a buffer");
                buffer.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            }
            rtcCommitGeometry(geometry);
            rtcAttachGeometry(scene, geometry);
            rtcReleaseGeometry(geometry);
            rtcCommitScene(scene);
            assert_eq!(rtcGetDeviceError(self.0), 0, "Embree could not build the scene");
            let native = |property| rtcGetDeviceProperty(self.0, property) != 0;
            let widths = [(16, 34), (8, 33), (4, 32)];
            rtcRetainDevice(self.0);
            Scene {
                _device: Self(self.0),
                handle: scene,
                widest: widths.into_iter().find(|width| native(width.1)).map_or(1, |width| width.0),
            }
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and this is its only release.
        unsafe { rtcReleaseDevice(self.0) }
    }
}

/// A committed Embree scene. It ignores a ray's layers.
pub struct Scene {
    handle: Handle,
    widest: usize,
    /// Embree crashes if a scene holds the last reference to its device.
    _device: Device,
}

// SAFETY: Embree allows a committed scene to be traced, and released, from any thread.
unsafe impl Send for Scene {}
// SAFETY: as for `Send`.
unsafe impl Sync for Scene {}

impl Scene {
    /// A scene with Embree's defaults, on a device of its own.
    pub fn new(mesh: &Mesh) -> Self {
        Device::new(None).scene(mesh, SceneOptions::default())
    }

    /// `rtcOccluded1`.
    #[inline]
    pub fn occluded(&self, ray: &Ray) -> bool {
        let mut packet = Packet::<1>::new(std::slice::from_ref(ray));
        // SAFETY: the scene is committed, and the packet has the layout of `RTCRay`.
        unsafe { rtcOccluded1(self.handle, (&raw mut packet).cast(), null()) };
        packet.far[0] < 0.0
    }

    /// The most rays in a packet that the device's instruction set can trace.
    pub fn widest_packet(&self) -> usize {
        self.widest
    }

    /// `rtcOccluded4`, `rtcOccluded8` or `rtcOccluded16`, with or without the hint that rays are coherent.
    pub fn occluded_packets<const N: usize>(&self, rays: &[Ray], coherent: bool, blockers: &mut [Blocker]) {
        assert!(N <= self.widest, "this Embree device has no packets of {N} rays");
        let trace = match N {
            4 => rtcOccluded4,
            8 => rtcOccluded8,
            16 => rtcOccluded16,
            _ => panic!("Embree has no packet of {N} rays"),
        };
        let flags = u32::from(coherent) << 16;
        let arguments = Arguments { flags, features: u32::MAX, pointers: [null_mut(); 3], min_width: 0.0 };
        for (rays, blockers) in rays.chunks(N).zip(blockers.chunks_mut(N)) {
            let valid = Valid(std::array::from_fn(|lane| -i32::from(lane < rays.len())));
            let mut packet = Packet::<N>::new(rays);
            // SAFETY: the scene is committed, and the arguments have the layouts that this entry point takes.
            unsafe { trace(&valid, self.handle, (&raw mut packet).cast(), &arguments) };
            blockers.iter_mut().zip(packet.far).for_each(|(blocker, far)| *blocker = (far < 0.0).into());
        }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and this is its only release.
        unsafe { rtcReleaseScene(self.handle) }
    }
}
