//! Which built-in back ends this build and this CPU have.

use alloc::string::{String, ToString};
use core::fmt;
use core::str::FromStr;

/// Whether this build holds several back ends and picks one at run time.
const DISPATCH: bool = cfg!(all(feature = "std", not(feature = "fixed-backend")));

/// A built-in back end. A build without `std`, or with the `fixed-backend` feature, has `Wide` alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The scalar references.
    Scalar,
    /// The instructions of the compile-time target, through the `wide` crate.
    Wide,
    /// x86-64 with AVX2, BMI1, BMI2, LZCNT and POPCNT.
    Avx2,
    /// The same, with AVX-512 F, VL, DQ, BW and VNNI.
    Avx512,
}

/// Why a back end cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BackendError {
    /// No back end has this name.
    #[error("unknown SIMD back end `{0}`: expected scalar, wide, avx2 or avx512")]
    Unknown(String),
    /// The CPU lacks the instructions, or the build left the back end out.
    #[error("the `{0}` back end is not available on this CPU or in this build")]
    Unavailable(Backend),
}

impl Backend {
    const ALL: [Self; 4] = [Self::Scalar, Self::Wide, Self::Avx2, Self::Avx512];

    /// The name that `--simd` and [`FromStr`] take.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Wide => "wide",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    /// Whether this build can run it on this CPU.
    #[inline]
    pub fn is_available(self) -> bool {
        #[cfg(all(target_arch = "x86_64", feature = "std", not(feature = "fixed-backend")))]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::is_x86_feature_detected!($feature))&&* };
            }
            let avx2 = has!("avx2" "bmi1" "bmi2" "lzcnt" "popcnt");
            match self {
                Self::Avx2 => return avx2,
                Self::Avx512 => return avx2 && has!("avx512f" "avx512vl" "avx512dq" "avx512bw" "avx512vnni"),
                _ => {}
            }
        }
        self == Self::Wide || self == Self::Scalar && DISPATCH
    }

    /// The back ends that can run here, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|backend| backend.is_available())
    }

    /// The fastest back end that can run here.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Wide)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = BackendError;

    fn from_str(name: &str) -> Result<Self, BackendError> {
        let known = Self::ALL.into_iter().find(|backend| backend.name() == name);
        known.ok_or_else(|| BackendError::Unknown(name.to_string()))
    }
}
