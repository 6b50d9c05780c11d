//! Memory that is mapped, and so is aligned and never fragments the heap.

use std::io;

use memmap2::MmapMut;

/// Memory that holds zeros, and costs nothing until it is touched.
pub fn map_pages(bytes: usize) -> io::Result<MmapMut> {
    let pages = MmapMut::map_anon(bytes)?;
    // Look-ups and transfers are only faster with huge pages, so a kernel without them is no error.
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    Ok(pages)
}
