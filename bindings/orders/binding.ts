/** The limits that orders have reached, and what more room in each would be worth. */
import { MET } from "./assess.ts";
import type { Found } from "./attempt.ts";
import type { Fence } from "./gauges.ts";
import type { Statement } from "./statement.ts";
import type { OrderBinding } from "./types.ts";

/** The weight over which a slope is measured. */
const NUDGE = 1e-7;

/** The gauges that have a price. */
function bindingGauges({ footing, gauges }: Statement, { posed, searched }: Found): OrderBinding[] {
  const priceOf = new Map(
    [...posed.curved, ...posed.linear].map((row, at) => [row as object, searched.prices[at]]),
  );
  const seen = new Set<string>();
  return gauges.flatMap((gauge) => {
    const { kind, name, index, term, unit, isRoot } = gauge;
    // A search may have put other gauges in this one's place.
    const own = [...posed.rowsOf].filter(([other]) => other.term === term && other.index === index);
    const price = own.flatMap(([, rows]) => rows).reduce((total, row) => total + (priceOf.get(row) ?? 0), 0);
    if (price === 0 || seen.has(`${term} ${index}`)) return [];
    seen.add(`${term} ${index}`);
    const side = price * unit > 0 ? "max" : "min";
    const perLevel = (isRoot ? (2 * gauge.max) / unit : 1) / Math.abs(unit);
    const shadowPrice = footing.worth * Math.min(gauge.price, Math.abs(price) * perLevel);
    return { kind, name, ...(index === undefined ? {} : { index }), side, limit: gauge[side], shadowPrice };
  });
}

/** What moving asset i further would save for each unit of weight, at the prices of the search. */
function pushOf({ footing }: Statement, { posed, searched }: Found, i: number, side: -1 | 1): number {
  const { size, anchor } = posed.variables[i];
  const x = (searched.x as Float64Array)[i];
  const [near, far] = [x + (side * NUDGE) / size, x + (2 * side * NUDGE) / size];
  let slope = searched.slopes[i];
  posed.curved.forEach(({ valueAt, powers, variance }, row) => {
    let own = (side * (valueAt(i, far) - valueAt(i, near))) / NUDGE;
    if (powers) own += (1.5 * powers[i] * Math.sign(x - anchor) * Math.sqrt(Math.abs(x - anchor))) / size;
    if (variance)
      own +=
        variance.weight *
        (footing.risk.values[i] + variance.ridge) *
        (variance.offsets[i] + size * (x - anchor));
    slope += searched.prices[row] * own;
  });
  return -side * slope;
}

/** The bounds that leave no room for one more lot, and hold an asset back. That weights lie from 0 to 1 goes unsaid. */
function bindingFence(
  statement: Statement,
  found: Found,
  weights: Float64Array,
  fence: Fence,
): OrderBinding[] {
  const binding: OrderBinding[] = [];
  weights.forEach((weight, i) => {
    const { size, isWhole } = found.posed.variables[i];
    const reach = isWhole ? Math.max(MET, size - MET) : MET;
    for (const side of [-1, 1] as const) {
      const edge = side < 0 ? fence.low[i] : fence.high[i];
      if (side * (edge - weight) > reach || (fence.kind === "bound" && edge === (side < 0 ? 0 : 1))) continue;
      const shadowPrice = statement.footing.worth * pushOf(statement, found, i, side);
      const limit = edge - fence.originOf(i);
      if (shadowPrice > 0)
        binding.push({
          kind: fence.kind,
          name: fence.nameOf(i),
          side: side < 0 ? "min" : "max",
          limit,
          shadowPrice,
        });
    }
  });
  return binding;
}

export const bindingOf = (statement: Statement, found: Found, weights: Float64Array): OrderBinding[] => [
  ...statement.fences.flatMap((fence) => bindingFence(statement, found, weights, fence)),
  ...bindingGauges(statement, found),
];
