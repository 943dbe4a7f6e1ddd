import { Doubles, Ints, ints, NONE } from "./arrays";

/** Hands out indices by falling score, the lower index first on a tie. A heap, as callers mostly want only a few. */
@final
export class Ranking {
  remaining: i32 = 0;
  private taken: i32 = 0;
  /** The place of the highest score, until it is taken. */
  private best: i32 = 0;
  private readonly heap: Ints;
  private scores: Doubles = NONE;

  constructor(capacity: i32) {
    this.heap = ints(capacity);
  }

  /** Ranks the indices whose score exceeds `floor`. The scores must not change while it is in use. */
  rank(scores: Doubles, n: i32, floor: f64): Ranking {
    const heap = this.heap;
    let count = 0;
    let highest = floor;
    this.scores = scores;
    for (let i = 0; i < n; i++) {
      heap[count] = i;
      if (scores[i] > highest) {
        highest = scores[i];
        this.best = count;
      }
      count += i32(scores[i] > floor);
    }
    this.remaining = count;
    this.taken = 0;
    return this;
  }

  next(): i32 {
    const heap = this.heap;
    // The first is known without a heap, and is often all that is wanted.
    if (this.taken === 1) for (let at = (this.remaining >> 1) - 1; at >= 0; at--) this.sink(at, heap[at]);
    else if (this.taken > 1) this.sink(0, heap[0]);
    const at = this.taken++ === 0 ? this.best : 0;
    const best = heap[at];
    heap[at] = heap[--this.remaining];
    return best;
  }

  private sink(at: i32, index: i32): void {
    const heap = this.heap;
    const scores = this.scores;
    const count = this.remaining;
    for (let child = 2 * at + 1; child < count; child = 2 * at + 1) {
      child += precedes(scores, heap[min(child + 1, count - 1)], heap[child]);
      if (!precedes(scores, heap[child], index)) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = index;
  }
}

/** 1 or 0, without a branch: which of two children wins is a coin toss. */
function precedes(scores: Doubles, a: i32, b: i32): i32 {
  return i32(scores[a] > scores[b]) | (i32(scores[a] === scores[b]) & i32(a < b));
}
