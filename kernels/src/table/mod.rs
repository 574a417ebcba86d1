//! The replaceable table through which jobs reach every kernel.

mod backend;
mod case;
mod declare;
mod untyped;

use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt;

pub use backend::{Backend, BackendError};
pub(crate) use case::AlignedBytes;
pub use case::{Case, awkward_f32};
pub(crate) use declare::{kernels, x86_entries};
pub(crate) use untyped::{Area, Returned, next_input, next_output};
pub use untyped::{Argument, Extent, Kernel, Signature, UntypedKernel};

use crate::lanes::{Lanes, Wide};

macro_rules! table {
    ($($(#[$doc:meta])* $area:ident: $Area:ty,)*) => {
        /// Every kernel, compiled for one back end. Any entry can be replaced.
        ///
        /// ```
        /// use throng_kernels::{Backend, KernelTable};
        ///
        /// assert_eq!(KernelTable::best().name(), Backend::best().name());
        /// assert_eq!(KernelTable::new("wide".parse()?)?.name(), "wide");
        /// # Ok::<(), throng_kernels::BackendError>(())
        /// ```
        #[derive(Clone)]
        pub struct KernelTable {
            name: &'static str,
            $($(#[$doc])* pub $area: $Area,)*
        }

        impl KernelTable {
            /// The scalar references, which define what every other table must compute.
            pub fn reference() -> Self {
                Self { name: Backend::Scalar.name(), $($area: <$Area>::reference(),)* }
            }

            /// Every kernel compiled for `L`, which may be a back end of your own.
            pub fn from_lanes<L: Lanes>() -> Self {
                const { assert!(matches!(L::WIDTH, 4 | 8 | 16) && L::Eight::WIDTH == 8) };
                Self { name: L::NAME, $($area: <$Area>::from_lanes::<L>(),)* }
            }

            /// The table of a built-in back end.
            #[allow(unsafe_code)]
            pub fn new(backend: Backend) -> Result<Self, BackendError> {
                match backend {
                    _ if !backend.is_available() => Err(BackendError::Unavailable(backend)),
                    #[cfg(all(feature = "std", not(feature = "fixed-backend")))]
                    Backend::Scalar => Ok(Self::reference()),
                    #[cfg(all(target_arch = "x86_64", feature = "std", not(feature = "fixed-backend")))]
                    // SAFETY: the first arm checked the CPU.
                    Backend::Avx2 => Ok(unsafe { Self { name: backend.name(), $($area: <$Area>::avx2(),)* } }),
                    #[cfg(all(target_arch = "x86_64", feature = "std", not(feature = "fixed-backend")))]
                    // SAFETY: the first arm checked the CPU.
                    Backend::Avx512 => Ok(unsafe { Self { name: backend.name(), $($area: <$Area>::avx512(),)* } }),
                    _ => Ok(Self::from_lanes::<Wide>()),
                }
            }

            /// The name and arguments of every kernel.
            pub fn signatures() -> impl Iterator<Item = &'static Signature> {
                [$(<$Area>::SIGNATURES),*].into_iter().flatten()
            }

            /// Calls a kernel by name. `None` if there is none, or if the bytes do not fit its signature.
            /// Arguments that break the kernel's contract may panic.
            pub fn call_untyped(
                &self, name: &str, params: &[u8], inputs: &[&[u8]], outputs: &mut [&mut [u8]],
            ) -> Option<u32> {
                None$(.or_else(|| self.$area.call(name, params, inputs, outputs)))*
            }

            /// Replaces a kernel by name, with one that takes bytes: the way in from C.
            pub fn replace_untyped(
                &mut self, name: &str, kernel: Arc<dyn UntypedKernel>,
            ) -> Result<(), UnknownKernel> {
                let slot = None$(.or(self.$area.untyped_slot(name)))*;
                *slot.ok_or_else(|| UnknownKernel(name.to_string()))? = Some(kernel);
                Ok(())
            }
        }
    };
}

table! {
    /// Single lane operations, so that a port can be checked from the bottom up.
    probes: crate::probes::ProbeKernels,
    /// Segments against a BVH.
    rays: crate::rays::RayKernels,

    /// Upright capsules against a level.
    sweeps: crate::sweep::SweepKernels,

    /// Choosing targets, and merging watch lists.
    sight: crate::sight::SightKernels,

    /// LOD ranking and movement among other bodies.
    crowd: crate::crowd::CrowdKernels,

    /// Visibility fields.
    fields: crate::fields::FieldKernels,

    /// Cover checks.
    cover: crate::cover::CoverKernels,
}

impl KernelTable {
    /// The table of the fastest back end that can run here.
    pub fn best() -> Self {
        Self::new(Backend::best()).unwrap_or_else(|_| Self::from_lanes::<Wide>())
    }

    /// The name of the back end that the table was made from.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

impl Default for KernelTable {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Debug for KernelTable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("KernelTable").field(&self.name).finish()
    }
}

/// No kernel has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no kernel is named `{0}`")]
pub struct UnknownKernel(pub(crate) String);
