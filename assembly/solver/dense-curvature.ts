import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Cholesky } from "../linalg/cholesky";
import { Matrix } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";
import { Submatrix } from "../linalg/submatrix";
import { addSymmetricProduct } from "../linalg/symmetric";
import { addScaled, larger } from "../linalg/vector";
import { multipliesBorder } from "../plan";
import { PIVOT_THRESHOLD } from "./basis";
import { Curvature } from "./curvature";
import { Tableau } from "./tableau";

/**
 * The least curvature that a direction is given, as a share of its squared risk. A singular covariance
 * then yields a very long step, which a bound ends, instead of a division by zero.
 */
const CURVATURE_FLOOR: f64 = 1e-15;
/** The first ridge tried on a face that is singular throughout. The next step corrects the bias. */
const FIRST_RIDGE: f64 = 1e-14;
/** A basic weight's variance enters every entry of the Hessian, and would drown one this many times less risky. */
const RISK_RATIO: f64 = 30;

/** A covariance that lies in memory, and a Cholesky factor that is updated as variables come and go. */
export class DenseCurvature extends Curvature {
  protected readonly cholesky: Cholesky;
  private readonly column: Doubles;
  private readonly floors: Doubles;
  /** The weights that move when one free variable does, by how much, and S times that. */
  private readonly edge: Sparse;
  protected readonly product: Doubles;
  /** The covariances of the weights that move with those that are not free, and a list of the latter. */
  private border: Submatrix | null = null;
  private unfree: Ints = changetype<Ints>(0);

  constructor(
    public covariance: Matrix,
    capacity: i32,
    rows: i32,
  ) {
    super();
    this.cholesky = new Cholesky(capacity);
    this.column = doubles(capacity);
    this.floors = doubles(capacity);
    this.edge = new Sparse(rows + 1);
    this.product = doubles(capacity);
  }

  addProduct(out: Doubles, x: Sparse, n: i32): void {
    addSymmetricProduct(out, this.covariance, x, n);
  }

  multiplyStep(out: Doubles, x: Sparse, tableau: Tableau): bool {
    const n = tableau.n;
    if (!multipliesBorder(tableau.size, n)) return super.multiplyStep(out, x, tableau);
    if (!this.border) {
      this.border = new Submatrix(n, n + tableau.rows);
      this.unfree = ints(n);
    }
    let count = 0;
    for (let i = 0; i < n; i++) {
      this.unfree[count] = i;
      count += i32(tableau.isFixed(i) || tableau.position[i] >= 0);
    }
    (this.border as Submatrix).multiply(out, this.covariance, x, this.unfree, count);
    return false;
  }

  factorize(tableau: Tableau): void {
    if (this.border) (this.border as Submatrix).clear();
    const size = tableau.size;
    // Each exchange lowers the risk of the basis, so the search can start over until there is none.
    for (let k = 0; k < size; k++) if (exchangeIfSafer(tableau, k)) k = -1;
    this.factorizeHessian(tableau);
  }

  /** The ridge grows until it outweighs any rounding; past 1, the matrix cannot have been finite. */
  protected factorizeHessian(tableau: Tableau): void {
    for (let ridge = 0.0; ridge < 1e3; ridge = ridge === 0 ? FIRST_RIDGE : 10.0 * ridge)
      if (this.tryFactor(tableau, ridge, CURVATURE_FLOOR)) return;
  }

  /** Returns whether every pivot exceeds `floor`. That and the ridge are shares of a direction's squared risk. */
  protected tryFactor(tableau: Tableau, ridge: f64, floor: f64): bool {
    const hessian = this.cholesky.begin(tableau.size);
    for (let k = 0; k < tableau.size; k++) {
      const squaredRisk = this.writeCurvatures(hessian.row(k), tableau, k, k);
      hessian.row(k)[k] += ridge * squaredRisk;
      this.floors[k] = floor * squaredRisk;
    }
    return this.cholesky.factorize(this.floors) < 0;
  }

  append(tableau: Tableau): bool {
    const last = tableau.size - 1;
    if (tableau.free[last] < tableau.n && exchangeIfSafer(tableau, last)) {
      this.factorize(tableau);
      return true;
    }
    this.cholesky.append(this.column, CURVATURE_FLOOR * this.writeCurvatures(this.column, tableau, last, 0));
    return false;
  }

  /** A free total has no multiplier, but lends each slope in its row the rounding of a basic weight's. */
  improveBasis(tableau: Tableau): bool {
    for (let k = 0; k < tableau.size; k++) {
      if (tableau.free[k] < tableau.n || !exchangeIfSafer(tableau, k, tableau.problem.leastRisk())) continue;
      this.factorize(tableau);
      return true;
    }
    return false;
  }

  remove(k: i32): void {
    this.cholesky.remove(k);
  }

  eliminate(k: i32, row: Doubles): void {
    this.cholesky.substitute(k, row);
  }

  forward(b: Doubles): void {
    this.cholesky.forward(b);
  }

  backward(b: Doubles): void {
    this.cholesky.backward(b);
  }

  /**
   * Writes zₗᵀS zₖ for the free variables l from `first` on, where z is the change in all weights as one
   * variable moves. Returns (Σ|zₖ|·risk)², the size of the terms of zₖᵀS zₖ.
   */
  private writeCurvatures(out: Doubles, tableau: Tableau, k: i32, first: i32): f64 {
    const n = tableau.n;
    const free = tableau.free;
    const edge = this.edge;
    const size = tableau.size;
    edge.count = 0;
    if (free[k] < n) edge.push(free[k], 1);
    for (let p = 0; p < tableau.rows; p++) {
      const fall = tableau.dependence(p)[k];
      if (tableau.basic[p] < n && fall !== 0) edge.push(tableau.basic[p], -fall);
    }
    // S·zₖ is read as the sum of three rows, of which a long edge fills one with its whole product.
    const last = edge.count - 1;
    const isShort = last >= 0 && last < 3;
    if (!isShort) this.covariance.multiply(this.product, edge, n);
    const a = isShort ? this.covariance.row(edge.indices[0]) : this.product;
    const b = isShort && last > 0 ? this.covariance.row(edge.indices[1]) : a;
    const c = isShort && last > 1 ? this.covariance.row(edge.indices[2]) : a;
    const wa = isShort ? edge.values[0] : 1.0;
    const wb = isShort && last > 0 ? edge.values[1] : 0.0;
    const wc = isShort && last > 1 ? edge.values[2] : 0.0;
    for (let l = first; l < size; l++) {
      const i = free[l];
      out[l] = i < n ? wa * a[i] + wb * b[i] + wc * c[i] : 0;
    }
    for (let p = 0; p < tableau.rows; p++) {
      const i = tableau.basic[p];
      if (i >= n) continue;
      const falls = tableau.dependence(p).from(first);
      addScaled(out.from(first), out.from(first), -(wa * a[i] + wb * b[i] + wc * c[i]), falls, size - first);
    }
    const risks = tableau.problem.risk;
    let risk = 0.0;
    for (let e = 0; e <= last; e++) risk += abs(edge.values[e]) * risks[edge.indices[e]];
    // A move among weights without risk must not be without curvature either.
    if (risk === 0) risk = tableau.problem.leastRisk();
    return risk * risk;
  }
}

/** Lets free variable k change places with a basic weight that is far riskier, if there is one. */
function exchangeIfSafer(tableau: Tableau, k: i32, leastRisk: f64 = 0): bool {
  const tolerable = RISK_RATIO * larger(leastRisk, tableau.riskOf(tableau.free[k]));
  let largest = 0.0;
  let riskier = -1;
  for (let p = 0; p < tableau.rows; p++) {
    const pivot = abs(tableau.dependence(p)[k]);
    largest = larger(largest, pivot);
    if (pivot === 0 || tableau.riskOf(tableau.basic[p]) <= tolerable) continue;
    if (riskier < 0 || pivot > abs(tableau.dependence(riskier)[k])) riskier = p;
  }
  if (riskier < 0 || abs(tableau.dependence(riskier)[k]) < PIVOT_THRESHOLD * largest) return false;
  tableau.exchange(riskier, k);
  return true;
}
