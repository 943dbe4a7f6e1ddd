/** The figures of one simulation. */
import { log1p } from "../data/elementary.ts";
import type { Warning } from "../data/errors.ts";
import { rowName } from "../data/table.ts";
import { COST_NAMES } from "../decisions/charges.ts";
import type { Run } from "../decisions/protocol.ts";
import { measure, yearlyGrowth } from "./metrics.ts";
import { excessOver } from "./risk-free.ts";
import type { Simulation } from "./simulate.ts";
import type { CostsPaid, Track } from "./types.ts";

function costsPaid({ costs, fees }: Simulation, share: number): CostsPaid {
  const paid = { total: fees * share, ticketFee: fees * share } as CostsPaid;
  COST_NAMES.forEach((name, id) => {
    paid[name] = costs[id] * share;
    paid.total += paid[name];
  });
  return paid;
}

export function trackOf(simulation: Simulation, { rows, riskFree, periodsPerYear, target }: Run): Track {
  const { returns, traded, wealth } = simulation;
  const { dates } = target.table;
  const excessReturns = excessOver(returns, riskFree, rows[0]);
  let volume = 0;
  for (let t = 1; t < traded.length; t++) volume += traded[t];
  const track: Track = {
    returns,
    excessReturns,
    metrics: measure(returns, excessReturns, periodsPerYear, dates),
    turnover: volume / Math.max(1, traded.length - 1),
    costs: costsPaid(simulation, 1 / returns.length),
  };
  if (periodsPerYear !== undefined)
    track.costs.yearly = costsPaid(simulation, periodsPerYear / returns.length);
  if (!wealth) return track;
  const rate = wealth.internalRate(returns);
  track.values = wealth.values;
  track.moneyWeighted = { return: rate };
  if (periodsPerYear !== undefined)
    track.moneyWeighted.yearly = {
      return: yearlyGrowth(returns.length * log1p(rate), returns.length, periodsPerYear, dates),
    };
  return track;
}

export function ruinWarnings({ ruinedAt, wealth }: Simulation, { rows, target }: Run): Warning[] {
  const { dates } = target.table;
  const warnings: Warning[] = [];
  const add = (fault: string, row: number): void => {
    warnings.push({
      code: "ruin",
      message: `${fault} at ${rowName(dates, row)}; later returns assume a fresh stake`,
    });
  };
  if (ruinedAt >= 0) add("the portfolio lost all its capital", ruinedAt);
  if (wealth && wealth.spentAt >= 0)
    add("a withdrawal could not be paid in full, and emptied the account", rows[0] + wealth.spentAt);
  return warnings;
}
