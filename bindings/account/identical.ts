/**
 * Orders must not sell one of some identical assets at a loss while they buy another. The search for orders takes each
 * asset alone, so this branches around it: a family either is not bought, or sells nothing at a loss.
 */
import { CrossfolioError } from "../data/errors.ts";
import { findOrders } from "../orders/search.ts";
import type { Ban, FoundOrders } from "../orders/types.ts";
import type { Book } from "./book.ts";
import type { Derived } from "./derive.ts";
import { DUST } from "./ledger.ts";
import { type Case, noPurchase } from "./problem.ts";

/** Enough to settle four families in every way. Past it, what is still open goes into the gap. */
const MOST_SEARCHES = 32;

/** The two ways to keep a family from a wash sale. The first gives up less of what the orders trade. */
export type Ways = readonly [Ban[], Ban[]];

/** The shares of an asset that go before its first lot at a loss. */
function sharesBeforeLoss({ account, market, queue, starts }: Book, column: number): number {
  let shares = 0;
  for (let place = starts[column]; place < starts[column + 1]; place++) {
    const lot = account.lots[queue[place]];
    if ((lot.cost as number) > market.prices[column]) return shares;
    shares += lot.shares;
  }
  return Infinity;
}

/** One entry for each family in which these trades would make a wash sale. */
export function washesOf(
  book: Book,
  trades: ArrayLike<number>,
  families = book.window?.families ?? [],
): Ways[] {
  const { market, held } = book;
  return families.flatMap((family): Ways[] => {
    const noPurchases = family.map((column) => noPurchase(column, market));
    const noLosses = noPurchases.map((ban) => ({
      ...ban,
      mostSold: sharesBeforeLoss(book, ban.column),
      mostBought: Infinity,
    }));
    let [bought, sold] = [0, 0];
    for (const { column, mostSold } of noLosses) {
      const value = trades[column] * market.prices[column];
      if (value > 0) bought += value;
      else if (-trades[column] > mostSold + DUST * held[column]) sold -= value;
    }
    if (bought === 0 || sold === 0) return [];
    const kept = noLosses.filter(({ mostSold }) => mostSold < Infinity);
    return [sold >= bought ? [noPurchases, kept] : [kept, noPurchases]];
  });
}

/** Under `relax`, orders that miss their limits by less are better, whatever their loss. */
const missOf = ({ broken }: FoundOrders): number =>
  broken.reduce((total, { limit, level }) => total + Math.abs(level - limit), 0);

/** No orders under `bans` have a loss under `bound`. */
interface Branch {
  bans: readonly Ban[];
  bound: number;
}

export function findWithoutWashes({ book, order }: Case, { risk }: Derived): FoundOrders {
  const root = findOrders(risk, order);
  if (washesOf(book, root.trades).length === 0) return root;

  let best: FoundOrders | undefined;
  let conflict: unknown;
  let searches = 1;
  const search = (bans: readonly Ban[]): FoundOrders | undefined => {
    searches++;
    try {
      const found = findOrders(risk, { ...order, bans });
      const isBetter = !best || (missOf(found) - missOf(best) || found.loss - best.loss) < 0;
      if (isBetter && washesOf(book, found.trades).length === 0) best = found;
      return found;
    } catch (error) {
      if (!(error instanceof CrossfolioError) || error.code !== "infeasible") throw error;
      conflict = error;
    }
  };

  // Settling all families at once gives orders in a few searches, however many there are.
  let bans = order.bans ?? [];
  let last: FoundOrders | undefined = root;
  while (last && !best) {
    bans = [...bans, ...washesOf(book, last.trades).flatMap(([likelier]) => likelier)];
    last = search(bans);
  }

  const open: Branch[] = [];
  let settled = Infinity;
  const branch = (above: Branch, found: FoundOrders): void => {
    const bound = Math.max(above.bound, found.loss - found.gap);
    const [ways] = washesOf(book, found.trades);
    if (ways) open.push(...ways.map((way) => ({ bans: [...above.bans, ...way], bound })));
    else settled = Math.min(settled, bound);
    open.sort((a, b) => b.bound - a.bound);
  };
  branch({ bans: order.bans ?? [], bound: -Infinity }, root);
  while (open.length > 0 && searches < MOST_SEARCHES) {
    const next = open.pop() as Branch;
    if (best && missOf(best) === 0 && next.bound >= best.loss) continue;
    const found = search(next.bans);
    if (found) branch(next, found);
  }
  if (!best && open.length === 0) throw conflict;
  if (!best) {
    const fault = "no orders were found that meet the limits without a wash sale between identical assets";
    throw new CrossfolioError("no-convergence", `${fault}: bound all but one of each at 0`);
  }
  const bound = Math.min(settled, ...open.map((own) => own.bound));
  return { ...best, gap: Math.max(0, best.loss - bound) };
}
