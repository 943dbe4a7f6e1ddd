import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { absoluteDot, addScaled, larger, smaller } from "../linalg/vector";
import { Program } from "./program";
import { Quadratic } from "./quadratic";
import { Root } from "./root";
import { ACCEPTABLE, LIMIT_MET, ROUNDED_VARIANCE } from "./tolerances";

/** At this multiple of a typical multiplier, the objective no longer counts beside the limits. */
const OVERWHELMING: f64 = 1e24;
/** The curvature that stands in for none, and makes up for limits that pull alike, as a share of their terms. */
const RIDGE: f64 = 1e-13;
/** With less curvature than this share of its terms, the answer does not move on its face. */
const RIGID: f64 = 1e-20;
/** A multiplier far past the one that meets its limit would drown the objective, and with it what a solve can prove. */
const LONGEST_STRIDE: f64 = 4096;
/** Among several limits, a line search ends where the slope has fallen to this share of the first. */
const SLOPE_SHARE: f64 = 0.25;

/**
 * The multipliers of the hard limits on risk. They maximise the Lagrangian's minimum, which is concave in them, and whose
 * slopes are the limits' excesses. Newton's method gives the direction. Along it the best length on the present face
 * has a closed form, as all the risks share S, and a bracket guards against other faces.
 */
@final
export class Multipliers {
  /** The most by which a limit is missed, or has a price although it has room, as a share of its terms. */
  miss: f64 = 0;
  /** Whether one is passed by more than any answer may. Unlike room, that has no allowance beyond a variance's rounding. */
  isPassed: bool = false;
  /** The size of the terms of the objective, and of the whole Lagrangian. */
  objectiveSize: f64 = 0;
  size: f64 = 0;
  /** The same without a floor under small weights, which a ratio judges on their own scale. */
  ownSize: f64 = 0;
  /** Σ multiplier·excess / 2: what the objective would change by if the limits were met. */
  pricedExcess: f64 = 0;
  /** After `aim` with the gain: what its step would add to the gain, and how fast the gain then rises with t. */
  gainChange: f64 = 0;
  gainRate: f64 = 0;
  private gross: f64 = 0;
  /** The limits that have a price or are missed. */
  private readonly active: Ints;
  private count: i32 = 0;
  /** Their `inner` products, with each other and then with the gain. */
  private readonly products: Doubles;
  private readonly system: Doubles;
  private readonly responses: Doubles;
  /** For each limit: Newton's step, and how fast its multiplier falls as t rises. */
  private readonly steps: Doubles;
  private readonly falls: Doubles;
  /** The line of the search: each multiplier is origin + direction·(root.at - offset). */
  private readonly origin: Doubles;
  private readonly direction: Doubles;
  private offset: f64 = 0;
  private firstSlope: f64 = 0;
  private isOnLine: bool = false;
  private readonly root: Root = new Root(LONGEST_STRIDE);

  constructor(private readonly program: Program) {
    const limits = program.problem.riskLimits;
    this.active = ints(limits);
    this.products = doubles((limits + 1) * (limits + 1));
    this.system = doubles(limits * (limits + 2));
    this.responses = doubles(
      limits > 0 || program.problem.needsExpansion ? (limits + 1) * program.responseLength : 0,
    );
    this.steps = doubles(limits);
    this.falls = doubles(limits);
    this.origin = doubles(limits);
    this.direction = doubles(limits);
  }

  /** How often the Lagrangian holds S. */
  get curvature(): f64 {
    return this.program.curvature + this.program.problem.addedCurvature;
  }

  /** Call it when the objective has changed. */
  forget(): void {
    this.isOnLine = false;
  }

  /** Judges the program's last answer, whose gain times the risk tolerance has terms of this size. */
  measure(gainSize: f64): void {
    const problem = this.program.problem;
    const own = absoluteDot(this.program.weights(), problem.risk, problem.limits.n);
    const gross = larger(own, problem.leastRisk());
    this.gross = gross;
    this.objectiveSize = gainSize + (this.program.isSquared ? gross * gross : gross);
    // As in `unitOf`: where a variance has cancelled, its root loses far more than it does.
    const objectiveUnit = this.program.isSquared
      ? gainSize + gross * (sqrt(this.program.risk()) + (ROUNDED_VARIANCE / LIMIT_MET) * gross)
      : this.objectiveSize;
    this.miss = this.pricedExcess = 0;
    this.isPassed = false;
    this.count = 0;
    let limitsSize = 0.0;
    for (let k = 0; k < problem.riskLimits; k++) limitsSize += this.limit(k).multiplier * this.sizeOf(k);
    this.size = this.objectiveSize + limitsSize;
    this.ownSize = gainSize + (this.program.isSquared ? own * own : own) + limitsSize;
    for (let k = 0; k < problem.riskLimits; k++) {
      const risk = this.limit(k);
      if (risk.isSoft || (risk.multiplier === 0 && risk.value <= risk.limit)) continue;
      const excess = risk.value - risk.limit;
      const miss = abs(excess) / this.unitOf(k);
      const size = this.sizeOf(k);
      if (excess > ACCEPTABLE * sqrt(size * risk.limit) + 2.0 * ROUNDED_VARIANCE * size) this.isPassed = true;
      // Room that is left matters only as far as it is priced.
      this.miss = max(
        this.miss,
        excess > 0 ? miss : smaller(miss, (-excess * risk.multiplier) / objectiveUnit),
      );
      this.pricedExcess += 0.5 * risk.multiplier * excess;
      this.active[this.count++] = k;
    }
  }

  /** Whether the limits cannot all be met: even with nothing else to weigh, a mix of them is missed. */
  get conflict(): bool {
    if (this.size < OVERWHELMING * this.objectiveSize) return false;
    let noise = 0.0;
    for (let a = 0; a < this.count; a++)
      noise += this.limit(this.active[a]).multiplier * this.unitOf(this.active[a]);
    return 2.0 * this.pricedExcess > LIMIT_MET * noise;
  }

  /** Moves the multipliers nearer their best for this objective. */
  step(): void {
    this.measureProducts(false);
    if (this.isOnLine && (this.count === 1 || abs(this.slope()) > SLOPE_SHARE * abs(this.firstSlope)))
      this.isOnLine = this.searchLine();
    else this.isOnLine = false;
    if (this.isOnLine) return;
    this.solveNewton();
    this.beginLine();
    this.isOnLine = this.searchLine();
  }

  /** Prepares `jump`. Returns false where Newton's step is too long to trust, or where no limit has a price and solves are cheap. */
  aim(reach: f64): bool {
    if ((this.count === 0 && !this.program.problem.needsExpansion) || this.curvature === 0) return false;
    const count = this.count;
    this.measureProducts(true);
    this.solveNewton();
    this.gainChange = 0;
    this.gainRate = this.product(count, count);
    let length = 0.0;
    for (let a = 0; a < count; a++) {
      const k = this.active[a];
      this.gainChange -= this.product(a, count) * this.steps[k];
      this.gainRate += this.product(a, count) * this.falls[k];
      length += abs(this.steps[k]);
    }
    return length <= reach * this.curvature;
  }

  /** Takes Newton's step, for a risk tolerance that changes by this much. Returns false if a multiplier would turn negative. */
  jump(change: f64): bool {
    const limits = this.program.problem.riskLimits;
    addScaled(this.steps, this.steps, -change, this.falls, limits);
    for (let k = 0; k < limits; k++) if (!(this.limit(k).multiplier + this.steps[k] >= 0)) return false;
    for (let k = 0; k < limits; k++) this.limit(k).multiplier += this.steps[k];
    this.forget();
    return true;
  }

  /** For a risk tolerance that grows by this factor: limits that bind keep about the same answer if all S does too. */
  rescale(factor: f64): void {
    const problem = this.program.problem;
    const added = problem.addedCurvature;
    this.forget();
    if (!this.program.isSquared || added === 0) return;
    const share = larger(0, factor * (1.0 + added) - 1.0) / added;
    for (let k = 0; k < problem.riskLimits; k++) this.limit(k).multiplier *= share;
  }

  private limit(k: i32): Quadratic {
    return this.program.problem.riskLimit(k);
  }

  /** The size of the terms of risk k. */
  sizeOf(k: i32): f64 {
    const gross = this.gross + this.limit(k).pullSize;
    return gross * gross;
  }

  /** An excess in this unit is about that of the risk's root, as a share of its terms. */
  unitOf(k: i32): f64 {
    const size = this.sizeOf(k);
    return sqrt(size * this.limit(k).limit) + (ROUNDED_VARIANCE / LIMIT_MET) * size;
  }

  private product(a: i32, b: i32): f64 {
    return this.products[a * (this.count + 1) + b];
  }

  private measureProducts(withGain: bool): void {
    const program = this.program;
    const count = this.count;
    const length = program.responseLength;
    for (let a = 0; a <= count; a++) {
      const isWanted = (a < count || withGain) && this.curvature > 0;
      const response = this.responses.from(a * length);
      if (isWanted) program.writeResponse(response, a < count ? this.limit(this.active[a]) : null);
      for (let b = 0; b <= a; b++)
        this.products[a * (count + 1) + b] = this.products[b * (count + 1) + a] = isWanted
          ? program.inner(response, this.responses.from(b * length))
          : 0;
    }
  }

  /** Sets `steps` and `falls`, by Gauss-Jordan elimination. A multiplier at 0 that the step would lower is held there. */
  private solveNewton(): void {
    const count = this.count;
    const width = count + 2;
    const system = this.system;
    const curvature = this.curvature > 0 ? this.curvature : 1;
    for (let k = 0; k < this.program.problem.riskLimits; k++) this.steps[k] = this.falls[k] = 0;
    for (let held = 0, isSettled = false; !isSettled; ) {
      for (let a = 0; a < count; a++) {
        const risk = this.limit(this.active[a]);
        const row = system.from(a * width);
        const moves = f64(((held >> a) & 1) === 0);
        for (let b = 0; b < count; b++) row[b] = moves * this.product(a, b);
        row[a] += (RIDGE * this.sizeOf(this.active[a])) / curvature;
        row[count] = moves * 0.5 * (risk.value - risk.limit);
        row[count + 1] = -moves * this.product(a, count);
      }
      for (let a = 0; a < count; a++) {
        const pivot = system.from(a * width);
        for (let b = 0; b < count; b++) {
          const row = system.from(b * width);
          if (b !== a) addScaled(row, row, -row[a] / pivot[a], pivot, width);
        }
      }
      isSettled = true;
      for (let a = 0; a < count; a++) {
        const k = this.active[a];
        const row = system.from(a * width);
        this.steps[k] = row[count] / row[a];
        this.falls[k] = row[count + 1] / row[a];
        if (!isSettled || this.limit(k).multiplier > 0 || !(this.steps[k] < 0)) continue;
        held |= 1 << a;
        isSettled = false;
      }
    }
  }

  /** The line is measured by the multiplier that moves most, plus all other curvature, and ends where any is 0. */
  private beginLine(): void {
    const limits = this.program.problem.riskLimits;
    let lead = this.active[0];
    for (let k = 0; k < limits; k++) if (abs(this.steps[k]) > abs(this.steps[lead])) lead = k;
    const start = this.curvature;
    const first = this.limit(lead).multiplier;
    let least = start - first;
    let most = start + (4.0 * OVERWHELMING * this.objectiveSize) / this.sizeOf(lead);
    this.offset = least;
    for (let k = 0; k < limits; k++) {
      const multiplier = this.limit(k).multiplier;
      const direction = k === lead ? 1 : this.steps[k] / this.steps[lead];
      this.direction[k] = direction;
      this.origin[k] = k === lead ? 0 : multiplier - direction * first;
      if (direction > 0) least = larger(least, start - multiplier / direction);
      if (direction < 0) most = smaller(most, start - multiplier / direction);
    }
    this.root.begin(start, least, most);
    this.firstSlope = this.slope();
  }

  /** Of the Lagrangian's minimum, along the line. */
  private slope(): f64 {
    let slope = 0.0;
    for (let k = 0; k < this.program.problem.riskLimits; k++)
      if (this.direction[k] !== 0)
        slope += 0.5 * this.direction[k] * (this.limit(k).value - this.limit(k).limit);
    return slope;
  }

  /** Moves to the next point on the line. Returns false if no further one is worth trying. */
  private searchLine(): bool {
    const root = this.root;
    const slope = this.slope();
    if (!root.follow(-slope, this.foresee(slope))) return false;
    for (let k = 0; k < this.program.problem.riskLimits; k++) {
      const change = this.direction[k] * (root.at - this.offset);
      const multiplier = this.origin[k] + change;
      this.limit(k).multiplier =
        multiplier > 4.0 * f64.EPSILON * abs(this.direction[k]) * root.at ? multiplier : 0;
    }
    return true;
  }

  /** Where the slope would be 0 if the face stayed as it is. The answer moves as 1 / curvature, and each risk as its square. */
  private foresee(slope: f64): f64 {
    const curvature = this.curvature;
    let bend = 0.0;
    let growth = 0.0;
    let size = 0.0;
    let limits = 0.0;
    for (let a = 0; a < this.count; a++) {
      const k = this.active[a];
      for (let b = 0; b < this.count; b++)
        bend += this.direction[k] * this.product(a, b) * this.direction[this.active[b]];
      growth += this.direction[k];
      size += abs(this.direction[k]) * this.sizeOf(k);
      limits += this.limit(k).limit + 1e-6 * this.limit(k).value;
    }
    if (curvature === 0) return (0.1 * this.objectiveSize) / limits;
    if (bend * curvature <= RIGID * size) return slope * Infinity;
    const step = slope / bend;
    const root = sqrt(1.0 - (2.0 * growth * step) / curvature);
    return root > 0 ? this.root.at + (2.0 * step) / (root * (1.0 + root)) : slope * f64.MAX_VALUE;
  }
}
