/** The search for orders, and what it needs of the core module. `assembly/orders/program.ts` says what a program means. */
import type { Range } from "../problem/problem.ts";
import type { CheckedRisk } from "../problem/risk.ts";
import { advance, type Doubles, type Handle, type Job, KernelModule, NONE } from "./boundary.ts";
import { type CoreJob, core } from "./core.ts";
import type { CheckedEstimator } from "./estimators.ts";
import packed from "./generated/orders.ts";
import { Model } from "./model.ts";
import { loadMeasure } from "./risks.ts";

type ProgramHandle = Handle<"program">;

/** The exports of `assembly/orders/index.ts`. */
interface Kernels {
  splitCovariance(out: Doubles, covariance: Doubles, n: number): number;
  ordersProgram(
    n: number,
    assets: number,
    rank: number,
    risk: Doubles,
    hasGram: boolean,
    curved: number,
    rows: number,
    ...tables: Doubles[]
  ): ProgramHandle;
  searchOrders(
    out: Doubles,
    program: ProgramHandle,
    start: Doubles,
    ceiling: number,
    maxNodes: number,
  ): number;
}

/** A module of its own, which a bundle of the optimizers alone leaves out. */
export const ordersModule: KernelModule<Kernels> = /* @__PURE__ */ new KernelModule<Kernels>(packed);

/** A covariance as diag(D) + GGᵀ. */
export interface Split {
  count: number;
  rank: number;
  /** D; then G, in rows of `rank`; and then GGᵀ, unless the model had factors. */
  values: Float64Array;
}

export interface Variable {
  size: number;
  anchor: number;
  isWhole: boolean;
  /** The two ends of each segment, from left to right. */
  ends: number[];
}

export interface ProgramRow extends Range {
  cap: number;
  compliance: number;
}

export interface CurvedRow extends ProgramRow {
  /** Variable i's function at the end of a segment, but for the terms below. */
  valueAt(i: number, x: number): number;
  /** By variable, on z² / 2 and on |z|^1.5. */
  curvatures?: ArrayLike<number>;
  powers?: ArrayLike<number>;
  variance?: { weight: number; ridge: number; offsets: ArrayLike<number> };
}

export interface LinearRow extends ProgramRow {
  coefficients: ArrayLike<number>;
}

export interface Program {
  risk: Split;
  /** One for each asset, and then any slacks. */
  variables: readonly Variable[];
  /** The objective is first. */
  curved: readonly CurvedRow[];
  linear: readonly LinearRow[];
  /** Values with a higher objective count as none. */
  ceiling: number;
}

export interface Searched {
  /** Absent if none were found. */
  x: Float64Array | undefined;
  /** No values have a lower objective. */
  bound: number;
  nodes: number;
  /** In multiplications. */
  work: number;
  /** Of the curved rows and then the linear ones: positive at a `max`. */
  prices: Float64Array;
  /** What the prices of the factors and the linear rows charge for each variable's move. */
  slopes: Float64Array;
}

/** @param factors - How many the model has. */
export function splitFactors(job: CoreJob, model: Model, count: number, factors: number): Split {
  const out = job.reserve(Float64Array, count * (1 + factors));
  const rank = job.kernels.extractFactors(out, model.handle);
  return { count, rank, values: job.take(out, count * (1 + rank)) };
}

export function splitCovariance(covariance: Float64Array, count: number): Split {
  return ordersModule.run((job) => {
    const out = job.reserve(Float64Array, count * (1 + 2 * count));
    const rank = job.kernels.splitCovariance(out, job.put(Float64Array, covariance), count);
    return { count, rank, values: job.take(out, count * (1 + rank + count)) };
  });
}

const hasGram = ({ count, rank, values }: Split): boolean => values.length > count * (1 + rank);

/** The same among more assets, of which the others have no risk. Its own come first, or else at `columns`. */
export function spread(risk: Split, wide: number, columns?: ArrayLike<number>): Split {
  const { count, rank, values } = risk;
  const out = new Float64Array(wide * (1 + rank + (hasGram(risk) ? wide : 0)));
  const placeOf = (i: number): number => columns?.[i] ?? i;
  for (let i = 0; i < count; i++) {
    out[placeOf(i)] = values[i];
    out.set(values.subarray(count + i * rank, count + (i + 1) * rank), wide + placeOf(i) * rank);
    if (!hasGram(risk)) continue;
    const [from, to] = [count * (1 + rank + i), wide * (1 + rank + placeOf(i))];
    for (let j = 0; j < count; j++) out[to + placeOf(j)] = values[from + j];
  }
  return { count: wide, rank, values: out };
}

/** Each segment: its ends, and for each curved row the line through its values there. */
function writeSegments(out: Float64Array, { variables, curved }: Program): void {
  const stride = 2 * (1 + curved.length);
  for (let i = 0, first = 0; i < variables.length; i++) {
    const { anchor, ends } = variables[i];
    for (let k = 0; k < ends.length; k++) out[first + (k >> 1) * stride + (k & 1)] = ends[k];
    for (let row = 0; row < curved.length; row++) {
      const { valueAt } = curved[row];
      for (let k = 0, at = first + 2 + 2 * row, right = 0; k < ends.length; k += 2, at += stride) {
        const [low, high] = [ends[k], ends[k + 1]];
        const left = k > 0 && low === ends[k - 1] ? right : valueAt(i, low);
        right = high === low ? left : valueAt(i, high);
        const slope = high === low ? 0 : (right - left) / (high - low);
        // The end that is nearer to the anchor loses fewer digits.
        out[at] = low >= anchor ? left - slope * (low - anchor) : right - slope * (high - anchor);
        out[at + 1] = slope;
      }
    }
    first += (ends.length >> 1) * stride;
  }
}

function loadProgram(job: Job<Kernels>, program: Program) {
  const { variables, curved, linear } = program;
  const n = variables.length;
  const risk = n > program.risk.count ? spread(program.risk, n) : program.risk;
  const table = (length: number, write: (out: Float64Array) => void) => {
    const address = job.reserve(Float64Array, length);
    write(job.view(Float64Array, address, length).fill(0));
    return address;
  };
  const writeBends = (out: Float64Array): void =>
    curved.forEach(({ curvatures = [], powers = [] }, row) => {
      for (let i = 0; i < curvatures.length; i++) out[2 * (i * curved.length + row)] = curvatures[i];
      for (let i = 0; i < powers.length; i++) out[2 * (i * curved.length + row) + 1] = powers[i];
    });
  const byRow = (rows: readonly ArrayLike<number>[]) =>
    table(n * rows.length, (out) => {
      for (const [row, values] of rows.entries()) out.set(values, row * n);
    });
  const rows: (ProgramRow & Pick<CurvedRow, "variance">)[] = [...curved, ...linear];
  const ends = variables.reduce((count, variable) => count + variable.ends.length, 0);
  return job.kernels.ordersProgram(
    n,
    program.risk.count,
    risk.rank,
    job.share(risk.values),
    hasGram(risk),
    curved.length,
    rows.length,
    job.put(
      Float64Array,
      rows.flatMap((row) => [
        row.min,
        row.max,
        row.cap,
        row.compliance,
        row.variance?.weight ?? 0,
        row.variance?.ridge ?? 0,
      ]),
    ),
    table(4 * n, (out) =>
      variables.forEach(({ size, anchor, isWhole, ends }, i) => {
        out[4 * i] = size;
        out[4 * i + 1] = anchor;
        out[4 * i + 2] = Number(isWhole);
        out[4 * i + 3] = ends.length / 2;
      }),
    ),
    table(ends * (1 + curved.length), (out) => writeSegments(out, program)),
    table(2 * n * curved.length, writeBends),
    byRow(curved.map(({ variance }) => variance?.offsets ?? [])),
    byRow(linear.map(({ coefficients }) => coefficients)),
  );
}

/**
 * Searches in a row on the same risk copy it in once.
 * @param start - Values that the variables can take.
 */
export function searchProgram(program: Program, maxNodes?: number, start?: Float64Array): Searched {
  const n = program.variables.length;
  const rows = program.curved.length + program.linear.length;
  return ordersModule.run((job) => {
    const handle = loadProgram(job, program);
    const out = job.reserve(Float64Array, 3 + 2 * n + rows);
    const first = start ? job.put(Float64Array, start) : NONE;
    const isFound = job.kernels.searchOrders(out, handle, first, program.ceiling, maxNodes ?? 0);
    return {
      x: isFound ? job.take(advance(out, 3), n) : undefined,
      bound: job.read(out, 0),
      nodes: job.read(out, 1),
      work: job.read(out, 2),
      slopes: job.take(advance(out, 3 + n), n),
      prices: job.take(advance(out, 3 + 2 * n), rows),
    };
  }, program.risk.values);
}

/** The plane through 0 that touches a risk of scenarios at these weights, and lies under it everywhere. */
export function cutOf(
  returns: Float64Array,
  sample: CheckedEstimator,
  risk: CheckedRisk,
  weights: Float64Array,
): Float64Array {
  const count = weights.length;
  return core.run((job) => {
    const model = Model.ofTable(job, { values: returns, assets: Array(count) }, sample);
    const [scenarios, out] = [job.kernels.scenariosOf(model.handle, 0), job.reserve(Float64Array, count)];
    job.kernels.riskOf(scenarios, loadMeasure(job, risk), job.put(Float64Array, weights));
    job.kernels.writeCut(out, scenarios);
    return job.take(out, count);
  }, returns);
}
