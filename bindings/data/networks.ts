/** The networks of Maggiolo and Szehr (2023), Table 1, as plain data. Nothing here loads WebAssembly. */
import { checkChoice, checkInteger, checkNonNegative, checkOptions } from "./checks.ts";
import { CrossfolioError, describe } from "./errors.ts";

const LOSSES = ["ceq", "sharpe"] as const;
const STOPPING_SETS = ["validation", "test", "never"] as const;

/** A named configuration, with any changes to it. */
export interface NetworkSpec {
  /** A key of `NETWORKS`, such as `lstm-nn-sc-iv`. */
  kind: NetworkName;
  /** What results call it. Default: its kind. */
  name?: string;
  /** Units in each inner layer, at most 512. Default 64. */
  width?: number;
  /** Days of returns that the network sees, at most 1,000. Default 50. */
  window?: number;
  /** The most passes over the training months. Default: the configuration's. */
  epochs?: number;
  /** λ, the weight of Σᵢ(wᵢ - 1/N)² in the loss. Default: the configuration's. */
  penalty?: number;
  /** With m and s of a month's daily log returns: s²/2 - m, or -m/s. Default: the configuration's. */
  loss?: (typeof LOSSES)[number];
  /**
   * The months whose loss ends training at its first rise. `validation` holds out the last tenth of the
   * training months. `test`, for studies only, is the paper's way and leaks. Default: the configuration's.
   */
  stopOn?: (typeof STOPPING_SETS)[number];
  /** Fixes the first parameters and the order of the samples. Default 1. */
  seed?: number;
}

/** One row of the paper's table. */
export interface Configuration extends Required<Pick<NetworkSpec, "loss" | "penalty" | "epochs" | "stopOn">> {
  encoder: "feed-forward" | "lstm";
  /** Long-only weights sum to 1. Otherwise their absolute values do. */
  longOnly: boolean;
}

const FF = {
  encoder: "feed-forward",
  longOnly: false,
  loss: "ceq",
  epochs: 25,
  stopOn: "validation",
} as const;
const FF_SC = { ...FF, longOnly: true } as const;
const LSTM = { ...FF, encoder: "lstm" } as const;
const LSTM_SC = { ...LSTM, longOnly: true } as const;

const CONFIGURATIONS = {
  "ff-nn-i": { ...FF, penalty: 0 },
  "ff-nn-ii": { ...FF, penalty: 0.001 },
  "ff-nn-iii": { ...FF, penalty: 0.01 },
  "ff-nn-iv": { ...FF, penalty: 0.1 },
  "ff-nn-v": { ...FF, penalty: 0.5 },
  "ff-nn-sc-i": { ...FF_SC, penalty: 0 },
  "ff-nn-sc-ii": { ...FF_SC, penalty: 0.001 },
  "ff-nn-sc-iii": { ...FF_SC, penalty: 0.01 },
  "ff-nn-sc-iv": { ...FF_SC, penalty: 0.1 },
  "ff-nn-sc-v": { ...FF_SC, penalty: 0.5 },
  "lstm-nn-i": { ...LSTM, penalty: 0 },
  "lstm-nn-ii": { ...LSTM, penalty: 0.001 },
  "lstm-nn-iii": { ...LSTM, penalty: 0.01 },
  "lstm-nn-iv": { ...LSTM, penalty: 0.1 },
  "lstm-nn-v": { ...LSTM, penalty: 0.5 },
  "lstm-nn-sc-i": { ...LSTM_SC, penalty: 0, epochs: 100, stopOn: "never" },
  "lstm-nn-sc-ii": { ...LSTM_SC, penalty: 0 },
  "lstm-nn-sc-iii": { ...LSTM_SC, penalty: 0.0001 },
  "lstm-nn-sc-iv": { ...LSTM_SC, penalty: 0.001 },
  "lstm-nn-sc-v": { ...LSTM_SC, penalty: 0.01 },
  "lstm-nn-sc-vi": { ...LSTM_SC, penalty: 0.1 },
  "lstm-nn-sc-vii": { ...LSTM_SC, penalty: 0.5 },
  "lstm-nn-sc-viii": { ...LSTM_SC, loss: "sharpe", penalty: 0 },
  "lstm-nn-sc-ix": { ...LSTM_SC, loss: "sharpe", penalty: 0.0001 },
  "lstm-nn-sc-x": { ...LSTM_SC, loss: "sharpe", penalty: 0.001 },
  "lstm-nn-sc-xi": { ...LSTM_SC, loss: "sharpe", penalty: 0.01 },
  "lstm-nn-sc-xii": { ...LSTM_SC, loss: "sharpe", penalty: 0.1 },
} as const;

export type NetworkName = keyof typeof CONFIGURATIONS;

/** The 27 configurations, by the paper's names in lower case. `sc` (short-sale constrained) is long-only. */
export const NETWORKS: Readonly<Record<NetworkName, Readonly<Configuration>>> = CONFIGURATIONS;

export const NETWORK_NAMES = Object.keys(NETWORKS) as readonly NetworkName[];

/** All the names, for a message. */
export const NETWORK_RANGE = "ff-nn-i to -v, ff-nn-sc-i to -v, lstm-nn-i to -v, or lstm-nn-sc-i to -xii";

export const isNetwork = (kind: string): kind is NetworkName => Object.hasOwn(NETWORKS, kind);

export const NETWORK_OPTIONS = [
  "kind",
  "name",
  "width",
  "window",
  "epochs",
  "penalty",
  "loss",
  "stopOn",
  "seed",
];
/** At both limits, the states that an LSTM keeps for its backward pass take 1 GB. */
const MAX_WIDTH = 512;
const MAX_WINDOW = 1000;
const MAX_EPOCHS = 100_000;

/** Validates a network and fills in its defaults. The result is a valid spec itself. */
export function checkNetwork(network: NetworkName | NetworkSpec): Required<NetworkSpec> {
  const spec = typeof network === "string" ? { kind: network } : network;
  checkOptions("a network", spec, NETWORK_OPTIONS);
  const { kind } = spec;
  if (!isNetwork(kind)) {
    throw new CrossfolioError(
      "option",
      `there is no network of kind ${describe(kind)}: choose ${NETWORK_RANGE}`,
    );
  }
  const defaults = NETWORKS[kind];
  return {
    kind,
    name: String(spec.name ?? kind),
    width: checkInteger("width", spec.width ?? 64, 1, MAX_WIDTH),
    window: checkInteger("window", spec.window ?? 50, 1, MAX_WINDOW),
    epochs: checkInteger("epochs", spec.epochs ?? defaults.epochs, 1, MAX_EPOCHS),
    penalty: checkNonNegative("penalty", spec.penalty ?? defaults.penalty),
    loss: checkChoice("loss", spec.loss ?? defaults.loss, LOSSES),
    stopOn: checkChoice("stopOn", spec.stopOn ?? defaults.stopOn, STOPPING_SETS),
    seed: checkInteger("seed", spec.seed ?? 1, 0, 2 ** 32 - 1),
  };
}
