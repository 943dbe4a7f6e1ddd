/** A job's memory. The stub runtime only bumps a pointer, and `release` takes it all back at once. */

const PAGE_BITS = 16;
/** Room for the small objects that follow a buffer, so that they do not trigger growth. */
const HEADROOM: u64 = 1 << PAGE_BITS;
/** Small arrays are cut from blocks, as the runtime's own check of the memory's size would cost more than a small solve. */
const BLOCK: usize = 16384;
const SMALL: usize = 2048;
let next: usize = 0;
let end: usize = 0;

/** Returns `bytes` of uninitialised memory in whole 16-byte units. Traps when memory runs out. */
export function reserve(bytes: usize): usize {
  const size = (bytes + 15) & ~15;
  if (size > end - next) return reserveAnew(size);
  next += size;
  return next - size;
}

function reserveAnew(bytes: usize): usize {
  if (bytes <= SMALL) {
    next = heap.alloc(BLOCK);
    end = next + BLOCK;
    return reserve(bytes);
  }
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
