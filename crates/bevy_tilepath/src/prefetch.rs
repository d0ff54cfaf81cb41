//! The plugin's only `unsafe`. docs/performance.md gives the gain.

const CACHE_LINE: usize = 64;

/// Asks the processor to start loading all of a value that will soon be read. It has no other effect.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    let last = size_of::<T>().saturating_sub(align_of::<T>());
    for line in 0..last.div_ceil(CACHE_LINE) + 1 {
        let address =
            std::ptr::from_ref(value).cast::<i8>().wrapping_add(last.min(line * CACHE_LINE));
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        #[expect(unsafe_code)]
        // SAFETY: SSE2 is enabled, as the `cfg` shows, and the address lies within a live value.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
        }
        _ = address;
    }
}
