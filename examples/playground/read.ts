/** From the page's files to data, by the steps of the commands. */
import type { Table } from "crossfolio";
import { currencyOf, describeCash, type Held } from "../../bindings/csv/account.ts";
import { decodeFile } from "../../bindings/csv/decode.ts";
import { readHoldings } from "../../bindings/csv/holdings.ts";
import {
  checkSheetUsed,
  describePairing,
  type Market,
  type MarketFile,
  pairsOf,
  readMarketFile,
  toMarket,
  toSource,
} from "../../bindings/csv/prepare.ts";
import { lotsOf } from "../../bindings/csv/rebalancing.ts";
import type { Holdings } from "../../bindings/csv/types.ts";
import { readBenchmark } from "../../bindings/csv/weights.ts";
import { counted } from "../../bindings/csv/wording.ts";
import { CrossfolioError, listNames } from "../../bindings/data/errors.ts";
import { control, type Message, partsOf, phrase } from "../../bindings/data/message.ts";
import { checkPeriodsPerYear } from "../../bindings/portfolios/inputs.ts";
import { checkDatasets } from "../../bindings/transfer/datasets.ts";
import { DEMO_NOTE, demoUploads } from "./demo.ts";
import type { Books, Data, Fault, Upload, Uploads } from "./messages.ts";
import { reworded } from "./wording.ts";

export interface Read {
  /** Unless there are faults. */
  data?: Data;
  faults: Fault[];
  /** The assets of each file of prices, by its number: 0 if it could not be read. */
  widths: Map<number, number>;
}

const PAIRS_ADVICE = phrase`write ${control("pairs")} as A=V, B=W: each asset, and its column in this file`;

const bytesOf = async ({ file }: Upload): Promise<Uint8Array> => new Uint8Array(await file.arrayBuffer());
const namesOf = (uploads: readonly Upload[]): string => listNames(uploads.map(({ file }) => file.name));

/** @param advice - What to say if the text is no list such as `A=V, B=W`. */
function readEquations(text: string | undefined, advice: Message): Record<string, string> | undefined {
  const pairs = text
    ?.split(",")
    .filter((pair) => pair.trim())
    .map((pair) => pair.split("=").map((name) => name.trim()));
  if (pairs?.some((pair) => pair.length !== 2)) throw new CrossfolioError("option", advice);
  return pairs && Object.fromEntries(pairs);
}

/** Reads on past a fault, so that each file shows its own. */
class Reader {
  readonly faults: Fault[] = [];
  readonly widths = new Map<number, number>();
  readonly notes: string[] = [];
  readonly warnings: Data["warnings"] = [];

  async about<Value>(
    uploads: readonly Upload[],
    work: () => Value | Promise<Value>,
  ): Promise<Value | undefined> {
    try {
      return await work();
    } catch (error) {
      this.faults.push({
        message: phrase`in ${namesOf(uploads)}, ${partsOf(error as Error)}`,
        file: uploads[0].id,
      });
    }
  }

  /** @param target - For a source, which takes only the columns that pair with it. */
  async market(role: string, uploads: readonly Upload[], target?: Market): Promise<Market | undefined> {
    const files: MarketFile[] = [];
    for (const upload of uploads) {
      const { id, file, reading } = upload;
      const read = await this.about([upload], async () => {
        const own = await readMarketFile(await bytesOf(upload), file.name, reading);
        checkSheetUsed([own], reading);
        return own;
      });
      this.widths.set(id, read?.table.assets.length ?? 0);
      if (!read) continue;
      files.push(read);
      this.warnings.push(...reworded(read.table.warnings, file.name));
    }
    if (files.length < uploads.length) return undefined;
    return this.about(uploads, () => {
      const { reading, pairs } = uploads[0];
      const market = target
        ? toSource(files[0], reading, target, readEquations(pairs, PAIRS_ADVICE))
        : toMarket(files, reading);
      this.notes.push(`${role} ${namesOf(uploads)}: ${market.summary}`);
      this.warnings.push(...reworded(market.returns.warnings, namesOf(uploads)));
      return market;
    });
  }
}

/** The text of a file of records, and the options of its reader. */
async function openRecords(upload: Upload, { listed }: Market) {
  const { name } = upload.file;
  const { encoding, decimal, sheet } = upload.reading;
  const { text, ...decoded } = await decodeFile(await bytesOf(upload), { name, encoding, decimal, sheet });
  checkSheetUsed([{ isWorkbook: decoded.sheet !== undefined }], upload.reading);
  const map = readEquations(
    upload.map,
    phrase`write ${control("map")} as shares=Aantal, name=Symbool: each role, and its column`,
  );
  return { name, text, warnings: decoded.warnings, options: { assets: listed, decimal, map } };
}

async function readAccount(reader: Reader, upload: Upload, market: Market): Promise<Holdings> {
  if (!market.quotes) throw new Error("shares need prices, but the target holds returns");
  const { name, text, warnings, options } = await openRecords(upload, market);
  const holdings = readHoldings(text, { ...options, dateOrder: upload.reading.dateOrder });
  reader.notes.push(...describeCash(holdings).map((line) => `Holdings ${name}: ${line}`));
  reader.warnings.push(...reworded([...warnings, ...holdings.warnings], name));
  return holdings;
}

/** Its functions cannot leave the worker. */
const heldIn = ({ shares, cash, currency, quotes }: Holdings): Held => ({ shares, cash, currency, quotes });

async function readBooks(
  reader: Reader,
  upload: Upload,
  market: Market,
  holdings?: Holdings,
): Promise<Books> {
  const { returns: target, quotes } = market;
  if (!quotes) throw new Error("orders need prices, but the target holds returns");
  const { name, text, warnings, options } = await openRecords(upload, market);
  const benchmark = readBenchmark(text, options);
  reader.notes.push(`Benchmark ${name}: ${counted(Object.keys(benchmark.weights).length, "asset")}`);
  const currency = currencyOf(target, quotes().prices, holdings);
  const held = holdings && lotsOf(holdings, { assets: target.assets, currency }, false);
  const lots = held?.lots ?? [];
  return {
    benchmark: { ...benchmark.weights },
    lots,
    cash: holdings?.cashByAccount() ?? new Map(),
    currency,
    isTaxable: lots.length === 0 || lots.some(({ cost, date }) => cost !== undefined && date !== undefined),
    warnings: [...reworded([...warnings, ...benchmark.warnings], name), ...(held?.warnings ?? [])],
  };
}

async function readData(reader: Reader, uploads: Uploads): Promise<Data | undefined> {
  const market = await reader.market("Target", uploads.target);
  const sources: Table[] = [];
  for (const [index, upload] of uploads.sources.entries()) {
    const source = await reader.market(`Source ${index + 1}`, [upload], market);
    if (source) sources.push(source.returns);
  }
  const [account] = uploads.holdings;
  const holdings =
    market && account && (await reader.about([account], () => readAccount(reader, account, market)));
  const [benchmark] = uploads.benchmark;
  const books =
    market &&
    benchmark &&
    (await reader.about([benchmark], () => readBooks(reader, benchmark, market, holdings)));
  if (!market || reader.faults.length > 0) return undefined;
  const { returns: target } = market;
  const { warnings } = checkDatasets(target, sources, { pairs: pairsOf(target, sources) });
  return {
    target,
    sources,
    datasets: ["target", ...uploads.sources.map(({ file }, index) => `source ${index + 1} (${file.name})`)],
    periodsPerYear: checkPeriodsPerYear(uploads.target[0].reading.periodsPerYear, target.dates),
    quotes: market.quotes?.(),
    holdings: holdings && heldIn(holdings),
    books,
    notes: [
      ...reader.notes,
      ...sources.map(
        (source, index) =>
          `Source ${index + 1} is paired with the target ${describePairing(target, source, uploads.sources[index].pairs !== undefined)}`,
      ),
    ],
    warnings: [...reader.warnings, ...reworded(warnings)],
  };
}

export async function read(uploads: Uploads): Promise<Read> {
  const isDemo = Object.values(uploads).flat().length === 0;
  if (!isDemo && uploads.target.length === 0) throw new Error("add a target for these files");
  const reader = new Reader();
  const data = await readData(reader, isDemo ? demoUploads() : uploads);
  if (isDemo && data) data.notes = [DEMO_NOTE];
  return { data, faults: reader.faults, widths: reader.widths };
}
