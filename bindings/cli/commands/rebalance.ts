/** `crossfolio rebalance`: the orders of an account, or of each account in a file. */
import { rebalanceAll } from "../../account/all.ts";
import { explain } from "../../account/explain.ts";
import { rebalance } from "../../account/rebalance.ts";
import type { Account, Market, Policy, Rebalanced } from "../../account/types.ts";
import { CrossfolioError, listNames, type Warning } from "../../data/errors.ts";
import type { OrderSetting } from "../../views/rebalance.ts";
import { readAccounts } from "../accounts.ts";
import type { Reading } from "../by-asset.ts";
import type { Flags } from "../flags.ts";
import { accountsFormats, rebalanceFormats } from "../formats/rebalance.ts";
import { interruption } from "../interrupt.ts";
import { readMarkets } from "../markets.ts";
import { printerFor } from "../output.ts";
import { checkPolicyFlags, marketOf, readPolicy } from "../policy.ts";
import { writeReport } from "../report.ts";
import { Log, say, textOf, usageError, warnNow } from "../terminal.ts";

const BAD_DATA = 1;

interface Job extends Reading {
  assets: readonly string[];
  market: Market;
  setting: OrderSetting & { policy: Policy };
  print: ReturnType<typeof printerFor>;
}

async function runOne(account: Account, { flags, log, assets, market, setting, print }: Job): Promise<void> {
  const result = rebalance(account, market, setting.policy);
  log.warn(result.warnings);
  const explanation =
    flags.explain && result.asHeld ? explain(account, market, setting.policy, result) : undefined;
  const outcome = { ...setting, assets, result, explanation };
  await print(rebalanceFormats(outcome, Boolean(flags.byLot)));
  if (flags.report === undefined) return;
  await writeReport(flags.report, log, ({ rebalanceReport }, words) =>
    rebalanceReport({ ...outcome, ...words }),
  );
}

/** Undefined if it was interrupted. */
async function withProgress(accounts: readonly Account[], { flags, log, market, setting }: Job) {
  const bar = (await import("../progress.ts")).progressBar("accounts");
  const onWarning = (warning: Warning): void => {
    bar.stop();
    warnNow(warning);
  };
  const { queue, workers } = flags;
  if (queue !== undefined && workers !== undefined)
    log.note("--workers has no effect with --queue: give it to each worker");
  const where =
    queue === undefined
      ? { workers }
      : { runner: (await import("../../study/node/queue.ts")).redisQueue(queue, { onWarning }) };
  const signal = interruption();
  try {
    const options = { ...where, signal, onProgress: bar.update };
    return await rebalanceAll(accounts, market, setting.policy, options).finally(bar.stop);
  } catch (error) {
    if (!signal.aborted) throw error;
    say(`Stopped.${queue === undefined ? "" : " The same command resumes."}`);
    process.exitCode = signal.reason;
  }
}

/** One line for each kind of warning, as thousands of accounts may have it. */
function sumUp(results: readonly (Rebalanced | CrossfolioError)[], names: readonly string[]): Warning[] {
  const kinds = new Map<Warning["code"], { first: Warning; names: string[] }>();
  results.forEach((result, at) => {
    for (const warning of "warnings" in result ? result.warnings : []) {
      if (!kinds.get(warning.code)?.names.push(names[at]))
        kinds.set(warning.code, { first: warning, names: [names[at]] });
    }
  });
  return Array.from(
    kinds,
    ([
      code,
      {
        first,
        names: [name, ...others],
      },
    ]) => ({
      code,
      message: `${name}: ${textOf(first)}${others.length > 0 ? `. Likewise ${listNames(others)}` : ""}`,
    }),
  );
}

async function runEach(accounts: readonly Account[], job: Job): Promise<void> {
  const { flags, log, assets, setting, print } = job;
  const answers = await withProgress(accounts, job);
  if (!answers) return;
  const names = accounts.map(({ name }) => name as string);
  log.warn(sumUp(answers, names));
  const results = answers.map((result, at) => {
    if (!(result instanceof CrossfolioError)) return result;
    const failure = { code: result.code, message: textOf(result) };
    say(`error: ${names[at]}: ${failure.message} [${failure.code}]`);
    process.exitCode = BAD_DATA;
    return failure;
  });
  const outcome = { ...setting, names, results };
  await print(accountsFormats(outcome, assets, Boolean(flags.byLot)));
  if (flags.report === undefined) return;
  await writeReport(flags.report, log, ({ accountsReport }, words) =>
    accountsReport({ ...outcome, ...words }),
  );
}

export async function run(flags: Flags, files: string[]): Promise<void> {
  const print = printerFor(flags);
  const log = new Log();
  checkPolicyFlags(flags);
  const markets = await readMarkets(files, flags, log, "Prices");
  const reading = { flags, markets, log };
  const quotes = markets.quotes?.();
  if (!quotes) throw usageError("orders need prices, but these files hold returns");
  const modelled = marketOf(quotes, reading);
  const { market, rows } = modelled;
  const { accounts: read, currency } = await readAccounts(quotes.prices, reading);
  const { policy, accounts } = await readPolicy(read, modelled, reading);
  const setting = { policy, date: market.date, currency, warnings: log.warnings };
  const job = { ...reading, assets: rows.assets, market, setting, print };
  await (flags.byAccount ? runEach(accounts, job) : runOne(accounts[0], job));
}
