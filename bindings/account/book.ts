/** An account's lots by asset and in the order of sale, with what each share would owe. */
import { CrossfolioError } from "../data/errors.ts";
import { tidy } from "../orders/lots.ts";
import type { Sales } from "../orders/types.ts";
import { checkAgainstMarket, columnFinder, UNKNOWN } from "./checks.ts";
import type { Quoted } from "./market.ts";
import type { Rules } from "./policy.ts";
import type { Account, Tax, TaxLot } from "./types.ts";
import { purchaseOf, Window } from "./window.ts";

export interface Book {
  account: Account;
  market: Quoted;
  tax: Rules["tax"];
  /** Shares, by column. */
  held: Float64Array;
  /** Positions in `account.lots`. Those of column i lie from `starts[i]` to `starts[i + 1]`, in the order of sale. */
  queue: Int32Array;
  starts: Int32Array;
  /** The shares of each asset that the model lacks. */
  leftAlone: Map<string, number>;
  /** With `tax`. */
  sales?: Sales;
  window?: Window;
}

/** A lot is long-term once today is past its first anniversary. Dates sort as text, and February 29 needs no care. */
export function termFinder(today: string): (date: string) => "short" | "long" {
  const yearAgo = `${String(Number(today.slice(0, 4)) - 1).padStart(4, "0")}${today.slice(4)}`;
  return (date) => (date < yearAgo ? "long" : "short");
}

export const taxOn = (gain: number, term: "short" | "long", tax: Required<Tax>): number =>
  gain * (term === "long" ? tax.longRate : tax.shortRate) * (gain < 0 ? tax.lossValue : 1);

/** A counting sort, which keeps the order within an asset. */
function byColumn(columns: Int32Array, count: number): Pick<Book, "queue" | "starts"> {
  const starts = new Int32Array(count + 1);
  for (const column of columns) if (column !== UNKNOWN) starts[column + 1]++;
  for (let i = 0; i < count; i++) starts[i + 1] += starts[i];
  const queue = new Int32Array(starts[count]);
  const next = starts.slice();
  for (let at = 0; at < columns.length; at++) if (columns[at] !== UNKNOWN) queue[next[columns[at]]++] = at;
  return { queue, starts };
}

function holdingsOf(lots: readonly TaxLot[], columns: Int32Array, assets: readonly string[]): Float64Array {
  const held = new Float64Array(assets.length);
  for (let at = 0; at < lots.length; at++) {
    const column = columns[at];
    if (column === UNKNOWN) continue;
    if (held[column] * lots[at].shares < 0)
      throw new CrossfolioError("lot", `${assets[column]} has both long and short lots: net them`);
    held[column] += lots[at].shares;
  }
  return held.map((shares) => tidy(shares, Math.abs(shares)));
}

/** Each lot's gain and tax a share, by its position. Losses count as 0 where a wash sale may disallow them. */
function chargesOf({ account: { lots }, market, queue, starts }: Book, tax: Required<Tax>, window: Window) {
  const termOf = termFinder(market.date as string);
  const [gains, charges] = [new Float64Array(lots.length), new Float64Array(lots.length)];
  market.assets.forEach((asset, column) => {
    const least = window.wasBought(asset) ? 0 : -Infinity;
    for (let place = starts[column]; place < starts[column + 1]; place++) {
      const at = queue[place];
      gains[at] = Math.max(least, market.prices[column] - (lots[at].cost as number));
      charges[at] = taxOn(gains[at], termOf(lots[at].date as string), tax);
    }
  });
  return { gains, charges };
}

/** Most assets have so few lots that a call of `sort` would cost more than the sorting. */
const FEW_LOTS = 16;

function sortQueue({ queue, starts }: Book, compare: (a: number, b: number) => number): void {
  for (let i = 0; i + 1 < starts.length; i++) {
    const [start, end] = [starts[i], starts[i + 1]];
    if (end - start > FEW_LOTS) queue.subarray(start, end).sort(compare);
    else {
      for (let next = start + 1; next < end; next++) {
        const at = queue[next];
        let place = next;
        for (; place > start && compare(queue[place - 1], at) > 0; place--) queue[place] = queue[place - 1];
        queue[place] = at;
      }
    }
  }
}

/** @param account - One that has passed `checkAccount`. */
export function openBook(
  account: Account,
  market: Quoted,
  { tax, identical }: Pick<Rules, "tax" | "identical">,
): Book {
  const { lots } = account;
  const columnOf = columnFinder(market);
  checkAgainstMarket(account, market, tax !== undefined);
  const columns = new Int32Array(lots.length);
  const leftAlone = new Map<string, number>();
  lots.forEach(({ asset, shares }, at) => {
    columns[at] = shares === 0 ? UNKNOWN : columnOf(asset);
    if (columns[at] === UNKNOWN && shares !== 0)
      leftAlone.set(String(asset), (leftAlone.get(String(asset)) ?? 0) + shares);
  });
  const held = holdingsOf(lots, columns, market.assets);
  const book: Book = { account, market, tax, held, leftAlone, ...byColumn(columns, held.length) };

  // A lot without a date is taken for the oldest.
  const firstIn = (a: number, b: number): number => {
    const [first, second] = [purchaseOf(lots[a]) ?? "", purchaseOf(lots[b]) ?? ""];
    return first === second ? a - b : first < second ? -1 : 1;
  };
  if (!tax) {
    sortQueue(book, firstIn);
    return book;
  }
  const window = new Window(account, market, identical, columnOf);
  const { gains, charges } = chargesOf(book, tax, window);
  const leastTax = (a: number, b: number): number =>
    charges[a] - charges[b] || (lots[b].cost as number) - (lots[a].cost as number) || firstIn(a, b);
  sortQueue(book, tax.lotOrder === "fifo" ? firstIn : leastTax);
  const inOrder = (figureOf: (at: number) => number): Float64Array => {
    const figures = new Float64Array(book.queue.length);
    for (let place = 0; place < figures.length; place++) figures[place] = figureOf(book.queue[place]);
    return figures;
  };
  const sales = {
    starts: book.starts,
    shares: inOrder((at) => lots[at].shares),
    charges: inOrder((at) => charges[at]),
    gains: inOrder((at) => gains[at]),
    maxGain: tax.maxGain,
  };
  return { ...book, window, sales };
}
