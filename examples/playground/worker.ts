/** Reads the files and does the sums, off the page's thread. */
import { allocate, type BacktestOptions, backtest, efficientFrontier, type Table } from "crossfolio";
import { type CsvTable, readReturns, summarize } from "crossfolio/csv";
import { selectionMarkets } from "../../bindings/data/selection-markets.ts";
import type { Attempt, Reply, Request, Results, Upload } from "./messages.ts";
import { race } from "./race.ts";

const MOST_SCORED = 250;

interface Markets {
  target: Table;
  sources: Table[];
  datasets?: string[];
}

function demoMarkets(): Markets {
  const { target, sources } = selectionMarkets(1500, 1);
  const inPercent = (table: Table): Table => ({ ...table, values: table.values.map((value) => value / 100) });
  return { target: inPercent(target), sources: sources.map(inPercent) };
}

const DEMO = demoMarkets();
/** The last request's files, so that moving a slider does not read them again. */
let tables = new Map<number, Attempt<CsvTable>>();
let lastReading = "";

async function attempt<Value>(work: () => Value | Promise<Value>): Promise<Attempt<Value>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { fault: (error as Error).message };
  }
}

function textOf(file: File): Promise<string> {
  if (!file.name.endsWith(".gz")) return file.text();
  return new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function readFiles({ target, sources, reading }: Request): Promise<void> {
  const known = JSON.stringify(reading) === lastReading ? tables : undefined;
  lastReading = JSON.stringify(reading);
  tables = new Map();
  for (const { id, file } of target ? [target, ...sources] : sources) {
    const read = async (): Promise<CsvTable> =>
      readReturns(await textOf(file), { ...reading, name: file.name });
    tables.set(id, known?.get(id) ?? (await attempt(read)));
  }
}

function tableOf({ id, file }: Upload): Table {
  const table = tables.get(id)?.value;
  if (!table) throw new Error(`${file.name} could not be read: see the message beside it.`);
  return table;
}

function marketsOf({ target, sources }: Request): Markets {
  if (!target && sources.length > 0) throw new Error("Add a target for these sources.");
  if (!target) return DEMO;
  const datasets = [target, ...sources].map(({ file }) => file.name);
  return { target: tableOf(target), sources: sources.map(tableOf), datasets };
}

async function solve(request: Request): Promise<Results> {
  const { strategy, isRace } = request;
  const { target, sources, datasets } = marketsOf(request);
  const rows = target.values.length / target.assets.length;
  const options: BacktestOptions = {
    strategy,
    sources,
    periods: Math.min(MOST_SCORED, Math.floor(rows / 3)),
  };
  return {
    assets: target.assets,
    datasets,
    portfolio: allocate(target, { strategy, sources }),
    frontier: (
      await attempt(() =>
        efficientFrontier(target, { points: 60, bounds: "bounds" in strategy ? strategy.bounds : undefined }),
      )
    ).value,
    backtest: await attempt(() => backtest(target, options)),
    race: isRace ? await attempt(() => race(target, options)) : undefined,
  };
}

function describe({ value, fault }: Attempt<CsvTable>): Attempt<string> {
  if (!value) return { fault };
  const [contents] = summarize(value).split("\n");
  return { value: [contents, ...value.warnings.map(({ message }) => message)].join("\n") };
}

self.onmessage = async ({ data: request }: MessageEvent<Request>) => {
  await readFiles(request);
  const results = await attempt(() => solve(request));
  const files = new Map(Array.from(tables, ([id, table]) => [id, describe(table)]));
  self.postMessage({ files, results } satisfies Reply);
};
