/** Training: which months give gradients, which end it, and the loop over epochs. */
import { CrossfolioError } from "../data/errors.ts";
import { checkNetwork, type NetworkSpec } from "../data/networks.ts";
import { deriveSeed, Random } from "../data/random.ts";
import type { Span, Table } from "../data/table.ts";
import { type LayerShape, LiveNetwork, layersOf, networkModule } from "../wasm/network.ts";

/** Months as rows of the returns. Each has a full window before it. */
export interface Split {
  /** The usable months of each training block, oldest first. */
  training: readonly (readonly Span[])[];
  /** Read only when `stopOn` is `test`. */
  test: readonly Span[];
  /** Combined with the network's own seed. */
  seed: number;
}

export interface Training {
  /** Whether a loss or a parameter stopped being finite, as it does on a day that loses everything. */
  diverged: boolean;
  /** The epochs behind the parameters that were kept. */
  epochs: number;
}

/** One month in this many is held out, rounded up. */
const HOLD_OUT_ONE_IN = 10;

/** A month of one day has no variance, and so no loss. */
const hasLoss = ({ start, end }: Span): boolean => end - start >= 2;

function divideMonths(spec: Required<NetworkSpec>, split: Split): { fitting: Span[]; stopping: Span[] } {
  const fitting: Span[] = [];
  const stopping = spec.stopOn === "test" ? split.test.filter(hasLoss) : [];
  for (const block of split.training) {
    const months = block.filter(hasLoss);
    const heldOut = spec.stopOn === "validation" ? Math.ceil(months.length / HOLD_OUT_ONE_IN) : 0;
    for (const [index, month] of months.entries()) {
      (index < months.length - heldOut ? fitting : stopping).push(month);
    }
  }
  if (fitting.length === 0 || (stopping.length === 0 && spec.stopOn !== "never")) {
    const needs = `a month to fit on and one to stop on, after a window of ${spec.window} rows`;
    throw new CrossfolioError("too-short", `${spec.name} needs ${needs}: pass more rows or a shorter window`);
  }
  return { fitting, stopping };
}

/** Fills a list with first parameters, uniform as in PyTorch. A long-only network then starts near 1/N. */
export function drawParameters(
  parameters: Float32Array,
  layers: readonly LayerShape[],
  random: Random,
): void {
  let at = 0;
  for (const { inputs, outputs, fanIn } of layers) {
    const bound = 1 / Math.sqrt(fanIn);
    const end = at + (1 + inputs) * outputs;
    for (; at < end; at++) parameters[at] = bound * (2 * random.uniform() - 1);
  }
}

/** Trains a new network. Unless it diverges, the parameters to keep end up both in use and stored. */
export function train(network: LiveNetwork, split: Split): Training {
  const { spec } = network;
  const months = divideMonths(spec, split);
  const fitting = network.samples(months.fitting);
  const stopping = network.samples(months.stopping);
  const random = new Random(deriveSeed(spec.seed, split.seed));
  drawParameters(network.stored(), layersOf(spec, network.assets), random);
  network.restore();

  let epochs = 0;
  for (let lastLoss = Infinity; epochs < spec.epochs; epochs++) {
    network.shuffle(fitting, random);
    const fittingLoss = network.trainEpoch(fitting);
    const loss = spec.stopOn === "never" ? 0 : network.meanLoss(stopping);
    if (!Number.isFinite(fittingLoss + loss)) return { diverged: true, epochs };
    if (loss > lastLoss) break;
    lastLoss = loss;
    network.store();
  }
  network.restore();
  return { diverged: !isAllFinite(network.stored()), epochs };
}

function isAllFinite(values: Float32Array | Float64Array): boolean {
  for (let at = 0; at < values.length; at++) if (!Number.isFinite(values[at])) return false;
  return true;
}

/**
 * Trains on one split of a study, and decides for `months`, in one WebAssembly job.
 * @returns `weights`, months x assets, each from the window that ends before its month. They mean
 * nothing if the run diverged.
 */
export function fitOnMonths(
  spec: NetworkSpec,
  returns: Table,
  split: Split,
  months: readonly Span[],
): Training & { weights: Float64Array } {
  return networkModule.run((job) => {
    const network = new LiveNetwork(job, checkNetwork(spec), returns);
    const { diverged, epochs } = train(network, split);
    const weights = network.predict(months.map(({ start }) => start));
    return { weights, diverged: diverged || !isAllFinite(weights), epochs };
  });
}
