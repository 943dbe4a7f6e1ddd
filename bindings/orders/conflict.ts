/** Words for limits that no orders meet together. */
import { CrossfolioError, listNames } from "../data/errors.ts";
import { control, type Message, phrase } from "../data/message.ts";
import { assetName } from "../data/table.ts";
import { attempt } from "./attempt.ts";
import type { Fence, Gauge } from "./gauges.ts";
import { pose } from "./program.ts";
import type { Statement } from "./statement.ts";

/** The effort of each search that asks whether a limit takes part. */
const PROBE_NODES = 50;
const CULPRITS_SHOWN = 8;

/** Limits that can be taken out of a statement. */
interface Suspect {
  words: Message;
  drop(statement: Statement): Statement;
}

const shown = (value: number): number => Number(value.toPrecision(6));

function suspectOfGauge(gauge: Gauge): Suspect {
  const { kind, name, term, min, max } = gauge;
  const range =
    min === max
      ? `exactly ${shown(min)}`
      : min === -Infinity
        ? `at most ${shown(max)}`
        : max === Infinity
          ? `at least ${shown(min)}`
          : `${shown(min)} to ${shown(max)}`;
  const note = kind === "cash" ? ", after costs" : "";
  return {
    words: phrase`${name === term ? control(name) : name} (${range}${note})`,
    drop: (statement) => ({ ...statement, gauges: statement.gauges.filter((other) => other !== gauge) }),
  };
}

function suspectOfFence(fence: Fence): Suspect {
  const { kind, term, low, high, nameOf } = fence;
  const banned = (): string[] =>
    [...low.keys()].filter((i) => low[i] > -Infinity || high[i] < Infinity).map(nameOf);
  return {
    words: kind === "ban" ? [listNames(banned())] : [control(term)],
    drop: (statement) => ({ ...statement, fences: statement.fences.filter((other) => other !== fence) }),
  };
}

function suspectsOf({ gauges, fences, minTrade, minPosition, footing }: Statement): Suspect[] {
  const least = (name: "minTrade" | "minPosition", size: number): Suspect[] =>
    size > 0
      ? [{ words: phrase`${control(name)} (${size})`, drop: (statement) => ({ ...statement, [name]: 0 }) }]
      : [];
  const isStated = ({ term }: Fence): boolean => term !== "bounds" || footing.problem.terms.includes(term);
  return [
    ...least("minTrade", minTrade),
    ...least("minPosition", minPosition),
    ...gauges.filter(({ price }) => price === Infinity).map(suspectOfGauge),
    ...fences.filter(isStated).map(suspectOfFence),
  ];
}

/** Drops all the suspects without which there are still no orders: many at once where it can, by halves. */
function culpritsOf(statement: Statement): Suspect[] {
  let rest = statement;
  const sift = (suspects: Suspect[]): Suspect[] => {
    const fewer = suspects.reduce((left, { drop }) => drop(left), rest);
    if (attempt(fewer, PROBE_NODES).bound === Infinity) {
      rest = fewer;
      return [];
    }
    const half = suspects.length >> 1;
    return half === 0 ? suspects : [...sift(suspects.slice(0, half)), ...sift(suspects.slice(half))];
  };
  return sift(suspectsOf(statement));
}

function listed(suspects: readonly Suspect[]): Message {
  const named = suspects
    .slice(0, CULPRITS_SHOWN)
    .flatMap(({ words }, at) => phrase`${at > 0 ? ", " : ""}${words}`);
  const more = suspects.length > CULPRITS_SHOWN ? ` and ${suspects.length - CULPRITS_SHOWN} more` : "";
  return suspects.length > 0 ? phrase`the limits of ${named}${more}` : ["the limits"];
}

/** @param isProved - Whether there are no orders, or else the search only found none. */
export function conflictOf(statement: Statement, isProved: boolean): CrossfolioError {
  const divisible = { ...statement, lotSize: 0 };
  const fractions = attempt(divisible, PROBE_NODES);
  const isWhole = pose(statement).grids.some((grid) => grid.isWhole) && fractions.found !== undefined;
  const blamed = fractions.bound === Infinity ? divisible : statement;
  const isUnproved = !isProved && blamed === statement;
  // Where all the limits are not proved to conflict, neither would fewer be.
  const limits = listed(isUnproved ? suspectsOf(statement) : culpritsOf(blamed));
  const remedy = isWhole
    ? phrase`though fractions would: widen one, or lower ${control("lotSize")}`
    : ["relax one"];
  if (isUnproved) {
    const found = phrase`the search found no ${isWhole ? "whole shares" : "orders"} that meet ${limits}`;
    return new CrossfolioError(
      "no-convergence",
      phrase`${found}, nor proved that there are none, ${remedy}, or raise ${control("maxNodes")}`,
    );
  }
  const stuck = pose(blamed).variables.flatMap(({ ends }, i) =>
    ends.length === 0 ? assetName(statement.footing.problem.assets, i) : [],
  );
  const where = stuck.length > 0 ? ` for ${listNames(stuck)}` : "";
  return new CrossfolioError(
    "infeasible",
    phrase`no ${isWhole ? "whole shares" : "orders"} meet ${limits}${where}${isWhole ? ", " : ": "}${remedy}`,
  );
}
