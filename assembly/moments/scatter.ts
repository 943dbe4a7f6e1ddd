import { Doubles, doubles, Ints, NONE, range } from "../linalg/arrays";
import { Matrix, padded, TILE } from "../linalg/matrix";
import { DEPTH, Panels } from "../linalg/panels";
import { addScaled, copy, fill, scale } from "../linalg/vector";
import { Decay } from "./decay";
import { addCentredRows, columnMeans } from "./rows";

/** Where row i of n would start in a packed scatter, if it had entries before the diagonal. */
function rowInPacked(i: i32, n: i32): i32 {
  return 1 + 2 * n + i * n - ((i * (i + 1)) >> 1);
}

/**
 * Running moments: Σ wₜ(xₜ - c)(xₜ - c)ᵀ about the weighted mean c. Rows enter and leave in batches that
 * are centred on their own mean and then merged (Chan, Golub and LeVeque), so nothing large cancels.
 */
@final
export class Scatter {
  count: i32 = 0;
  /** Σwₜ and Σwₜ². Both equal `count` unless rows decay. */
  weight: f64 = 0;
  squaredWeight: f64 = 0;
  /** The plain mean, whatever the decay. */
  readonly mean: Doubles;
  private readonly centre: Doubles;
  private readonly batchMean: Doubles;
  private readonly spare: Doubles;
  private readonly columns: Ints;
  private readonly decay: Decay | null;
  private readonly panels: Panels = new Panels();

  /** With each new row, the weight of every older one is multiplied by `decay`. */
  constructor(
    readonly n: i32,
    decay: f64,
    /** Upper triangle only. */
    readonly products: Matrix = new Matrix(),
  ) {
    this.mean = doubles(n);
    products.grow(n, 0, n);
    this.centre = doubles(n);
    this.batchMean = doubles(n);
    this.spare = doubles(padded(n));
    this.columns = range(n);
    this.decay = decay === 1 ? null : new Decay(decay, n);
    fill(this.spare, 0, padded(n));
    this.clear();
  }

  clear(): void {
    this.count = 0;
    this.weight = 0;
    this.squaredWeight = 0;
    fill(this.mean, 0, this.n);
    fill(this.centre, 0, this.n);
    // Whole tiles are added to, and stale bytes in those or in the padding could be slow denormals.
    const end = padded(this.n);
    for (let i = 0; i < end; i++) {
      const first = i < this.n ? i & -TILE : 0;
      fill(this.products.row(i).from(first), 0, end - first);
    }
  }

  add(rows: Doubles, count: i32): void {
    this.update(rows, count, 1);
  }

  /** Takes out rows that were added before, and leaves at least one. Not for rows that decay. */
  remove(rows: Doubles, count: i32): void {
    this.update(rows, count, -1);
  }

  /** Merges in rows that were summarized elsewhere, by their mean and n x n products. Not for rows that decay. */
  merge(count: i32, mean: Doubles, products: Doubles): void {
    const n = this.n;
    for (let i = 0; i < n; i++) {
      const row = this.products.row(i).from(i);
      addScaled(row, row, 1.0, products.from(i * n + i), n - i);
    }
    this.moveMean(mean, count);
    this.moveCentre(mean, f64(count), f64(count));
  }

  /** Its count, its means, one more figure for each asset, and the rows of its upper triangle. */
  pack(figures: Doubles): Doubles {
    const n = this.n;
    const packed = doubles(rowInPacked(n, n) + n);
    packed[0] = f64(this.count);
    copy(packed.from(1), this.mean, n);
    copy(packed.from(1 + n), figures, n);
    for (let i = 0; i < n; i++) copy(packed.from(rowInPacked(i, n) + i), this.products.row(i).from(i), n - i);
    return packed;
  }

  /**
   * Takes up what a scatter of the same `rows` has packed, and computes only the products of the assets that it lacked.
   * @param places - Of each asset among the `packedAssets`, ascending, or else -1.
   */
  unpack(figures: Doubles, packed: Doubles, packedAssets: i32, places: Ints, rows: Doubles): void {
    const n = this.n;
    const count = i32(packed[0]);
    const mean = this.mean;
    this.count = count;
    this.weight = this.squaredWeight = packed[0];
    columnMeans(mean, rows, count, n);
    for (let i = 0; i < n; i++) {
      figures[i] = 0;
      if (places[i] < 0) continue;
      mean[i] = packed[1 + places[i]];
      figures[i] = packed[1 + packedAssets + places[i]];
      const from = packed.from(rowInPacked(places[i], packedAssets));
      const row = this.products.row(i);
      for (let j = i; j < n; j++) row[j] = from[places[j]];
    }
    copy(this.centre, mean, n);
    const deviations = doubles(count);
    const column = this.batchMean;
    for (let j = 0; j < n; j++) {
      if (places[j] >= 0) continue;
      for (let t = 0; t < count; t++) deviations[t] = rows[t * n + j] - mean[j];
      fill(column, 0, n);
      addCentredRows(column, deviations, rows, count, n, mean);
      for (let i = 0; i < n; i++) this.products.row(min(i, j))[max(i, j)] = column[i];
    }
  }

  /** Writes factor · products, both triangles. `out` may be `products` itself. */
  writeScaled(out: Matrix, factor: f64): void {
    out.writeSymmetric(this.products, factor, 0, this.n);
  }

  private update(rows: Doubles, count: i32, sign: i32): void {
    // Only rows that decay need several batches, each of which costs a pass over the products to merge.
    const most = this.decay ? DEPTH : count;
    for (let top = 0; top < count; top += most)
      this.updateBatch(rows.from(top * this.n), min(most, count - top), sign);
  }

  private updateBatch(rows: Doubles, count: i32, sign: i32): void {
    const n = this.n;
    const batchMean = this.batchMean;
    if (count === 1) copy(batchMean, rows, n);
    else columnMeans(batchMean, rows, count, n);
    this.moveMean(batchMean, sign * count);
    let weight = f64(sign * count);
    let squaredWeight = weight;
    const decay = this.decay;
    if (decay) {
      decay.weigh(batchMean, batchMean, rows, count);
      weight = decay.total;
      squaredWeight = decay.squaredTotal;
      this.age(decay.earlier);
    }
    for (let top = 0; top < count && count > 1; top += DEPTH) {
      this.panels
        .shape(min(DEPTH, count - top), n)
        .pack(rows.from(top * n), n, this.columns, 0, n, batchMean);
      if (decay) this.panels.scaleRows(decay.roots, n);
      this.panels.addProducts(this.products.values, this.products.stride, f64(sign), n, 0, n);
    }
    this.moveCentre(batchMean, weight, squaredWeight);
  }

  private age(factor: f64): void {
    this.weight *= factor;
    this.squaredWeight *= factor * factor;
    for (let i = 0; i < this.n; i++) {
      const row = this.products.row(i).from(i);
      scale(row, factor, row, this.n - i);
    }
  }

  private moveMean(batchMean: Doubles, count: i32): void {
    this.count += count;
    addScaled(this.spare, batchMean, -1.0, this.mean, this.n);
    addScaled(this.mean, this.mean, f64(count) / f64(this.count), this.spare, this.n);
  }

  /** Adds the spread between the two centres. A negative weight removes the batch by the same formula. */
  private moveCentre(batchCentre: Doubles, weight: f64, squaredWeight: f64): void {
    const n = this.n;
    const gap = this.spare;
    const share = weight / (this.weight + weight);
    addScaled(gap, batchCentre, -1.0, this.centre, n);
    if (this.weight !== 0) this.products.addOuterProduct(this.weight * share, gap, n);
    addScaled(this.centre, this.centre, share, gap, n);
    this.weight += weight;
    this.squaredWeight += squaredWeight;
  }
}

/** Folds `added` rows, or else a summary of that many, into the summary at `mean` and `products`. */
export function updateSummary(
  n: i32,
  count: i32,
  mean: Doubles,
  products: Doubles,
  added: i32,
  rowsOrMean: Doubles,
  addedProducts: Doubles,
): void {
  const scatter = new Scatter(n, 1.0);
  if (count > 0) scatter.merge(count, mean, products);
  if (addedProducts === NONE) scatter.add(rowsOrMean, added);
  else scatter.merge(added, rowsOrMean, addedProducts);
  copy(mean, scatter.mean, n);
  scatter.writeScaled(Matrix.over(products, n), 1.0);
}
