/** `crossfolio check`: the WebAssembly core against the plain reference, on the user's own data. */
import * as product from "../../index.ts";
import * as reference from "../../reference/index.ts";
import { checkCertificates, chooseOptimizers } from "../certificates.ts";
import { compareImplementations } from "../comparison.ts";
import type { Flags } from "../flags.ts";
import { readMarkets, riskFreeOf } from "../markets.ts";
import { printerFor } from "../output.ts";
import { checkFlags } from "../strategies.ts";
import { Log } from "../terminal.ts";

/** Rows x assets², at which a covariance takes the reference seconds. */
const LONG_WORK = 4e9;
const NOT_UNIQUE =
  "Where the weights are not unique, as with twin assets, agreement means an equal objective (in the backtest, equal returns). With twins in a source, all of transfer may differ.";
const NOT_PROVED =
  "An answer that is not proved says so itself, as where nothing beats the risk-free rate, a target is out of reach or a search ran out of nodes.";

export async function run(flags: Flags, files: string[]): Promise<void> {
  const print = printerFor(flags);
  const log = new Log();
  const { source, pairs, block, folds, objective, periods, window, ...ofOptimizers } = flags;
  // The effort is for the search for few holdings where there is one, and else for transfer's.
  const maxNodes =
    source && (flags.maxAssets ?? flags.minPosition) === undefined
      ? (flags.maxNodes as number | undefined)
      : undefined;
  if (maxNodes !== undefined) ofOptimizers.maxNodes = undefined;
  checkFlags([source ? "transfer" : "max-sharpe"], { source, pairs, block, folds, objective }, log);
  const kinds = chooseOptimizers(ofOptimizers);
  checkFlags(kinds, ofOptimizers, log);
  const markets = await readMarkets(files, flags, log);
  const { target, sources } = markets;
  if (target.values.length * target.assets.length > LONG_WORK) {
    log.note("The reference is slow on this much data: --from gives a quicker check");
  }
  const certificates = await checkCertificates(kinds, { flags: { ...flags, ...ofOptimizers }, markets, log });
  const comparisons = compareImplementations([product, reference], {
    target,
    // They are paired by now, and under their own names could be paired otherwise.
    sources: sources.map((own) => ({ ...own, assets: target.assets })),
    riskFree: riskFreeOf(flags, markets),
    scheme: { block, folds, objective, maxNodes },
    periods,
    window,
  });
  const checks = [...comparisons, ...certificates];
  const agree = checks.every(({ verdict }) => verdict !== "differ");

  await print({
    json: () => ({ agree, checks, warnings: log.warnings }),
    csv: () => [
      ["quantity", "gap", "tolerance", "verdict"],
      ...checks.map(({ quantity, gap, tolerance, verdict }) => [quantity, gap, tolerance, verdict]),
    ],
    table: () => [
      [
        ["Quantity", "Largest gap", "Tolerance", "Verdict"],
        ...checks.map(({ quantity, gap, tolerance, verdict }) => [
          quantity,
          gap?.toExponential(1) ?? "",
          tolerance?.toExponential(0) ?? "",
          verdict,
        ]),
      ],
      ...(checks.some(({ verdict }) => verdict === "not unique") ? [NOT_UNIQUE] : []),
      ...(checks.some(({ verdict }) => verdict === "not proved") ? [NOT_PROVED] : []),
      `The WebAssembly core and the reference ${agree ? "agree" : "differ"}.`,
    ],
  });
  if (!agree) process.exitCode = 1;
}
