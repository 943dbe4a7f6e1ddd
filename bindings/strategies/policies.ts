/** Built-in strategies, functions and networks, each in the one protocol. */

import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { isTable } from "../data/table.ts";
import { Timeline } from "../decisions/dated.ts";
import type { Decide, Policy } from "../decisions/protocol.ts";
import { decideAround } from "../decisions/unpriced.ts";
import { lacks } from "../problem/definition.ts";
import { datasetName } from "../transfer/datasets.ts";
import { recordMixes } from "../transfer/history.ts";
import type { Source } from "../transfer/sources.ts";
import { Decider } from "./decider.ts";
import type { Engine } from "./engine.ts";
import { functionPolicy } from "./functions.ts";
import { candidatesOf, checkStrategy, withDefaults } from "./spec.ts";
import { weighsMeans } from "./table.ts";
import type { AnySpec, Strategy } from "./types.ts";

const isPolicy = (strategy: Strategy): strategy is Policy =>
  typeof (strategy as Policy)?.follow === "function";

/** The checked spec of a built-in strategy, or `undefined` for any other. */
export const specOf = (strategy: Strategy): AnySpec | undefined =>
  typeof strategy === "function" || isPolicy(strategy) ? undefined : checkStrategy(strategy as AnySpec);

export const termsOfPolicy = (strategy: Strategy): Policy["terms"] =>
  isPolicy(strategy) ? strategy.terms : undefined;

export function checkSourceCount({ kind }: AnySpec, count: number): void {
  if (count === 0)
    throw new CrossfolioError("sources", `${kind} borrows from related markets: give it at least one source`);
  if (kind === "transfer-penalty" && count > 1)
    throw new CrossfolioError("sources", `transfer-penalty takes exactly one source, got ${count}`);
}

/** @param given - A checked spec. */
export function builtInPolicy(given: AnySpec, sources: readonly Source[], engine: Engine): Policy {
  const spec = withDefaults(given);
  const candidateNames = (): string[] => [
    ...Array.from({ length: 1 + sources.length }, (_, index) => datasetName(index)),
    ...candidatesOf(spec).map(({ name, kind }) => name ?? kind),
  ];
  return {
    name: spec.name ?? spec.kind,
    follow: (run, ask) =>
      engine.run((solversFor) => {
        if (run.interval !== undefined && spec.meanEstimator && !weighsMeans(spec))
          throw lacks(
            "meanEstimator",
            phrase`${control("minMean")}, since ${spec.kind} does not weigh the mean`,
          );
        const decider = new Decider({ run, sources, engine, solversFor });
        const timeline = new Timeline(run.target.table);
        const hasDatedForecasts = isTable(spec.expectedReturns);
        const decide: Decide = (decision) => {
          const known = timeline.at(spec, decision.window.end);
          timeline.checkKnown(decision.window.end, () => decision.eligible);
          return decider.decide(known, decision, hasDatedForecasts);
        };
        const history = spec.kind === "transfer" ? recordMixes(run, candidateNames()) : undefined;
        ask(history ? (decision) => history.record(decide(decision)) : decide);
        return { warnings: decider.warnings(), groups: spec.groups, ...history?.summary() };
      }),
  };
}

/** For a policy that takes no terms, such as a network: its weights' sizes keep their total around those that cannot trade. */
const foreignPolicy = (policy: Policy): Policy => ({
  name: policy.name,
  follow: (run, ask) =>
    policy.follow(run, (decide) =>
      ask(decideAround(run.target, decide, { total: "gross", current: policy.current })),
    ),
});

/** @param spec - As from `specOf`. */
export function policyOf(
  strategy: Strategy,
  spec: AnySpec | undefined,
  sources: readonly Source[],
  engine: Engine,
): Policy {
  if (spec) return builtInPolicy(spec, sources, engine);
  if (typeof strategy === "function") return functionPolicy(strategy, engine);
  return termsOfPolicy(strategy) ? (strategy as Policy) : foreignPolicy(strategy as Policy);
}
