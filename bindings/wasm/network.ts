/** A network inside WebAssembly, for the length of one job. */
import { CrossfolioError } from "../data/errors.ts";
import { NETWORKS, type NetworkSpec } from "../data/networks.ts";
import type { Random } from "../data/random.ts";
import { rowCount, type Span, type Table } from "../data/table.ts";
import { type Doubles, type Floats, type Handle, type Ints, type Job, KernelModule } from "./boundary.ts";
import packed from "./generated/network.ts";

type NetworkHandle = Handle<"network">;

/** The exports of `assembly/network/index.ts`. */
interface Kernels {
  createNetwork(isLstm: boolean, assets: number, window: number, width: number, batch: number): NetworkHandle;
  setObjective(network: NetworkHandle, longOnly: boolean, isSharpe: boolean, penalty: number): void;
  setReturns(network: NetworkHandle, returns: Doubles, rows: number): void;
  setParameters(network: NetworkHandle, from: Floats): void;
  getParameters(network: NetworkHandle, to: Floats): void;
  getGradient(network: NetworkHandle, to: Floats): void;
  trainEpoch(network: NetworkHandle, months: Ints, count: number): number;
  meanLoss(network: NetworkHandle, months: Ints, count: number): number;
  predict(network: NetworkHandle, months: Ints, count: number, weights: Doubles): void;
}

/** In a list of parameters, a layer is a row of biases and then a row for each input. */
export interface LayerShape {
  inputs: number;
  outputs: number;
  /** Its first parameters are drawn from ±1/√fanIn. */
  fanIn: number;
}

const BATCH = 64;
/** On window x assets x width. A feed-forward network holds that many parameters six times over. */
const MAX_INPUT_WEIGHTS = 16_000_000;

export const networkModule = new KernelModule<Kernels>(packed);

const isLstm = (spec: NetworkSpec): boolean => NETWORKS[spec.kind].encoder === "lstm";

/** An LSTM's inputs are a day's returns and then its last state; its gates are input, forget, cell, output. */
export function layersOf(spec: Required<NetworkSpec>, assets: number): LayerShape[] {
  const { width, window } = spec;
  const dense = (inputs: number, outputs: number): LayerShape => ({ inputs, outputs, fanIn: inputs });
  const cell = { inputs: assets + width, outputs: 4 * width, fanIn: width };
  return [isLstm(spec) ? cell : dense(window * assets, width), dense(width, width), dense(width, assets)];
}

export const parameterCount = (spec: Required<NetworkSpec>, assets: number): number =>
  layersOf(spec, assets).reduce((count, { inputs, outputs }) => count + (1 + inputs) * outputs, 0);

/** Months as the kernels take them: pairs of rows. Each needs a full window before its start. */
interface Samples {
  address: Ints;
  count: number;
}

export class LiveNetwork {
  readonly spec: Required<NetworkSpec>;
  readonly assets: number;
  readonly #job: Job<Kernels>;
  readonly #network: NetworkHandle;
  /** A list of parameters, through which they enter and leave the kernels' padded matrices. */
  readonly #stored: Floats;

  /** @param mostSamples - No call will pass more months than this; fewer than a batch save memory. */
  constructor(job: Job<Kernels>, spec: Required<NetworkSpec>, returns: Table, mostSamples = BATCH) {
    const { kernels } = job;
    const { window, width } = spec;
    const assets = returns.assets.length;
    if (window * assets * Math.max(width, BATCH) > MAX_INPUT_WEIGHTS) {
      const size = `window ${window} x ${assets} assets x width ${width} (counted as at least ${BATCH})`;
      throw new CrossfolioError("too-large", `${size} exceeds ${MAX_INPUT_WEIGHTS}: make one smaller`);
    }
    this.spec = spec;
    this.assets = assets;
    this.#job = job;
    this.#network = kernels.createNetwork(isLstm(spec), assets, window, width, Math.min(mostSamples, BATCH));
    this.#stored = job.reserve(Float32Array, parameterCount(spec, assets));
    kernels.setObjective(this.#network, NETWORKS[spec.kind].longOnly, spec.loss === "sharpe", spec.penalty);
    kernels.setReturns(this.#network, job.put(Float64Array, returns.values), rowCount(returns));
  }

  /** The stored parameters: a view, valid until the next call. */
  stored(): Float32Array {
    return this.#job.view(Float32Array, this.#stored, parameterCount(this.spec, this.assets));
  }

  /** Stores the parameters in use. */
  store(): void {
    this.#job.kernels.getParameters(this.#network, this.#stored);
  }

  /** Puts the stored parameters to use. */
  restore(): void {
    this.#job.kernels.setParameters(this.#network, this.#stored);
  }

  /** The gradient of the last batch trained on, laid out like the parameters. */
  gradient(): Float32Array {
    const count = parameterCount(this.spec, this.assets);
    const address = this.#job.reserve(Float32Array, count);
    this.#job.kernels.getGradient(this.#network, address);
    return this.#job.view(Float32Array, address, count).slice();
  }

  samples(months: readonly Span[]): Samples {
    const rows = new Int32Array(2 * months.length);
    months.forEach(({ start, end }, index) => {
      // The kernels would read other memory in silence.
      if (start < this.spec.window) throw new RangeError(`row ${start} has no full window before it`);
      rows[2 * index] = start;
      rows[2 * index + 1] = end;
    });
    return { address: this.#job.put(Int32Array, rows), count: months.length };
  }

  /** Fisher-Yates, in place. */
  shuffle({ address, count }: Samples, random: Random): void {
    const rows = this.#job.view(Int32Array, address, 2 * count);
    for (let last = count - 1; last > 0; last--) {
      const other = random.below(last + 1);
      for (let side = 0; side < 2; side++) {
        const moved = rows[2 * last + side];
        rows[2 * last + side] = rows[2 * other + side];
        rows[2 * other + side] = moved;
      }
    }
  }

  /** Takes an Adam step for each batch, in the order given. Returns the mean loss met on the way. */
  trainEpoch({ address, count }: Samples): number {
    return this.#job.kernels.trainEpoch(this.#network, address, count);
  }

  meanLoss({ address, count }: Samples): number {
    return this.#job.kernels.meanLoss(this.#network, address, count);
  }

  /** Rows x assets: the weights from the window that ends before each of these rows. */
  predict(rows: readonly number[]): Float64Array {
    const { address, count } = this.samples(rows.map((row) => ({ start: row, end: row })));
    const weights = this.#job.reserve(Float64Array, count * this.assets);
    this.#job.kernels.predict(this.#network, address, count, weights);
    return this.#job.take(weights, count * this.assets);
  }
}
