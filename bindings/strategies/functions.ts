/** The user's own function as a strategy. It returns weights, or a built-in strategy to solve for them. */
import { CrossfolioError, describe, listNames } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { rowName, type Span, type Table } from "../data/table.ts";
import { Timeline } from "../decisions/dated.ts";
import type { Decide, Decision, Policy, Run } from "../decisions/protocol.ts";
import { frozenAt, scaleAround } from "../decisions/unpriced.ts";
import { Decider } from "./decider.ts";
import type { Engine } from "./engine.ts";
import { SUM_TOLERANCE } from "./naive.ts";
import { checkTakesFactors } from "./risk-model.ts";
import { withoutUnforecast } from "./scope.ts";
import { checkStrategy, withDefaults } from "./spec.ts";
import { followsBenchmark, type Spec, takesMoments, usesSources } from "./table.ts";
import type { AnySpec, WeightFunction } from "./types.ts";

/**
 * A copy, as a view's buffer would show the future, and a change to it would alter the score. It is made when first
 * read: a function that looks up a signal by date never does.
 */
function pastOf({ values, assets, dates }: Table, { start, end }: Span): Table {
  let copy: Float64Array | undefined;
  const past: Table = {
    get values() {
      copy ??= values.slice(start * assets.length, end * assets.length);
      return copy;
    },
    set values(own) {
      copy = own;
    },
    assets: assets.slice(),
  };
  if (dates) past.dates = dates.slice(start, end);
  return past;
}

function ask(
  choose: WeightFunction,
  { target }: Run,
  { window, eligible, holdings }: Decision,
): ReturnType<WeightFunction> {
  const { table } = target;
  return choose(pastOf(table, window), {
    date: table.dates?.[window.end - 1],
    holdings: holdings?.slice() ?? new Float64Array(table.assets.length),
    eligible: eligible.slice(),
    unpriced: target.unpriced(window).slice(),
  });
}

const refusal = (
  code: "weights" | "option",
  { dates }: Table,
  { end }: Span,
  fault: string,
): CrossfolioError =>
  new CrossfolioError(
    code,
    `the strategy's ${code === "weights" ? code : "choice"} for ${rowName(dates, end)} ${fault}`,
  );

function checkWeights(chosen: ArrayLike<number>, table: Table, { window, eligible }: Decision): Float64Array {
  const refuse = (fault: string): CrossfolioError => refusal("weights", table, window, fault);
  const n = table.assets.length;
  if (chosen?.length !== n)
    throw refuse(`must be ${n} numbers or { kind, ...options }, got ${describe(chosen)}`);
  const weights = new Float64Array(n);
  let total = 0;
  for (let i = 0; i < n; i++) {
    if (!Number.isFinite(chosen[i])) throw refuse(`have ${describe(chosen[i])} for ${table.assets[i]}`);
    weights[i] = chosen[i];
    total += chosen[i];
  }
  const hasNoChoice = eligible.length === 0 && total === 0;
  if (Math.abs(total - 1) > SUM_TOLERANCE && !hasNoChoice)
    throw refuse(`total ${total}, not 1: to hold cash, return { kind: "fixed", weights, budget }`);
  return weights;
}

function checkSpec(chosen: AnySpec, { target: { table }, benchmark }: Run, { window }: Decision): Spec {
  const spec = withDefaults(checkStrategy(chosen));
  if (usesSources(spec.kind))
    throw refusal(
      "option",
      table,
      window,
      `is ${spec.kind}, which a function cannot return: it has no sources`,
    );
  if (spec.window !== undefined)
    throw refusal(
      "option",
      table,
      window,
      "has a window, but that of a function is the backtest's: leave it out",
    );
  if (spec.benchmark === undefined && benchmark && followsBenchmark(spec)) spec.benchmark = benchmark;
  return spec;
}

/** Weights may hold an asset whose price is stale, such as a column of cash, but none that is not listed. */
export function functionPolicy(choose: WeightFunction, engine: Engine): Policy {
  return {
    name: "custom",
    follow: (run, askAll) =>
      engine.run((solversFor) => {
        const { table, covers, unpriced } = run.target;
        const decider = new Decider({ run, sources: [], engine, solversFor });
        const timeline = new Timeline(table);
        const absent = new Set<string>();
        let spec: Spec | undefined;
        let hasUsedFactors = run.sharesFactors;
        const decide: Decide = (decision) => {
          const { window, eligible, holdings } = decision;
          const chosen = ask(choose, run, decision);
          if (typeof chosen === "object" && chosen !== null && "kind" in chosen) {
            spec = checkSpec(chosen as AnySpec, run, decision);
            if (run.factors && takesMoments(spec.kind) && spec.model === undefined) {
              checkTakesFactors(spec);
              hasUsedFactors = true;
            }
            const known = timeline.at(spec, window.end);
            timeline.checkKnown(
              window.end,
              () => (withoutUnforecast(known, run.target, decision) ?? decision).eligible,
            );
            return decider.decide(known, decision, true);
          }
          const weights = checkWeights(chosen, table, decision);
          for (let i = 0; i < weights.length && eligible.length < weights.length; i++) {
            if (weights[i] === 0 || covers(i, window)) continue;
            absent.add(table.assets[i]);
            weights[i] = 0;
          }
          return { weights: scaleAround(weights, frozenAt(unpriced(window), holdings)) };
        };
        askAll(decide);
        if (run.factors && !hasUsedFactors)
          throw new CrossfolioError(
            "option",
            phrase`the function returned no strategy that takes ${control("factors")}: return one that needs a model, such as min-variance, or leave them out`,
          );
        const warnings = decider.warnings();
        const message = `the strategy chose ${listNames([...absent])} when not eligible, so that weight stayed in cash`;
        if (absent.size > 0) warnings.push({ code: "ineligible", message });
        return { warnings, groups: spec?.groups };
      }),
  };
}
