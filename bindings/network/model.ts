import { CrossfolioError, listNames } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import type { NetworkName, NetworkSpec } from "../data/networks.ts";
import {
  assetName,
  columnsByName,
  type Returns,
  rowCount,
  selectColumns,
  sliceRows,
  toTable,
} from "../data/table.ts";
import { LiveNetwork, networkModule } from "../wasm/network.ts";
import { type NetworkState, readNetwork, writeNetwork } from "./file.ts";
import { checkDailyReturns, checkStandaloneNetwork, trainOnHistory } from "./history.ts";

/** What a network would hold next. */
export interface Allocation {
  /** In the order of `assets`. Long-only, they sum to 1. Long-short, their absolute values do. */
  weights: Float64Array;
  /** Those of the returns passed, in their order. */
  assets: readonly string[];
}

/**
 * A trained network, from `trainNetwork` or `Network.load`. It is plain memory: there is nothing to free.
 * @example
 * const returns = Array.from({ length: 300 }, (_, t) => [Math.sin(t) / 100, Math.cos(2 * t) / 100]);
 * Network.load(trainNetwork(returns, { kind: "ff-nn-sc-iv", width: 16 }).save()).spec.width; // 16
 */
export class Network {
  /** How it was trained, with all defaults filled in. */
  readonly spec: Readonly<Required<NetworkSpec>>;
  readonly assets: readonly string[];
  /** The epochs behind its parameters: fewer than `spec.epochs` if training stopped early. */
  readonly epochs: number;
  readonly #parameters: Float32Array;

  /** @internal */
  constructor({ spec, assets, epochs, parameters }: NetworkState) {
    this.spec = Object.freeze(spec);
    this.assets = Object.freeze([...assets]);
    this.epochs = epochs;
    this.#parameters = parameters;
  }

  /**
   * Reads what `save` wrote, in this release or an earlier one.
   * @param saved - The file's content, as text or bytes.
   * @throws CrossfolioError `network-file` if it is damaged, `network-version` if a later release wrote it.
   */
  static load(saved: string | Uint8Array | ArrayBuffer): Network {
    return new Network(readNetwork(saved));
  }

  /** JSON text with a format version and a checksum. Loaded again, the network gives the same bits. */
  save(): string {
    const { spec, assets, epochs } = this;
    return writeNetwork({ spec, assets, epochs, parameters: this.#parameters });
  }

  /**
   * The weights for the days after `recent`, from its last `spec.window` rows.
   * @param recent - Daily simple returns of the assets trained on. They are matched by name, in any order,
   * or by position if either side has no names.
   */
  allocate(recent: Returns): Allocation {
    const { window } = this.spec;
    const table = toTable(recent, "recent", window);
    const columns = matchColumns(this.assets, table.assets);
    const rows = rowCount(table);
    const input = selectColumns(sliceRows(table, rows - window, rows), columns);
    checkDailyReturns(input);
    const decided = networkModule.run((job) => {
      const network = new LiveNetwork(job, this.spec, input, 1);
      network.stored().set(this.#parameters);
      network.restore();
      return network.predict([window]);
    });
    const weights = new Float64Array(columns.length);
    for (const [asset, column] of columns.entries()) weights[column] = decided[asset];
    return withJson({ weights, assets: table.assets });
  }
}

const isUnnamed = (assets: readonly string[]): boolean =>
  assets.every((asset, column) => asset === assetName(undefined, column));

/** For each asset trained on, its column among those given. */
function matchColumns(trained: readonly string[], given: readonly string[]): number[] {
  const byPosition = isUnnamed(trained) || isUnnamed(given);
  if (byPosition && given.length === trained.length) return [...trained.keys()];
  const columns = columnsByName(given, "recent");
  const known = new Set(trained);
  const missing = trained.filter((asset) => !columns.has(asset));
  const extra = given.filter((asset) => !known.has(asset));
  if (missing.length + extra.length === 0) return trained.map((asset) => columns.get(asset) as number);
  const byName = missing.length > 0 ? `lacks ${listNames(missing)}` : `also has ${listNames(extra)}`;
  const fault = byPosition ? `has ${given.length} assets` : byName;
  const fix = `pass just the ${trained.length} assets that the network was trained on, or train again`;
  throw new CrossfolioError("asset-mismatch", `recent ${fault}: ${fix}`);
}

/**
 * Trains a network to choose a month's weights from the `window` days before it (Maggiolo and Szehr, 2023).
 * Each calendar month (undated: each 21 rows) is one sample, whose loss is s²/2 - m or -m/s, for the mean m
 * and standard deviation s of its daily log returns, plus λ Σᵢ(wᵢ - 1/N)². The same input gives the same
 * bits on any machine.
 * Parameters start uniform within ±1/√inputs, or ±1/√width in the LSTM cell. Adam's decays are 0.9 and 0.999.
 * States and gradients under 1e-16 count as zero, and the LSTM's backward pass ends where the gradient has fallen
 * to 2⁻²⁴ of its peak.
 * @param returns - Daily simple returns, periods x assets: a window and at least two months.
 * @param options - A key of `NETWORKS`, or a spec. Default kind: `lstm-nn-sc-iv`.
 * @throws CrossfolioError `diverged` if the loss stops being finite.
 * @example
 * const returns = Array.from({ length: 300 }, (_, t) => [Math.sin(t) / 100, Math.cos(2 * t) / 100]);
 * trainNetwork(returns, { kind: "ff-nn-sc-iv", width: 16 }).allocate(returns).weights;
 */
export function trainNetwork(returns: Returns, options: NetworkName | Partial<NetworkSpec> = {}): Network {
  const spec = checkStandaloneNetwork(
    typeof options === "object" ? { ...options, kind: options?.kind ?? "lstm-nn-sc-iv" } : options,
  );
  const table = toTable(returns);
  columnsByName(table.assets);
  checkDailyReturns(table);
  return networkModule.run((job) => {
    const network = new LiveNetwork(job, spec, table);
    const { diverged, epochs } = trainOnHistory(network, table);
    if (!diverged)
      return new Network({ spec, assets: table.assets, epochs, parameters: network.stored().slice() });
    const cause = "a short position lost everything in a day, or the loss overflowed";
    const fix = "look for bad prices, or use a long-only network";
    throw new CrossfolioError("diverged", `${spec.name} diverged in epoch ${epochs + 1} (${cause}): ${fix}`);
  });
}
