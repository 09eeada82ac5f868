//! The programs' allocator: the system's, with freed blocks kept for the next shader, and huge pages for a large one.
//!
//! The first saves 4% of the time for many small shaders. The second saves a third for a large one. Together they take a
//! sixth more memory for that.
#![expect(unsafe_code, reason = "an allocator is unsafe to implement")]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod huge_pages;

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod huge_pages {
    pub fn around(_: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        allocate()
    }

    pub fn expect_optimizer() {}
}

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

pub use huge_pages::expect_optimizer;

/// The sizes of the blocks that are kept are the powers of two from this one on, which is also their alignment.
const SMALLEST: usize = 16;
const SIZES: usize = 12;
const MOST_KEPT: usize = 32;

pub struct Heap;

/// The free blocks of one size.
struct FreeList {
    count: Cell<usize>,
    blocks: [Cell<*mut u8>; MOST_KEPT],
}

struct FreeLists([FreeList; SIZES]);

thread_local! {
    static FREE_LISTS: FreeLists = const {
        FreeLists([const { FreeList { count: Cell::new(0), blocks: [const { Cell::new(ptr::null_mut()) }; _] } }; _])
    };
}

impl FreeList {
    fn take(&self) -> Option<*mut u8> {
        self.count.set(self.count.get().checked_sub(1)?);
        self.blocks.get(self.count.get()).map(Cell::get)
    }

    /// Gives `None` if the list is full.
    fn put(&self, block: *mut u8) -> Option<()> {
        self.blocks.get(self.count.get())?.set(block);
        self.count.set(self.count.get() + 1);
        Some(())
    }
}

impl Drop for FreeLists {
    fn drop(&mut self) {
        for (index, list) in self.0.iter().enumerate() {
            while let Some(block) = list.take() {
                // SAFETY: a block on a free list is from the system, with that list's layout, and has no other owner.
                unsafe { System.dealloc(block, layout_of(index)) };
            }
        }
    }
}

#[inline]
fn size_class(size: usize, layout: Layout) -> Option<usize> {
    let index = (size.max(SMALLEST).next_power_of_two() / SMALLEST).ilog2() as usize;
    (index < SIZES && layout.align() <= SMALLEST).then_some(index)
}

#[inline]
fn layout_of(class: usize) -> Layout {
    // SAFETY: the alignment is a power of two, and the size is small.
    unsafe { Layout::from_size_align_unchecked(SMALLEST << class, SMALLEST) }
}

/// `allocate` takes `size` bytes from the system. If there are none, the program ends with a message, where Rust's
/// default is to abort.
#[inline]
fn from_system(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let block = huge_pages::around(size, allocate);
    if block.is_null() {
        out_of_memory();
    }
    block
}

#[cold]
fn out_of_memory() -> ! {
    crate::files::eprint("glissa: error: out of memory; the input needs more than this process is allowed\n");
    std::process::exit(1)
}

// SAFETY: every block is the system's. The caller's layout alone decides whether a block has a size class, so
// `dealloc` frees it with the layout that `alloc` used.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(index) = size_class(layout.size(), layout) else {
            // SAFETY: the caller guarantees that the size is not zero.
            return from_system(layout.size(), || unsafe { System.alloc(layout) });
        };
        let kept = FREE_LISTS.try_with(|lists| lists.0[index].take()).ok().flatten();
        // SAFETY: the size of a class is at least `SMALLEST`, and so not zero.
        kept.unwrap_or_else(|| from_system(SMALLEST << index, || unsafe { System.alloc(layout_of(index)) }))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if size_class(layout.size(), layout).is_none() {
            // SAFETY: the caller guarantees that the size is not zero.
            return from_system(layout.size(), || unsafe { System.alloc_zeroed(layout) });
        }
        // SAFETY: `alloc` has the same contract as this function.
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            // SAFETY: the block was just allocated with at least this size.
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(index) = size_class(layout.size(), layout) else {
            // SAFETY: a block without a class came from the system with the caller's layout.
            return unsafe { System.dealloc(block, layout) };
        };
        if FREE_LISTS.try_with(|lists| lists.0[index].put(block)).ok().flatten().is_none() {
            // SAFETY: a block of this class came from the system with the class's layout.
            unsafe { System.dealloc(block, layout_of(index)) };
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (size_class(layout.size(), layout), size_class(size, layout)) {
            // SAFETY: a block without a class came from the system with `layout`, and the caller vouches for `size`.
            (None, None) => from_system(size, || unsafe { System.realloc(block, layout, size) }),
            (old, new) if old == new => block,
            // SAFETY: the caller guarantees that `size` makes a valid layout with this alignment, and that `block` has
            // `layout`. The new block does not overlap the old, and both hold the bytes that are copied.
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
