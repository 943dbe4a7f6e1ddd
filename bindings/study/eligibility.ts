/** What a study makes of listings, delistings and stale prices, before its work starts. */
import { listNames, type Warning } from "../data/errors.ts";
import { type Census, countChanges, Liveness } from "../data/liveness.ts";
import type { Table } from "../data/table.ts";
import { marketOf } from "../decisions/market.ts";
import { datasetName } from "../transfer/datasets.ts";
import { Source } from "../transfer/sources.ts";
import { type Setting, scoredMonths, windowsBefore } from "./compute.ts";
import { needsSources } from "./jobs.ts";
import { eligibilityOf } from "./markets.ts";
import { type Enrolment, livenessOf, tableOf } from "./universe.ts";

/**
 * Marks a study in which some asset has a gap or is ever stale. Any other is spared the monthly rule, which would
 * change nothing, and so keeps the fingerprint under which its folder was stored.
 */
export function withEligibility(setting: Setting, { isOfSurvivors }: Enrolment): Setting {
  const { universe, sources, strategies, sameDaySources } = setting;
  const months = scoredMonths(setting);
  const windowsOf = (chosen: Setting["strategies"]) =>
    [...new Set(chosen.map(({ window }) => window))].flatMap((rows) => windowsBefore(months, rows));
  const windows = windowsOf(strategies);
  const isAssetUneven = (_: string, asset: number): boolean => {
    const liveness = livenessOf(universe, asset);
    return liveness.hasGaps || windows.some((window) => liveness.eligible(window).length === 0);
  };
  const isSourceUneven = (table: Table, index: number): boolean => {
    const liveness = new Liveness(table, datasetName(index + 1));
    if (liveness.hasGaps || isOfSurvivors) return liveness.hasGaps;
    const source = new Source(tableOf(universe, [0]), marketOf(table, liveness), sameDaySources);
    return windowsOf(strategies.filter(needsSources)).some(
      (window) => liveness.eligible(source.rowsFor(window)).length < table.assets.length,
    );
  };
  const isUneven =
    sources.map(isSourceUneven).includes(true) || (!isOfSurvivors && universe.assets.some(isAssetUneven));
  return isUneven ? { ...setting, checksEligibility: true } : setting;
}

/** Of the whole universe, by the window of 1/N. */
export function eligibilityChanges(setting: Setting, { leftOut }: Enrolment): Census {
  const { universe, strategies, checksEligibility } = setting;
  if (!checksEligibility) return { joined: 0, left: 0, neverHeld: leftOut.length };
  const { eligible } = eligibilityOf(universe, [...universe.assets.keys()]);
  const windows = windowsBefore(scoredMonths(setting), strategies[0].window);
  return countChanges(windows.map(eligible), universe.assets.length + leftOut.length);
}

export function leftOutWarnings({ leftOut, isOfSurvivors }: Enrolment): Warning[] {
  const reason = isOfSurvivors ? "lack a complete history" : "were not listed in the first window";
  const message = `${leftOut.length} asset(s) ${reason} and were left out: ${listNames(leftOut)}`;
  return leftOut.length > 0 ? [{ code: "incomplete-assets", message }] : [];
}

export function survivorConclusions({ leftOut, isOfSurvivors }: Enrolment): string[] {
  if (!isOfSurvivors || leftOut.length === 0) return [];
  return [
    `Only survivors were studied, without the ${leftOut.length} asset(s) that lack a complete history. Nobody could ` +
      "have known them beforehand, so every figure is biased, and returns most likely upward.",
  ];
}
