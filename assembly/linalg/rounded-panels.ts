/**
 * XᵀX to five digits, four times as fast as `Panels`. Each column is scaled and rounded to 16 bits, and one
 * instruction then multiplies eight pairs. Integer sums are exact, so every engine still returns the same bits.
 */
import { Doubles, doubles } from "./arrays";
import { padded, TILE } from "./matrix";
import { addPair, fill, multiplyAdd, smaller } from "./vector";

/** Rows that share a scale. Fewer would keep more digits, and spend longer on turning the sums into doubles. */
export const ROUNDED_DEPTH: i32 = 512;
/** A column's length, under √2³¹ even after rounding: by Cauchy and Schwarz no sum of products can overflow. */
const LENGTH: f64 = 46300;
/** Adding 1.5·2⁵² rounds a double to an integer, and leaves that in its lowest bits. */
const ROUNDER: f64 = 6755399441055744.0;
/** Rows read in one go, so that each cache line of the input is fetched once. */
const READ_TOGETHER: i32 = 16;
/** Columns whose panels stay in the second-level cache together. */
const BAND: i32 = 512;

/** Four entries of a row, centred, scaled and rounded to 32-bit lanes. */
function roundFour(row: Doubles, lowCentre: v128, highCentre: v128, lowScale: v128, highScale: v128): v128 {
  const low = multiplyAdd(f64x2.splat(ROUNDER), lowScale, f64x2.sub(row.pair(0), lowCentre));
  const high = multiplyAdd(f64x2.splat(ROUNDER), highScale, f64x2.sub(row.pair(2), highCentre));
  return v128.shuffle<i32>(low, high, 0, 2, 4, 6);
}

function addDots(total: v128, a: v128, b: v128): v128 {
  return i32x4.add(total, i32x4.dot_i16x8_s(a, b));
}

/** The two 32-bit integers at an address, as doubles. */
function twoSums(at: Doubles): v128 {
  return f64x2.convert_low_i32x4_s(v128.load64_zero(changetype<usize>(at)));
}

/** A panel holds `TILE` columns, and each of its vectors two rows of them. */
@final
export class RoundedPanels {
  private readonly values: Doubles;
  private pairs: i32 = 0;
  private width: i32 = 0;
  /** By column: its sum of squares, what it is multiplied by, and what 1 then stands for. */
  private readonly squares: Doubles;
  private readonly scales: Doubles;
  readonly units: Doubles;
  private readonly sums: Doubles = doubles(TILE * TILE);

  constructor(mostColumns: i32) {
    const room = padded(mostColumns) + TILE;
    this.values = doubles((room * ROUNDED_DEPTH) / TILE);
    this.squares = doubles(room);
    this.scales = doubles(room);
    this.units = doubles(room);
  }

  /** Takes up to `ROUNDED_DEPTH` rows, less `centre`. Up to three entries past each row are read, and count as 0. */
  pack(rows: Doubles, stride: i32, depth: i32, width: i32, centre: Doubles): void {
    this.pairs = (depth + 1) >> 1;
    this.width = width;
    this.chooseScales(rows, stride, depth, centre);
    const end = padded(width);
    const rounded = this.units;
    fill(rounded, 0, end);
    for (let top = 0; top < depth; top += READ_TOGETHER) {
      const bottom = min(top + READ_TOGETHER, depth);
      for (let k = 0; k < end; k += TILE) {
        const lowCentre = centre.pair(k);
        const highCentre = centre.pair(k + 2);
        const lowScale = this.scales.pair(k);
        const highScale = this.scales.pair(k + 2);
        const panel = this.panel(k);
        let squares = i32x4.splat(0);
        let row = rows.from(top * stride + k);
        for (let t = top; t < bottom; t += 2, row = row.from(2 * stride)) {
          // Past the end, the centre stands in: it adds nothing.
          const next = t + 1 < bottom ? row.from(stride) : centre.from(k);
          const even = inline.always(roundFour(row, lowCentre, highCentre, lowScale, highScale));
          const odd = inline.always(roundFour(next, lowCentre, highCentre, lowScale, highScale));
          const both = v128.shuffle<i16>(even, i32x4.shl(odd, 16), 0, 9, 2, 11, 4, 13, 6, 15);
          squares = addDots(squares, both, both);
          panel.setPair(t, both);
        }
        for (let lane = 0; lane < TILE; lane += 2, squares = v128.shuffle<i64>(squares, squares, 1, 1))
          rounded.setPair(k + lane, f64x2.add(rounded.pair(k + lane), f64x2.convert_low_i32x4_s(squares)));
      }
    }
    // Each column gets its exact length back, or one of few distinct values would be off in every product alike.
    for (let k = 0; k < end; k++)
      this.units[k] = k < width && this.scales[k] > 0 ? sqrt(this.squares[k] / rounded[k]) : 0;
  }

  /** out += factor · XᵀX, in the upper triangle's first `rows` rows. Whole tiles are written, so `out` must be padded. */
  addProducts(out: Doubles, stride: i32, factor: f64, rows: i32): void {
    for (let left = 0; left < this.width; left += BAND) {
      const right = min(left + BAND, this.width);
      for (let i = 0; i < min(rows, right); i += TILE) {
        for (let j = max(i, left); j < right; j += 2 * TILE)
          inline.always(this.addTiles(out.from(i * stride + j), stride, factor, i, j, j + TILE < right));
      }
    }
  }

  private panel(column: i32): Doubles {
    return this.values.from((column >> 1) * this.pairs);
  }

  private chooseScales(rows: Doubles, stride: i32, depth: i32, centre: Doubles): void {
    const width = this.width;
    const squares = this.squares;
    const peaks = this.scales;
    fill(squares, 0, padded(width));
    fill(peaks, 0, padded(width));
    for (let t = 0; t < depth; t += 4) {
      const a = rows.from(t * stride);
      const b = t + 1 < depth ? a.from(stride) : centre;
      const c = t + 2 < depth ? b.from(stride) : centre;
      const d = t + 3 < depth ? c.from(stride) : centre;
      for (let k = 0; k < width; k += 2) {
        const middle = centre.pair(k);
        const da = f64x2.sub(a.pair(k), middle);
        const db = f64x2.sub(b.pair(k), middle);
        const dc = f64x2.sub(c.pair(k), middle);
        const dd = f64x2.sub(d.pair(k), middle);
        const added = f64x2.add(
          multiplyAdd(f64x2.mul(da, da), db, db),
          multiplyAdd(f64x2.mul(dc, dc), dd, dd),
        );
        squares.setPair(k, f64x2.add(squares.pair(k), added));
        peaks.setPair(k, f64x2.pmax(peaks.pair(k), added));
      }
    }
    // An outlier must fit 16 bits too.
    for (let k = 0; k < width; k++)
      this.scales[k] =
        peaks[k] > 0 ? smaller(LENGTH / sqrt(squares[k]), f64(i16.MAX_VALUE) / sqrt(peaks[k])) : 0;
  }

  /** Two tiles side by side, of which the second is written only if it `isWide`. */
  private addTiles(out: Doubles, stride: i32, factor: f64, i: i32, j: i32, isWide: bool): void {
    let low0 = i32x4.splat(0);
    let low1 = low0;
    let low2 = low0;
    let low3 = low0;
    let high0 = low0;
    let high1 = low0;
    let high2 = low0;
    let high3 = low0;
    let a = changetype<usize>(this.panel(i));
    let b = changetype<usize>(this.panel(j));
    let c = changetype<usize>(this.panel(j + TILE));
    const end = c;
    do {
      const low = v128.load(b);
      const high = v128.load(c);
      let entry = v128.load32_splat(a);
      low0 = addDots(low0, entry, low);
      high0 = addDots(high0, entry, high);
      entry = v128.load32_splat(a, 4);
      low1 = addDots(low1, entry, low);
      high1 = addDots(high1, entry, high);
      entry = v128.load32_splat(a, 8);
      low2 = addDots(low2, entry, low);
      high2 = addDots(high2, entry, high);
      entry = v128.load32_splat(a, 12);
      low3 = addDots(low3, entry, low);
      high3 = addDots(high3, entry, high);
      a += 16;
      b += 16;
      c += 16;
    } while (b < end);
    // Through memory: kept in registers for the loop below, the sums would be spilled in the one above.
    const sums = this.sums;
    sums.setPair(0, low0);
    sums.setPair(2, low1);
    sums.setPair(4, low2);
    sums.setPair(6, low3);
    sums.setPair(8, high0);
    sums.setPair(10, high1);
    sums.setPair(12, high2);
    sums.setPair(14, high3);
    const units = this.units;
    for (let half = 0; half <= TILE * i32(isWide); half += TILE) {
      const lowUnits = f64x2.mul(f64x2.splat(factor), units.pair(j + half));
      const highUnits = f64x2.mul(f64x2.splat(factor), units.pair(j + half + 2));
      for (let row = 0; row < TILE; row++) {
        const unit = f64x2.splat(units[i + row]);
        const four = sums.from(2 * (half + row));
        const to = out.from(row * stride + half);
        addPair(to, 0, f64x2.mul(unit, lowUnits), twoSums(four));
        addPair(to, 2, f64x2.mul(unit, highUnits), twoSums(four.from(1)));
      }
    }
  }
}
