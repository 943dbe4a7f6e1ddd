/** From the text of files to the weights that a backtest held: later cells never change an earlier decision. */
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { program } from "../../bindings/cli/program.ts";
import { readReturns } from "../../bindings/csv/index.ts";
import { CrossfolioError } from "../../bindings/data/errors.ts";
import { Random } from "../../bindings/data/random.ts";
import { datesEvery, monthEnds, weekdays } from "../support/dates.ts";
import { csv, scratch } from "./command.ts";

const { cwd, write, read } = scratch();
for (const stream of [process.stdout, process.stderr]) vi.spyOn(stream, "write").mockReturnValue(true);
afterAll(() => vi.restoreAllMocks());

const ASSETS = ["A", "B", "C", "D", "E"];
const isWeekend = (date) => [0, 6].includes(new Date(date).getUTCDay());

/** Rows of a date and prices. With `hasGaps`, A and B each have a run of blanks, and any asset a few. */
function marketOn(dates, seed, hasGaps = false) {
  const random = new Random(seed);
  const runs = [0, 1].map(() => [random.uniform() * dates.length, random.uniform() * 25]);
  let prices = ASSETS.map(() => 100);
  return dates.map((date, row) => {
    prices = prices.map((price) => price * (1.002 + 0.01 * random.normal()));
    const isBlank = (at) =>
      hasGaps && (random.uniform() < 0.02 || (row > runs[at]?.[0] && row < runs[at][0] + runs[at][1]));
    return [date, ...prices.map((price, at) => (isBlank(at) ? "" : price.toFixed(3)))];
  });
}

/** What may become of a later cell. `column` is the one that is singled out. */
const EDITS = {
  change: (cell, { random }) => cell && (cell * (1 + 0.1 * random.uniform())).toFixed(3),
  blank: (cell, { random }) => (random.uniform() < 0.3 ? "" : cell),
  delist: (cell, { at, column }) => (at === column ? "" : cell),
  delistMost: (cell, { at, column }) => (at === column || at === (column + 1) % 5 ? cell : ""),
  fridays: (cell, { at, column, date }) => (at === column && new Date(date).getUTCDay() !== 5 ? "" : cell),
  freeze: (cell, { at, column }) => (at === column ? "100.000" : cell),
  append: (cell) => cell,
};

function edited(rows, cut, { edit, column, seed }) {
  const random = new Random(seed);
  return rows.map(([date, ...cells]) =>
    date <= cut
      ? [date, ...cells]
      : [date, ...cells.map((cell, at) => EDITS[edit](cell, { at, column, date, random }))],
  );
}

/** The saved weights of the periods after `start`, or undefined if the files are refused. */
async function weightsOf(files, start, flags, frequency?) {
  const texts = Object.fromEntries(
    Object.entries(files).map(([name, rows]) => [
      name,
      csv([["Date", ...(name === "rates" ? ["Rate"] : ASSETS)], ...rows]),
    ]),
  );
  for (const [name, text] of Object.entries(texts)) write(`${name}.csv`, text);
  try {
    const periods = readReturns(texts.target, { missing: "keep", frequency }).dates.filter(
      (date) => date > start,
    ).length;
    const words = `backtest target.csv --periods ${periods} --save-weights held.csv --json ${flags} ${frequency ? `--frequency ${frequency}` : ""}`;
    const inScratch = (word) => (word.endsWith(".csv") ? join(cwd, word) : word);
    await program().parseAsync(words.split(" ").filter(Boolean).map(inScratch), { from: "user" });
  } catch (error) {
    if (error instanceof CrossfolioError && error.code !== "usage") return undefined;
    throw error;
  }
  return read("held.csv").trim().split("\n").slice(1);
}

/**
 * Runs a backtest on files that stop early, and on the whole files with their cells after a cut edited.
 * @param scenario - From a seed: the files, the flags, and the dates of the first decision, the cut and the early end.
 */
async function expectNoLookAhead(scenario, numRuns) {
  let compared = 0;
  const change = fc.record({
    edit: fc.constantFrom(...Object.keys(EDITS)),
    column: fc.nat(4),
    seed: fc.nat(1e6),
  });
  const property = fc.asyncProperty(change, async (change) => {
    const { files, flags, frequency, start, cut, end, cuts = {} } = scenario(change.seed);
    const each = (alter) =>
      Object.fromEntries(Object.entries(files).map(([name, rows]) => [name, alter(rows, name)]));
    const before = await weightsOf(
      each((rows) => rows.filter(([date]) => date <= end)),
      start,
      flags,
      frequency,
    );
    const after = await weightsOf(
      each((rows, name) => edited(rows, cuts[name] ?? cut, change)),
      start,
      flags,
      frequency,
    );
    if (!before || !after) return;
    const upToCut = (lines) => lines.filter((line) => /\d{4}-\d\d-\d\d/.exec(line)[0] <= cut);
    expect(upToCut(before).length).toBeGreaterThan(0);
    expect(upToCut(after)).toEqual(upToCut(before));
    compared++;
  });
  await fc.assert(property, { seed: 1, numRuns, endOnFailure: true });
  expect(compared).toBeGreaterThan(numRuns / 2);
}

const DAYS = weekdays(170);
const daily = { start: DAYS[90], cut: DAYS[124], end: DAYS[150] };
const pick = (choices, seed) => choices[seed % choices.length];

test(
  "in the target",
  () =>
    expectNoLookAhead((seed) => {
      const strategy = pick(
        ["max-sharpe --risk-free 4%", "min-variance", "hrp", "target-volatility --target-volatility 12%"],
        seed,
      );
      const trading = pick(
        [
          "--window 30",
          "",
          "--window 20 --rebalance month --cost 10bp",
          "--rebalance 3 --lag 1",
          "--window 15",
        ],
        seed,
      );
      return {
        ...daily,
        files: { target: marketOn(DAYS, seed, true) },
        flags: `--strategy ${strategy} ${trading}`,
      };
    }, 60),
  60_000,
);

test(
  "in a target that is resampled",
  () =>
    expectNoLookAhead(
      (seed) => ({
        ...daily,
        files: { target: marketOn(DAYS, seed, true) },
        flags: "--window 10",
        frequency: "weekly",
      }),
      15,
    ),
  60_000,
);

test(
  "among coins, whose weekends count once the stock beside them has ended",
  () =>
    expectNoLookAhead((seed) => {
      const days = datesEvery(1, 220);
      const target = marketOn(days, seed).map((row) => (isWeekend(row[0]) ? row.with(1, "") : row));
      const ended = target.map((row) => (row[0] > days[150] ? row.with(1, "") : row));
      return {
        files: { target: ended },
        flags: "--window 40 --risk-free 30%",
        start: days[100],
        cut: days[130],
        end: days[150],
      };
    }, 10),
  60_000,
);

test(
  "in a source, from the day of the decision on",
  () =>
    expectNoLookAhead(
      (seed) => ({
        ...daily,
        files: { target: marketOn(DAYS, seed), source: marketOn(DAYS, seed + 1, true) },
        flags: `--source source.csv --window 60 --strategy ${pick(["transfer", "pool", "transfer-equal"], seed)}`,
        cuts: { source: DAYS[122] },
      }),
      25,
    ),
  60_000,
);

test(
  "in a monthly source that dates each close by the first day of its month",
  () =>
    expectNoLookAhead((seed) => {
      const [firsts, fourths] = ["01", "04"].map((day) =>
        monthEnds(70).map((date) => date.slice(0, 8) + day),
      );
      return {
        files: { target: marketOn(fourths, seed), source: marketOn(firsts, seed + 1) },
        flags: `--source source.csv --strategy pool ${pick(["", "--same-day-sources"], seed)}`,
        start: fourths[45],
        cut: fourths[56],
        end: fourths[62],
        // The weights of row 56 are decided on the 4th of month 55, whose close comes weeks later.
        cuts: { source: firsts[54] },
      };
    }, 15),
  60_000,
);

test(
  "in a file of rates",
  () =>
    expectNoLookAhead(
      (seed) => ({
        ...daily,
        files: {
          target: marketOn(DAYS, seed, true),
          rates: marketOn(DAYS, seed + 2).map(([date, price]) => [date, (price / 4).toFixed(2)]),
        },
        flags: "--window 30 --risk-free-file rates.csv --risk-free-unit yearly-percent",
        cuts: { rates: DAYS[123] },
      }),
      25,
    ),
  60_000,
);
