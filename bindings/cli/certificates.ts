/** Solves a mandate on the WebAssembly core, and has the reference check the answer's certificate. */

import { CrossfolioError } from "../data/errors.ts";
import { rowCount } from "../data/table.ts";
import { fitOnce } from "../portfolios/fit.ts";
import { checkSetting } from "../portfolios/inputs.ts";
import { termsOf } from "../problem/terms.ts";
import { FEASIBLE } from "../reference/certificate.ts";
import { type Objective, OPTIMAL } from "../reference/figures.ts";
import { VERIFIED_KINDS, verify } from "../reference/verify.ts";
import type { Universe } from "../risks/budgets.ts";
import { fittedRows, weighingOf } from "../strategies/fitted-rows.ts";
import { withDefaults } from "../strategies/spec.ts";
import { definitionOf, isBuiltIn } from "../strategies/table.ts";
import type { AnySpec, Strategy } from "../strategies/types.ts";
import type { Rule } from "../wasm/solver.ts";
import type { Reading } from "./by-asset.ts";
import type { Comparison } from "./comparison.ts";
import type { Flags } from "./flags.ts";
import { riskFreeOf } from "./markets.ts";
import { readAccount, withCapital, withHoldings } from "./orders.ts";
import { chooseKinds, type Kind, readSpecs } from "./strategies.ts";
import { usageError } from "./terminal.ts";

/** With these warnings an answer does not claim to have a certificate. */
const UNCLAIMED = ["no-positive-mean", "below-frontier", "above-frontier"];

function objectiveOf(spec: AnySpec, universe?: Universe): (Rule & Objective) | undefined {
  const rule = definitionOf(spec.kind).rule?.(withDefaults(spec), universe);
  return VERIFIED_KINDS.some((kind) => kind === rule?.kind) ? (rule as Rule & Objective) : undefined;
}

export function chooseOptimizers(flags: Flags): readonly Kind[] {
  const kinds = chooseKinds(flags, ["max-sharpe"]);
  const other = kinds.find((kind) => !isBuiltIn(kind) || !objectiveOf({ kind }));
  if (other)
    throw usageError(`${other} has no certificate to check: choose from ${VERIFIED_KINDS.join(", ")}`);
  if (flags.cash !== undefined && flags.holdings === undefined)
    throw usageError("--cash has no meaning here without --holdings");
  return kinds;
}

function certify(spec: AnySpec, { flags, markets }: Reading): Comparison[] {
  const common = { riskFree: riskFreeOf(flags, markets), periodsPerYear: markets.periodsPerYear };
  const checks: Comparison[] = [];
  const fitted = fittedRows(markets.target, { strategy: spec as Strategy, ...common });
  const given = { ...termsOf(spec), ...weighingOf(spec, rowCount(fitted.rows)), ...common };
  fitted.solve(given, (rows, options) => {
    const { assets } = markets.target;
    const universe = { count: assets.length, assets, columns: Array.from(fitted.eligible) };
    const { budgets, ...objective } = objectiveOf(spec, universe) as Rule &
      Objective & { budgets?: Float64Array };
    const answer = fitOnce(rows, checkSetting("check", rows, options), { ...objective, budgets } as Rule);
    const { infeasibility, gap } = verify(answer, rows, {
      ...options,
      ...objective,
      risk: spec.risk,
      riskBudgets: budgets,
    } as Objective);
    const isClaimed = answer.warnings.every(({ code }) => !UNCLAIMED.includes(code));
    const row = (quantity: string, found: number, tolerance: number): Comparison => ({
      quantity: `${spec.kind}, certificate: ${quantity}`,
      gap: found,
      tolerance,
      verdict: found <= tolerance ? "proved" : isClaimed ? "differ" : "not proved",
    });
    const optimality = answer.optimalityGap === undefined ? "optimality" : "optimality on the chosen assets";
    checks.push(row("limits", infeasibility, FEASIBLE), row(optimality, gap, OPTIMAL));
    return [];
  });
  return checks;
}

export async function checkCertificates(kinds: readonly Kind[], reading: Reading): Promise<Comparison[]> {
  const { flags, markets, log } = reading;
  const account = await readAccount(reading);
  const specs = (await readSpecs(kinds, { flags: withCapital(flags, account), markets, log })) as AnySpec[];
  return specs.flatMap((spec) => {
    try {
      return certify(withDefaults(withHoldings(spec, account)), reading);
    } catch (error) {
      // No answer, no certificate. The comparison says whether the reference finds none either.
      if (!(error instanceof CrossfolioError && error.code === "unbounded")) throw error;
      return { quantity: `${spec.kind}, certificate: unbounded`, verdict: "not proved" } as const;
    }
  });
}
