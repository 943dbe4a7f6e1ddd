/** A job's memory. The stub runtime only bumps a pointer, and `release` takes it all back at once. */

const PAGE_BITS = 16;
/** Room for the small objects that follow a buffer, so that they do not trigger growth. */
const HEADROOM: u64 = 1 << PAGE_BITS;
/** Small arrays are cut from blocks, as the runtime's own check of the memory's size would cost more than a small solve. */
const BLOCK: usize = 4096;
const SMALL: usize = 512;
let next: usize = 0;
let end: usize = 0;

/** Returns `bytes` of uninitialised memory on a 16-byte boundary. Traps when memory runs out. */
export function reserve(bytes: usize): usize {
  if (bytes > SMALL) return reserveLarge(bytes);
  if (next + SMALL > end) {
    next = heap.alloc(BLOCK);
    end = next + BLOCK;
  }
  const address = next;
  next += (bytes + 15) & ~15;
  return address;
}

function reserveLarge(bytes: usize): usize {
  // Left to itself the runtime doubles the memory, and WebAssembly never gives any back.
  const missing = i32((u64(heap.alloc(0)) + u64(bytes) + HEADROOM) >> PAGE_BITS) + 1 - memory.size();
  if (missing > 0 && memory.grow(missing) < 0) unreachable();
  return heap.alloc(bytes);
}

/** Ends a job: every address handed out so far becomes invalid. */
export function release(): void {
  heap.reset();
  next = end = 0;
}
