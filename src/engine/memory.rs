//! Hints that make scattered access to memory faster. No hint changes what is computed.

/// Asks the processor to fetch an item into the cache. The index may be out of bounds.
#[inline]
pub fn prefetch<T>(items: &[T], index: usize) {
    let _item = items.as_ptr().wrapping_add(index);
    // SAFETY: every x86-64 has SSE, and a prefetch cannot fault.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_item.cast());
    }
}

/// Prefetches an item that is wanted later, but not into the fastest cache. The fastest cache can wait for
/// far fewer lines at once.
#[inline]
pub fn prefetch_far<T>(items: &[T], index: usize) {
    let _item = items.as_ptr().wrapping_add(index);
    // SAFETY: every x86-64 has SSE, and a prefetch cannot fault.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_item.cast());
    }
}

/// Makes room for `length` items in all, on huge pages if it can. The contents may be lost.
pub fn reserve<T>(buffer: &mut Vec<T>, length: usize) {
    reserve_within(buffer, length, usize::MAX);
}

/// Like [`reserve`], for a buffer that may take the memory of no more than `most` items. A huge page is taken
/// whole as soon as it is touched, so no huge page may reach past `most` items.
pub fn reserve_within<T>(buffer: &mut Vec<T>, length: usize, most: usize) {
    if buffer.capacity() >= length {
        return;
    }
    *buffer = Vec::new();
    // Reserve extra, since the next shard may be a little larger. Unused capacity costs nothing.
    buffer.reserve_exact((2 * length).min(most).max(length));
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let spare = buffer.spare_capacity_mut();
        let skipped = spare.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        let whole = size_of_val(spare).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if whole > 0 {
            // SAFETY: the range lies within the buffer, and the advice leaves its contents alone.
            unsafe {
                libc::madvise(
                    spare.as_mut_ptr().byte_add(skipped).cast(),
                    whole,
                    libc::MADV_HUGEPAGE,
                )
            };
        }
    }
}
