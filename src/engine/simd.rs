//! The only checks for vector instructions. The kernels of every engine rely on these checks.

/// Whether the processor has AVX2, BMI1, BMI2 and POPCNT. Always false off x86-64.
#[inline]
pub fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Whether the processor has AVX-512 with byte permutes, besides all that [`has_avx2`] checks.
#[cfg(target_arch = "x86_64")]
#[inline]
pub fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vbmi")
}

/// Runs `kernel`, which must be inlined. Uses the instructions of [`has_avx2`] if `is_allowed` and the
/// processor has them.
#[inline(always)]
pub fn vectorised<T>(is_allowed: bool, kernel: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_allowed && has_avx2() {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        // SAFETY: the processor has just been found to have these features.
        return unsafe { with_avx2(kernel) };
    }
    let _ = is_allowed;
    kernel()
}
