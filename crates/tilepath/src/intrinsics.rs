//! The two things that searches need and safe Rust cannot ask of x86-64. This is all the `unsafe` there is.
//! Other processors get plain code with the same results. docs/performance.md gives the gain.

/// Makes every gap at least the bits of the least normal float. See [`widest`].
pub(crate) const BIAS: i32 = 0x0080_0000;

/// Asks the processor to start loading a value that will soon be read. It has no other effect.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[expect(unsafe_code)]
    // SAFETY: SSE2 is enabled, as the `cfg` shows, and the address comes from a live reference.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(core::ptr::from_ref(value).cast());
    }
    _ = value;
}

/// The greatest of [`BIAS`], each `low - height` and each `height - high`. None may reach `0x7f80_0000`.
#[inline(always)]
pub(crate) fn widest(low: &[i32; 8], high: &[i32; 8], heights: &[i32; 8]) -> i32 {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[expect(unsafe_code)]
    // SAFETY: SSE2 is enabled, as the `cfg` shows. Nothing here touches memory through a pointer.
    unsafe {
        use core::arch::x86_64::*;
        // SSE2 has a maximum for floats and none for integers. Positive integers order as their bits do.
        // Negative ones are negative floats or NaN, and the maximum gives its second operand for both.
        let load = |lanes: &[i32; 8], at: usize| {
            _mm_set_epi32(lanes[at + 3], lanes[at + 2], lanes[at + 1], lanes[at])
        };
        let floor = _mm_castsi128_ps(_mm_set1_epi32(BIAS));
        let half = |at: usize| {
            let below = _mm_castsi128_ps(_mm_sub_epi32(load(low, at), load(heights, at)));
            let above = _mm_castsi128_ps(_mm_sub_epi32(load(heights, at), load(high, at)));
            _mm_max_ps(above, _mm_max_ps(below, floor))
        };
        let four = _mm_max_ps(half(0), half(4));
        let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
        _mm_cvtsi128_si32(_mm_castps_si128(_mm_max_ss(two, _mm_shuffle_ps::<1>(two, two))))
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    plain_widest(low, high, heights)
}

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
#[inline(always)]
fn plain_widest(low: &[i32; 8], high: &[i32; 8], heights: &[i32; 8]) -> i32 {
    (0..8)
        .map(|lane| (low[lane] - heights[lane]).max(heights[lane] - high[lane]))
        .fold(BIAS, i32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_agree() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let most = 0x7e00_0000 >> random.u32(..31);
            let mut lanes = |bias: i32| core::array::from_fn(|_| random.i32(0..=most) + bias);
            let (low, high, heights) = (lanes(BIAS), lanes(-BIAS), lanes(0));
            assert_eq!(widest(&low, &high, &heights), plain_widest(&low, &high, &heights));
        }
    }
}
