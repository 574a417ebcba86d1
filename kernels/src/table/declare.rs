//! The macro that turns an area's functions into a sub-table.

/// Declares one area's kernels.
///
/// ```text
/// kernels! {
///     /// What the area is for.
///     pub struct SightKernels;
///
///     /// The contract: layout, alignment, padding, rounding and ties.
///     fn cull(CullParams) reads(x: f32, z: f32) writes(rows: u32 as Counted) -> u32 {
///         lanes: cull::lanes, reference: cull::reference, case: cull::case
///     }
/// }
/// ```
///
/// `lanes` is an `#[inline(always)] fn<L: Lanes>(&CullParams, &[f32], &[f32], &mut [u32]) -> u32`, and `reference`
/// is the same in plain Rust; it serves as the `scalar` back end. `case` is a `fn(&mut Rng, usize) -> Case` that
/// makes valid arguments for that many items, from 0 up. `-> u32` is optional, and `as` takes an `Extent`.
macro_rules! kernels {
    (
        $(#[$area_doc:meta])*
        pub struct $Area:ident;
        $(
            $(#[$doc:meta])*
            fn $name:ident($Params:ty)
                reads($($input:ident: $Input:ty),* $(,)?)
                writes($($output:ident: $Output:ty $(as $extent:ident)?),* $(,)?)
                $(-> $Count:ty)?
            {
                lanes: $($lanes:ident)::+, reference: $reference:path, case: $case:path $(,)?
            }
        )*
    ) => {
        $(#[$area_doc])*
        #[derive(Clone)]
        #[non_exhaustive]
        #[allow(clippy::type_complexity)]
        pub struct $Area {$(
            #[doc = concat!("The entry behind [`", stringify!($name), "`](Self::", stringify!($name), "()).")]
            pub $name: $crate::Kernel<fn(&$Params, $(&[$Input],)* $(&mut [$Output],)*) $(-> $Count)?>,
        )*}

        #[allow(clippy::too_many_arguments)]
        impl $Area {
            $(
                $(#[$doc])*
                #[inline]
                pub fn $name(
                    &self, params: &$Params, $($input: &[$Input],)* $($output: &mut [$Output],)*
                ) $(-> $Count)? {
                    match &self.$name.untyped {
                        None => (self.$name.typed)(params, $($input,)* $($output,)*),
                        Some(kernel) => $crate::table::Returned::from_count(kernel.call(
                            bytemuck::bytes_of(params),
                            &[$(bytemuck::cast_slice($input)),*],
                            &mut [$(bytemuck::cast_slice_mut($output)),*],
                        )),
                    }
                }
            )*

            pub(crate) fn reference() -> Self {
                Self { $($name: $crate::Kernel::new($reference),)* }
            }

            pub(crate) fn from_lanes<L: $crate::lanes::Lanes>() -> Self {
                Self {$($name: {
                    // Gives each kernel a symbol that profiles and disassembly can find.
                    #[inline(never)]
                    fn $name<L: $crate::lanes::Lanes>(
                        params: &$Params, $($input: &[$Input],)* $($output: &mut [$Output],)*
                    ) $(-> $Count)? {
                        self::$($lanes)::+::<L>(params, $($input,)* $($output,)*)
                    }
                    $crate::Kernel::new($name::<L>)
                },)*}
            }

            $crate::table::x86_entries! {
                avx2, $crate::lanes::avx2::Avx2, "avx2,bmi1,bmi2,lzcnt,popcnt";
                $($name, $($lanes)::+, (params: &$Params $(, $input: &[$Input])* $(, $output: &mut [$Output])*)
                    $(-> $Count)?;)*
            }
            $crate::table::x86_entries! {
                avx512, $crate::lanes::avx512::Avx512,
                "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512vl,avx512dq,avx512bw,avx512vnni";
                $($name, $($lanes)::+, (params: &$Params $(, $input: &[$Input])* $(, $output: &mut [$Output])*)
                    $(-> $Count)?;)*
            }
        }

        impl $crate::table::Area for $Area {
            const SIGNATURES: &'static [$crate::Signature] = {
                use $crate::{Argument, Extent};
                &[$($crate::Signature {
                    name: stringify!($name),
                    params: Argument::of::<$Params>("params", stringify!($Params), Extent::Whole),
                    inputs: &[$(Argument::of::<$Input>(stringify!($input), stringify!($Input), Extent::Whole)),*],
                    outputs: &[$(Argument::of::<$Output>(
                        stringify!($output), stringify!($Output), [$(Extent::$extent,)? Extent::Whole][0],
                    )),*],
                    case: $case,
                }),*]
            };

            #[allow(unused_mut, unused_variables)]
            fn call(&self, name: &str, params: &[u8], inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> Option<u32> {
                let mut inputs = inputs.iter();
                let mut outputs = outputs.iter_mut();
                $(if name == stringify!($name) {
                    return Some($crate::table::Returned::count(self.$name(
                        &bytemuck::try_pod_read_unaligned(params).ok()?,
                        $($crate::table::next_input::<$Input>(&mut inputs)?,)*
                        $($crate::table::next_output::<$Output>(&mut outputs)?,)*
                    )));
                })*
                None
            }

            fn untyped_slot(
                &mut self, name: &str,
            ) -> Option<&mut Option<alloc::sync::Arc<dyn $crate::UntypedKernel>>> {
                $(if name == stringify!($name) {
                    return Some(&mut self.$name.untyped);
                })*
                None
            }
        }
    };
}
pub(crate) use kernels;

/// Writes the constructor of a sub-table whose kernels are compiled for `$features`.
macro_rules! x86_entries {
    (
        $constructor:ident, $Lanes:ty, $features:literal;
        $($name:ident, $($lanes:ident)::+, ($($argument:ident: $Type:ty),*) $(-> $Count:ty)?;)*
    ) => {
        /// # Safety
        /// The CPU must have this back end's instructions.
        #[cfg(all(target_arch = "x86_64", feature = "std", not(feature = "fixed-backend")))]
        #[allow(unsafe_code)]
        pub(crate) unsafe fn $constructor() -> Self {
            Self {$($name: {
                #[target_feature(enable = $features)]
                fn $name($($argument: $Type),*) $(-> $Count)? {
                    self::$($lanes)::+::<$Lanes>($($argument),*)
                }
                // SAFETY: the constructor's caller vouches for the instructions.
                $crate::Kernel::new(|$($argument),*| unsafe { $name($($argument),*) })
            },)*}
        }
    };
}
pub(crate) use x86_entries;
