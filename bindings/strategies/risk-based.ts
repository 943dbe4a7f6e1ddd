/** Risk parity and HRP around frozen weights, which they cannot take as bounds. */
import { widen } from "../decisions/market.ts";
import { excerptFor, type Spell, type SpellStep } from "../decisions/spell.ts";
import { checkEstimator } from "../portfolios/estimators.ts";
import { plainProblem } from "../problem/problem.ts";
import type { Rule } from "../wasm/solver.ts";
import { placer, type Solvers, universeOf } from "./engine.ts";
import { definitionOf, type Spec } from "./table.ts";

/** Only the rule itself knows the means that `minMean` needs, and then projects on the frozen weights as on any bound. */
export const sharesAround = ({ kind }: Spec, { frozen, problem }: Spell): boolean =>
  frozen.size > 0 && (kind === "risk-parity" || kind === "hrp") && problem.minMean === -Infinity;

/** Fits the assets that are held or can be bought, free of limits. The others then keep their proportions. */
export function stepAround(spec: Spec, spell: Spell, solversFor: (spell: Spell) => Solvers): SpellStep {
  const { run, frozen } = spell;
  const places = [...spell.columns.keys()].filter((i) => frozen.get(i) !== 0);
  const columns = places.map((i) => spell.columns[i]);
  const log = spell.logOf("");
  return (window, holdings) => {
    const target = excerptFor(run.target.table, window, columns);
    const free = { ...spell, columns, target, problem: plainProblem(columns.length, target.assets) };
    const rule = definitionOf(spec.kind).rule?.(spec, universeOf(free)) as Rule;
    const step = solversFor(free).fitter(rule, checkEstimator(spec.estimator))(target, [window], "");
    const fit = step(window, spell.rateOver(window));
    log.check(fit, window, target);
    const weights = widen(fit.weights, places, new Float64Array(spell.columns.length));
    const status = placer(spell, solversFor(spell))(weights, holdings);
    return { weights: log.accept({ weights, status }, window, spell.target).weights };
  };
}
