/** Built-in strategies and users' functions, in the one protocol. */
import { CrossfolioError, describe, listNames } from "../data/errors.ts";
import { rowName, sliceRows } from "../data/table.ts";
import type { Choice, Decide, Decision, Policy, Run } from "../decisions/protocol.ts";
import { inSpells } from "../decisions/spell.ts";
import { asIfPriced, decideAround } from "../decisions/unpriced.ts";
import { datasetName } from "../transfer/datasets.ts";
import { recordMixes } from "../transfer/history.ts";
import type { Source } from "../transfer/sources.ts";
import { type Engine, stepOf } from "./engine.ts";
import { holdableBy } from "./holdable.ts";
import { SUM_TOLERANCE } from "./naive.ts";
import { sharesAround, stepAround } from "./risk-based.ts";
import { candidatesOf, checkStrategy, optionsOf, withDefaults } from "./table.ts";
import type { AnySpec, Strategy, WeightFunction } from "./types.ts";

const isPolicy = (strategy: Strategy): strategy is Policy =>
  typeof (strategy as Policy)?.follow === "function";

/** The checked spec of a built-in strategy, or `undefined` for any other. */
export const specOf = (strategy: Strategy): AnySpec | undefined =>
  typeof strategy === "function" || isPolicy(strategy) ? undefined : checkStrategy(strategy);

export function checkSourceCount({ kind }: AnySpec, count: number): void {
  if (count === 0)
    throw new CrossfolioError("sources", `${kind} borrows from related markets: give it at least one source`);
  if (kind === "transfer-penalty" && count > 1)
    throw new CrossfolioError("sources", `transfer-penalty takes exactly one source, got ${count}`);
}

/** @param given - A checked spec. */
export function builtInPolicy(given: AnySpec, sources: readonly Source[], engine: Engine): Policy {
  const spec = withDefaults(given);
  const knowsLimits = optionsOf(spec.kind).includes("bounds");
  const candidateNames = (): string[] => [
    ...Array.from({ length: 1 + sources.length }, (_, index) => datasetName(index)),
    ...candidatesOf(spec).map(({ name, kind }) => name ?? kind),
  ];
  return {
    name: spec.name ?? spec.kind,
    follow: (run, ask) =>
      engine.run((solversFor) => {
        const own = knowsLimits ? run : { ...run, target: asIfPriced(run.target) };
        const { decide: choose, warnings } = inSpells(own, spec, (spell) =>
          sharesAround(spec, spell)
            ? stepAround(spec, spell, solversFor)
            : stepOf(spec, spell, sources, solversFor(spell)),
        );
        const holdable = holdableBy(spec, run.target);
        const weigh: Decide = holdable
          ? (decision) => choose({ ...decision, eligible: holdable(decision.window, decision.eligible) })
          : choose;
        const decide = knowsLimits ? weigh : decideAround(run.target, choose, { current: spec.current });
        const history = spec.kind === "transfer" ? recordMixes(run, candidateNames()) : undefined;
        ask(history ? (decision) => history.record(decide(decision)) : decide);
        return { warnings: warnings(), ...history?.summary() };
      }),
  };
}

/** For a policy from elsewhere, such as a network: its weights' sizes keep their total around those that cannot trade. */
export const foreignPolicy = (policy: Policy): Policy => ({
  name: policy.name,
  follow: (run, ask) =>
    policy.follow(run, (decide) =>
      ask(decideAround(run.target, decide, { total: "gross", current: policy.current })),
    ),
});

function askFunction(
  choose: WeightFunction,
  { target }: Run,
  { window, eligible, holdings }: Decision,
): Choice {
  const { table } = target;
  const n = table.assets.length;
  const past = sliceRows(table, window.start, window.end);
  // Copies, as a view's buffer would show the future, and a change to any of these would alter the score.
  const chosen = choose(
    { ...past, values: past.values.slice(), assets: [...past.assets] },
    {
      holdings: holdings?.slice() ?? new Float64Array(n),
      eligible: [...eligible],
      unpriced: [...target.unpriced(window)],
    },
  );
  const refuse = (fault: string): CrossfolioError =>
    new CrossfolioError("weights", `the strategy's weights for ${rowName(table.dates, window.end)} ${fault}`);
  if (chosen?.length !== n) throw refuse(`must be ${n} numbers, got ${describe(chosen)}`);
  const weights = new Float64Array(n);
  let total = 0;
  for (let i = 0; i < n; i++) {
    if (!Number.isFinite(chosen[i])) throw refuse(`have ${describe(chosen[i])} for ${table.assets[i]}`);
    weights[i] = chosen[i];
    total += chosen[i];
  }
  const hasNoChoice = eligible.length === 0 && total === 0;
  if (Math.abs(total - 1) > SUM_TOLERANCE && !hasNoChoice)
    throw refuse(`total ${total}, not 1: to hold cash, give it a column`);
  return { weights };
}

/** A function may hold an asset whose price is stale, such as a column of cash, but none that is not listed. */
export function functionPolicy(choose: WeightFunction): Policy {
  return {
    name: "custom",
    follow(run, ask) {
      const { table, covers } = run.target;
      const absent = new Set<string>();
      const decide: Decide = (decision) => {
        const { weights } = askFunction(choose, run, decision);
        for (let i = 0; i < weights.length && decision.eligible.length < weights.length; i++) {
          if (weights[i] === 0 || covers(i, decision.window)) continue;
          absent.add(table.assets[i]);
          weights[i] = 0;
        }
        return { weights };
      };
      ask(decideAround(run.target, decide));
      const message = `the strategy chose ${listNames([...absent])} when not eligible, so that weight stayed in cash`;
      return { warnings: absent.size > 0 ? [{ code: "ineligible", message }] : [] };
    },
  };
}
