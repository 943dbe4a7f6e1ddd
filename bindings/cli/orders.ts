/** From weights to whole shares and trades. */
import { readKeyed } from "../csv/keyed.ts";
import { counted } from "../csv/wording.ts";
import { listNames } from "../data/errors.ts";
import { wholeShares } from "../portfolios/shares.ts";
import { money } from "../views/format.ts";
import type { Orders } from "../views/outcome.ts";
import { checkNames } from "./by-asset.ts";
import { labelOf, readFile } from "./files.ts";
import type { Flags } from "./flags.ts";
import type { Markets } from "./markets.ts";
import { type Log, usageError } from "./terminal.ts";

function readHoldings(path: string, flags: Flags, markets: Markets, log: Log): Promise<number[]> {
  const {
    target: { assets },
  } = markets;
  const { prices } = markets.quotes();
  return readFile(path, flags, (text) => {
    const { shares } = readKeyed(text, ["shares"], { decimal: flags.decimal, required: true });
    const held = Object.keys(shares).filter((asset) => shares[asset] !== 0);
    checkNames(held, markets);
    const holdings = assets.map((asset) => shares[asset] ?? 0);
    const worth = holdings.reduce((total, count, i) => total + count * (prices[i] || 0), 0);
    log.note(
      `Holdings ${labelOf(path)}: ${counted(held.length, "asset")} (${listNames(held)}), worth ${money(worth)}`,
    );
    return holdings;
  });
}

/** Reads what `--cash` and `--holdings` need, and returns the function that works out the orders. */
export async function readAccount(
  flags: Flags,
  markets: Markets,
  log: Log,
): Promise<((weights: Float64Array) => Orders) | undefined> {
  const { cash, holdings: path } = flags;
  if (cash === undefined && path === undefined) return undefined;
  const {
    target: { assets, dates, input },
  } = markets;
  if (input !== "prices") throw usageError("--cash and --holdings need prices, but the target holds returns");
  const { prices } = markets.quotes();
  const holdings = path === undefined ? undefined : await readHoldings(path, flags, markets, log);
  return (weights) => ({
    ...wholeShares(weights, prices, cash ?? 0, { holdings, assets }),
    prices,
    date: dates?.at(-1),
  });
}
