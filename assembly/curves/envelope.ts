import { larger, smaller } from "../linalg/vector";
import { Curve, Piece } from "./curve";

/**
 * Writes the largest convex function under a curve from `low` to `high`, which are finite. It is empty where the
 * curve has no point between them. `out` needs room for twice the curve's pieces.
 */
export function writeEnvelope(out: Curve, curve: Curve, low: f64, high: f64): Curve {
  out.clear();
  for (let k = 0; k < curve.count; k++) {
    const piece = curve.piece(k);
    const from = larger(piece.low, low);
    const to = smaller(piece.high, high);
    if (from <= to) extend(out, piece, from, to);
  }
  return out;
}

/** Adds part of a piece, joined by their common tangent, and drops what that passes under (Graham's scan). */
function extend(out: Curve, piece: Piece, from: f64, to: f64): void {
  for (; out.count > 0; out.count--) {
    const last = out.last;
    const next = addPart(out, piece, from, to).last;
    out.count--;
    const price = tiePrice(last, next);
    if (price === Infinity) return;
    const start = last.bestAnswer(price);
    if (price === -Infinity || (start === last.low && out.count > 1)) continue;
    const end = next.bestAnswer(price);
    const value = last.valueAt(start);
    last.high = start;
    // A point that a tangent starts or ends at is part of it.
    if (last.low === start) out.count--;
    if (end > start) out.add(start, end, start, value, price);
    if (end < to || end === start) addPart(out, piece, end, to);
    return;
  }
  addPart(out, piece, from, to);
}

function addPart(out: Curve, piece: Piece, from: f64, to: f64): Curve {
  return out.add(from, to, piece.anchor, piece.value, piece.slope, piece.curvature);
}

/** The price from which `right` has the better answer. The lead of `left` falls with it, quadratically between the slopes at their ends. */
function tiePrice(left: Piece, right: Piece): f64 {
  let under = -Infinity;
  let over = Infinity;
  for (let k = 0; k < 4; k++) {
    const piece = k < 2 ? left : right;
    const price = piece.slopeAt(k & 1 ? piece.high : piece.low);
    if (right.leastAt(price) > left.leastAt(price)) under = larger(under, price);
    else over = smaller(over, price);
  }
  const price =
    under === -Infinity
      ? over - abs(over) - 1.0
      : over === Infinity
        ? under + abs(under) + 1.0
        : 0.5 * (under + over);
  const start = left.bestAnswer(price);
  const end = right.bestAnswer(price);
  const width = end - start;
  const gap = right.valueAt(end) - left.valueAt(start);
  if (width === 0 && gap === 0) return over;
  const bend = responseOf(right, end) - responseOf(left, start);
  if (bend === 0 && responseOf(left, start) === 0) return gap / width;
  const lead = gap - price * width;
  return price + (2.0 * lead) / (width + sqrt(larger(0, width * width + 2.0 * bend * lead)));
}

/** How fast a piece's best answer, now x, rises with the price. */
function responseOf(piece: Piece, x: f64): f64 {
  return x > piece.low && x < piece.high ? 1.0 / piece.curvature : 0;
}
