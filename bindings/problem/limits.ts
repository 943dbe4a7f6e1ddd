/** A problem's limits on several assets at once, all in one form, for code that measures or names them. */
import type { Problem, Range } from "./problem.ts";

/** Limits Σ coefficientsᵢ·wᵢ, or else Σ|wᵢ - kinksᵢ|. */
export interface Limit extends Range {
  kind: "budget" | "group" | "exposure" | "leverage" | "turnover";
  /** That of the group or exposure, or else that of the option. */
  name: string;
  coefficients?: Float64Array;
  kinks?: Float64Array;
}

/** The budget, the rows, and then leverage and turnover where they are limited. */
export function limitsOf({ count, budget, rows, maxLeverage, current, maxTurnover }: Problem): Limit[] {
  const limits: Limit[] = [
    { kind: "budget", name: "budget", coefficients: new Float64Array(count).fill(1), ...budget },
    ...rows,
  ];
  if (maxLeverage < Infinity)
    limits.push({
      kind: "leverage",
      name: "maxLeverage",
      kinks: new Float64Array(count),
      min: -Infinity,
      max: maxLeverage,
    });
  if (current && maxTurnover < Infinity)
    limits.push({ kind: "turnover", name: "maxTurnover", kinks: current, min: -Infinity, max: maxTurnover });
  return limits;
}

/** What one asset adds to a limit's level at that weight. */
export const partOf = ({ coefficients, kinks }: Limit, column: number, weight: number): number =>
  kinks ? Math.abs(weight - kinks[column]) : weight * (coefficients as Float64Array)[column];

export function levelOf({ coefficients, kinks }: Limit, weights: Float64Array): number {
  let level = 0;
  if (kinks) for (let i = 0; i < weights.length; i++) level += Math.abs(weights[i] - kinks[i]);
  else if (coefficients) for (let i = 0; i < weights.length; i++) level += weights[i] * coefficients[i];
  return level;
}

/** The most that a whole unit of weight can move the level. Tolerances are shares of it. */
export function unitOf({ kind, coefficients }: Limit): number {
  let unit = 0;
  if (kind === "exposure" && coefficients)
    for (let i = 0; i < coefficients.length; i++) unit = Math.max(unit, Math.abs(coefficients[i]));
  return unit || 1;
}
