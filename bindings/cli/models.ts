/** `optimize` on a model of the eligible assets, in place of their rows: factors, views, or views on factors. */
import { packFactorModel } from "../portfolios/factors.ts";
import { moments } from "../portfolios/moments.ts";
import type { FactorModel } from "../portfolios/types.ts";
import { loadingsOn } from "../problem/terms/limits.ts";
import type { Exposure } from "../problem/terms.ts";
import { type Allocation, allocate } from "../strategies/allocate.ts";
import type { FittedRows } from "../strategies/fitted-rows.ts";
import { withDefaults } from "../strategies/spec.ts";
import { isBuiltIn, STRATEGY_NAMES, takesMoments } from "../strategies/table.ts";
import type { AllocateOptions } from "../strategies/today.ts";
import type { AnySpec, Strategy } from "../strategies/types.ts";
import type { Outlook } from "../views/outlook.ts";
import type { Reading } from "./by-asset.ts";
import { fitFactors } from "./factors.ts";
import { type Flags, flagName } from "./flags.ts";
import { readPosterior } from "./posterior.ts";
import { usageError } from "./terminal.ts";

export interface Decided {
  portfolio: Allocation;
  /** The rows, whose `solve` works on what the portfolio was chosen by. */
  fitted: FittedRows;
  outlook?: Outlook;
  model?: FactorModel;
}

/** The first flag that asks for a model. */
export const modelFlag = (flags: Flags): keyof Flags | undefined =>
  (["marketWeights", "factors"] as const).find((key) => flags[key] !== undefined);

/** Whether `--views` gives the rows probabilities, as it does for a risk of scenarios. */
export const poolsViews = (kind: string | undefined, { views, risk, level }: Flags): boolean =>
  views !== undefined &&
  kind !== undefined &&
  isBuiltIn(kind) &&
  (risk ?? level ?? withDefaults({ kind }).risk) !== undefined;

/** @param kind - Absent for a saved network. */
export function checkModelFlags(kind: string | undefined, flags: Flags): void {
  const isPooled = poolsViews(kind, flags);
  const stray = (["views", "tau", "marketRiskAversion"] as const).find(
    (key) => flags[key] !== undefined && !(isPooled && key === "views"),
  );
  if (stray && flags.marketWeights === undefined)
    throw usageError(
      `${flagName(stray)} needs the market to start from: add --market-weights${stray === "views" ? ", or --risk to weigh the rows" : ""}`,
    );
  const key = modelFlag(flags);
  if (key === undefined || (kind !== undefined && takesMoments(kind))) return;
  const takers = STRATEGY_NAMES.filter(takesMoments).join(", ");
  throw usageError(`${flagName(key)} has no meaning for ${kind ?? "a saved network"}: it is for ${takers}`);
}

/** Views turn a factor model into moments, which know no factor by name. */
export function withLoadings(exposures: readonly Exposure[], model: FactorModel): Exposure[] {
  const { shape } = packFactorModel(model);
  return exposures.map((one) =>
    typeof one.loadings === "string" ? { ...one, loadings: loadingsOn(one.loadings, shape) } : one,
  );
}

export async function decideOnModel(
  sample: FittedRows,
  { strategy, riskFree, periodsPerYear }: AllocateOptions,
  reading: Reading,
): Promise<Decided> {
  const { flags, markets, log } = reading;
  const { window: _, ...spec } = strategy as AnySpec;
  const rows = sample.eligibleRows();
  const model = markets.factors && fitFactors(rows, markets.factors, flags, log);
  const risk = model ?? moments(rows, { estimator: spec.estimator });
  const { posterior, outlook } =
    flags.marketWeights === undefined ? {} : await readPosterior(risk, rows.assets, riskFree, reading);
  const fitted: FittedRows = {
    ...sample,
    solve: (given, optimize) =>
      sample.solve(given, (_, cut) => {
        const exposures = model && cut.exposures ? withLoadings(cut.exposures, model) : cut.exposures;
        return optimize(posterior ?? risk, { ...cut, exposures, estimator: undefined });
      }),
  };
  const [portfolio] = fitted.solve(spec, (input, cut) => [
    allocate(input, { strategy: cut as Strategy, riskFree, periodsPerYear }),
  ]);
  return {
    portfolio: { ...portfolio, warnings: [...sample.warnings, ...portfolio.warnings] },
    fitted,
    outlook,
    model,
  };
}
