//! The programs' allocator: the system's, with freed blocks kept for the next shader, and huge pages for long arrays.
//!
//! The first saves 8% of the time for many small shaders, and the second 10% for a large one.
#![expect(unsafe_code, reason = "an allocator is unsafe to implement")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// The sizes of the blocks that are kept are the powers of two from this one on, which is also their alignment.
const SMALLEST: usize = 16;
const SIZES: usize = 12;
const MOST_KEPT: usize = 32;
const HUGE_PAGE: usize = 2 << 20;

pub struct Heap;

/// The free blocks of one size.
struct Shelf {
    count: Cell<usize>,
    blocks: [Cell<*mut u8>; MOST_KEPT],
}

struct Shelves([Shelf; SIZES]);

thread_local! {
    static SHELVES: Shelves = const {
        Shelves([const { Shelf { count: Cell::new(0), blocks: [const { Cell::new(ptr::null_mut()) }; _] } }; _])
    };
}

impl Shelf {
    fn take(&self) -> Option<*mut u8> {
        self.count.set(self.count.get().checked_sub(1)?);
        self.blocks.get(self.count.get()).map(Cell::get)
    }

    fn put(&self, block: *mut u8) -> Option<()> {
        self.blocks.get(self.count.get())?.set(block);
        self.count.set(self.count.get() + 1);
        Some(())
    }
}

impl Drop for Shelves {
    fn drop(&mut self) {
        for (index, shelf) in self.0.iter().enumerate() {
            // SAFETY: a block on a shelf is from the system, with that shelf's layout, and has no other owner.
            std::iter::from_fn(|| shelf.take()).for_each(|block| unsafe { System.dealloc(block, layout_of(index)) });
        }
    }
}

#[inline]
fn shelf_of(size: usize, layout: Layout) -> Option<usize> {
    let index = (size.max(SMALLEST).next_power_of_two() / SMALLEST).ilog2() as usize;
    (index < SIZES && layout.align() <= SMALLEST).then_some(index)
}

#[inline]
fn layout_of(shelf: usize) -> Layout {
    // SAFETY: the alignment is a power of two, and the size is small.
    unsafe { Layout::from_size_align_unchecked(SMALLEST << shelf, SMALLEST) }
}

/// Fresh memory costs a page fault for each 4 KiB, unless the kernel is asked for more at a time.
fn with_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    if size >= 2 * HUGE_PAGE && !block.is_null() {
        #[cfg(target_os = "linux")]
        // SAFETY: this advice changes no contents. It covers whole pages, so that the block stays one mapping.
        unsafe {
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE)
        };
    }
    block
}

// SAFETY: every block is the system's. Whether it has the caller's layout or a shelf's depends on the former alone.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(index) = shelf_of(layout.size(), layout) else {
            return with_huge_pages(unsafe { System.alloc(layout) }, layout.size());
        };
        let kept = SHELVES.try_with(|shelves| shelves.0[index].take()).ok().flatten();
        kept.unwrap_or_else(|| unsafe { System.alloc(layout_of(index)) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if shelf_of(layout.size(), layout).is_none() {
            return with_huge_pages(unsafe { System.alloc_zeroed(layout) }, layout.size());
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(index) = shelf_of(layout.size(), layout) else { return unsafe { System.dealloc(block, layout) } };
        if SHELVES.try_with(|shelves| shelves.0[index].put(block)).ok().flatten().is_none() {
            unsafe { System.dealloc(block, layout_of(index)) };
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (shelf_of(layout.size(), layout), shelf_of(size, layout)) {
            (None, None) => with_huge_pages(unsafe { System.realloc(block, layout, size) }, size),
            (old, new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
