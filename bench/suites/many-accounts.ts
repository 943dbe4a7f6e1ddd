/** What the default effort proves over varied accounts on real prices, how fast, and in how much memory. */
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { type Policy, rebalance } from "../../dist/account/index.js";
import { CrossfolioError } from "../../dist/index.js";
import { DATES, dayOf, marketOf, realPrices, variedAccount } from "../accounts.ts";

const ACCOUNTS = 2000;
/** In basis points of the account. */
const PROVED = 0.01;

interface Outcome {
  kind: string;
  /** Whether its trades are limited, so that a second round has more to do. */
  isRationed: boolean;
  gap: number;
  ms: number;
  /** The orders when the result is fed back, and what they gain, in basis points. */
  tradedAgain: number;
  gainedAgain: number;
}

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/** WebAssembly's counts as external. */
function megabytes(): number {
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return Math.round((heapUsed + external) / 1e6);
}

function report(kind: string, own: readonly Outcome[]): void {
  const gaps = own.map(({ gap }) => gap).sort((a, b) => a - b);
  const share = (count: number): string => `${((100 * count) / own.length).toFixed(1)}%`;
  const [median, most, worst] = [0.5, 0.99, 1].map((part) =>
    gaps[Math.ceil(part * own.length) - 1].toFixed(3),
  );
  const seconds = own.reduce((total, { ms }) => total + ms / 1000, 0);
  const again = own.filter(({ tradedAgain }) => tradedAgain > 0);
  const gaining = again.filter(({ gainedAgain }) => gainedAgain > 1);
  console.log(
    `${kind}: ${own.length} accounts, ${(own.length / seconds).toFixed(0)} a second, ${share(gaps.filter((gap) => gap <= PROVED).length)} proved`,
    `\n    gap in basis points: median ${median}, 99th percentile ${most}, worst ${worst}`,
    `\n    fed back, ${again.length} trade again, of which ${gaining.length} gain over a basis point, ${gaining.filter(({ isRationed }) => isRationed).length} of those under maxTrades or maxTurnover`,
  );
}

const prices = realPrices();
if (prices) {
  const outcomes: Outcome[] = [];
  const failures: string[] = [];
  const memory: number[] = [];
  for (const [at, date] of DATES.entries()) {
    const day = dayOf(prices, date);
    const market = marketOf(day, 20);
    for (let seed = at + 1; seed <= ACCOUNTS; seed += DATES.length) {
      const { policy, ...account } = variedAccount(day, seed);
      try {
        const began = performance.now();
        const first = rebalance(account, market, policy as Policy);
        const ms = performance.now() - began;
        const again = rebalance(first.account, market, policy as Policy);
        const size = first.worth < 1e5 ? "under" : "over";
        outcomes.push({
          isRationed: (policy?.maxTrades ?? policy?.maxTurnover) !== undefined,
          kind: policy?.lotSize === 0 ? "Fractions" : `Whole shares, ${size} 100,000`,
          gap: (1e4 * first.gap) / first.worth,
          ms,
          tradedAgain: again.orders.length,
          gainedAgain: (1e4 * ((again.asHeld?.loss as number) - again.loss)) / first.worth,
        });
      } catch (error) {
        if (!(error instanceof CrossfolioError)) throw error;
        failures.push(`${error.code} (seed ${seed})`);
      }
    }
    memory.push(megabytes());
  }
  report("All", outcomes);
  for (const kind of new Set(outcomes.map((own) => own.kind).sort()))
    report(
      kind,
      outcomes.filter((own) => own.kind === kind),
    );
  console.log(`Without orders: ${failures.join(", ") || "none"}`);
  console.log(`Memory after every ${ACCOUNTS / DATES.length} accounts: ${memory.join(", ")} MB`);
}
