export type { Control, Message } from "../data/message.ts";
export { type Decoded, decodeFile } from "./decode.ts";
export { readHoldings } from "./holdings.ts";
export { join } from "./join.ts";
export { readGroups, readKeyed, readPairs } from "./keyed.ts";
export { readTable } from "./read.ts";
export { readReturns, toReturns } from "./returns.ts";
export { summarize } from "./summary.ts";
export { readTrades } from "./trades.ts";
export type {
  CsvTable,
  DateOrder,
  Decimal,
  DecodeOptions,
  Holdings,
  HoldingsOptions,
  Input,
  ListedTrade,
  Lot,
  Missing,
  Period,
  ReadOptions,
  RecordOptions,
  ReturnsOptions,
  Weights,
} from "./types.ts";
export { readBenchmark } from "./weights.ts";
export { writeCsv } from "./write.ts";
