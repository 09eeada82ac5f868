//! Has glibc's heap grow in huge pages, once it is no longer small. One of those costs as much as 25 faults of 4 KiB.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// An everyday shader asks for less than this in all.
const SMALL: usize = 768 << 10;
const SMALL_PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// The heap grows by this much at a time. A larger block is a mapping of its own.
const STRIDE: usize = 32 << 20;

/// The bytes that were taken from the system, counted up to `SMALL`.
static TAKEN: AtomicUsize = AtomicUsize::new(0);

/// `allocate` takes `size` bytes from the system.
#[inline]
pub fn around(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    count(size);
    let block = allocate();
    if size >= HUGE_PAGE / 2 {
        // The heap may have taken another stride.
        advise(block, if size < STRIDE { size + STRIDE } else { size });
    }
    block
}

/// A run that optimises needs most of its memory later, so huge pages start after a quarter of the usual amount.
pub fn expect_optimizer() {
    count(SMALL / 4 * 3);
}

#[inline]
fn count(size: usize) {
    if TAKEN.load(Relaxed) < SMALL && TAKEN.fetch_add(size, Relaxed) + size >= SMALL {
        begin();
    }
}

/// Takes the first stride, and gives up the part of it that lies before the next huge page.
#[cold]
fn begin() {
    // SAFETY: the settings change no block. The filler is never read, written or freed.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, STRIDE as i32);
        libc::mallopt(libc::M_TOP_PAD, STRIDE as i32);
        let filler = libc::malloc(SMALL);
        advise(filler.cast(), STRIDE);
        // The allocator has written just after it, and so has made that page a small one.
        let boundary = (filler.addr() + SMALL + SMALL_PAGE).next_multiple_of(HUGE_PAGE);
        libc::realloc(filler, boundary - filler.addr());
    }
}

fn advise(start: *mut u8, length: usize) {
    // SAFETY: this advice changes no contents, and is ignored where nothing is mapped.
    unsafe {
        let before = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(start.wrapping_sub(before).cast(), before + length, libc::MADV_HUGEPAGE);
    }
}
