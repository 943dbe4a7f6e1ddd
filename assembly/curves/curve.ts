import { reserve } from "../arena";
import { Ints, ints } from "../linalg/arrays";
import { clamp } from "../linalg/vector";

/** A convex quadratic from `low` to `high`. Its value and slope are those at `anchor`, near which it keeps its digits. */
@unmanaged
@final
export class Piece {
  low: f64;
  high: f64;
  anchor: f64;
  value: f64;
  slope: f64;
  curvature: f64;

  valueAt(x: f64): f64 {
    const move = x - this.anchor;
    return this.value + move * (this.slope + 0.5 * this.curvature * move);
  }

  slopeAt(x: f64): f64 {
    return this.slope + this.curvature * (x - this.anchor);
  }

  addLine(at: f64, value: f64, slope: f64): void {
    this.value += value + slope * (this.anchor - at);
    this.slope += slope;
  }

  /** The x at which the piece less price·x is least. */
  bestAnswer(price: f64): f64 {
    if (this.curvature === 0) return price > this.slope ? this.high : this.low;
    return clamp(this.anchor + (price - this.slope) / this.curvature, this.low, this.high);
  }

  /** The piece less price·x there. */
  leastAt(price: f64): f64 {
    const x = this.bestAnswer(price);
    return this.valueAt(x) - price * x;
  }
}

/** The room of a curve's count, which keeps its pieces aligned. */
const HEADER: usize = 8;

/**
 * A function of one variable, in pieces from left to right. Two pieces share at most an end, where the lower one
 * counts, and a piece may be a single point. Between and beyond them the function is infinite.
 */
@unmanaged
@final
export class Curve {
  count: i32;

  static withRoom(pieces: i32): Curve {
    return changetype<Curve>(reserve(HEADER + usize(pieces) * offsetof<Piece>())).clear();
  }

  piece(k: i32): Piece {
    return changetype<Piece>(changetype<usize>(this) + HEADER + usize(k) * offsetof<Piece>());
  }

  get last(): Piece {
    return this.piece(this.count - 1);
  }

  clear(): Curve {
    this.count = 0;
    return this;
  }

  add(low: f64, high: f64, anchor: f64 = 0, value: f64 = 0, slope: f64 = 0, curvature: f64 = 0): Curve {
    const piece = this.piece(this.count++);
    piece.low = low;
    piece.high = high;
    piece.anchor = anchor;
    piece.value = value;
    piece.slope = slope;
    piece.curvature = curvature;
    return this;
  }

  /** Becomes 0 everywhere. */
  setFlat(): Curve {
    return this.clear().add(-Infinity, Infinity);
  }

  /** Becomes `down` for each unit below `centre`, and `up` for each above. That needs room for two pieces. */
  setDistance(centre: f64, down: f64, up: f64 = down): Curve {
    if (down === 0 && up === 0) return this.setFlat();
    return this.clear().add(-Infinity, centre, centre, 0, -down).add(centre, Infinity, centre, 0, up);
  }

  /** Adds such a distance. That may take one more piece. */
  addKink(centre: f64, down: f64, up: f64): Curve {
    if (down === 0 && up === 0) return this;
    for (let k = this.count - 1; k >= 0; k--) {
      const piece = this.piece(k);
      if (piece.low < centre && centre < piece.high) this.split(k, centre);
    }
    for (let k = 0; k < this.count; k++)
      this.piece(k).addLine(centre, 0, this.piece(k).high <= centre ? -down : up);
    return this;
  }

  /** Becomes another curve plus the line that has this value and slope at `at`. */
  setSum(curve: Curve, at: f64, value: f64, slope: f64): void {
    this.clear();
    for (let k = 0; k < curve.count; k++) {
      const piece = curve.piece(k);
      this.add(piece.low, piece.high, piece.anchor, piece.value, piece.slope, piece.curvature).last.addLine(
        at,
        value,
        slope,
      );
    }
  }

  private split(k: i32, at: f64): void {
    const piece = this.piece(k);
    piece.value = piece.valueAt(at);
    piece.slope = piece.slopeAt(at);
    piece.anchor = at;
    memory.copy(
      changetype<usize>(this.piece(k + 1)),
      changetype<usize>(piece),
      usize(this.count++ - k) * offsetof<Piece>(),
    );
    piece.high = this.piece(k + 1).low = at;
  }

  /** The piece on which a move up from x starts, or else the last. It counts, as a branch would be mispredicted. */
  above(x: f64): Piece {
    let passed = 0;
    for (let k = 1; k < this.count; k++) passed += i32(this.piece(k - 1).high <= x);
    return this.piece(passed);
  }

  /** The piece on which a move down from x starts, or else the first. */
  below(x: f64): Piece {
    let reached = 0;
    for (let k = 1; k < this.count; k++) reached += i32(this.piece(k).low < x);
    return this.piece(reached);
  }

  valueAt(x: f64): f64 {
    let least = Infinity;
    for (let k = 0; k < this.count; k++) {
      const piece = this.piece(k);
      if (piece.low <= x && x <= piece.high) least = min(least, piece.valueAt(x));
    }
    return least;
  }

  /** The x at which the function less price·x is least, and the lowest on a tie. Its ends must be finite. */
  bestAnswer(price: f64): f64 {
    let best = this.piece(0);
    for (let k = 1; k < this.count; k++)
      if (this.piece(k).leastAt(price) < best.leastAt(price)) best = this.piece(k);
    return best.bestAnswer(price);
  }
}

/** A curve for each variable. Many may be the same one. */
@unmanaged
@final
export class Curves {
  /** Room for the addresses alone. */
  static borrowing(n: i32): Curves {
    return changetype<Curves>(ints(n));
  }

  static withRoom(n: i32, pieces: i32): Curves {
    const curves = Curves.borrowing(n);
    for (let i = 0; i < n; i++) curves[i] = Curve.withRoom(pieces);
    return curves;
  }

  @operator("[]")
  get(i: i32): Curve {
    return changetype<Curve>(changetype<Ints>(this)[i]);
  }

  @operator("[]=")
  set(i: i32, curve: Curve): void {
    changetype<Ints>(this)[i] = changetype<i32>(curve);
  }
}

export const NO_CURVES: Curves = changetype<Curves>(0);
