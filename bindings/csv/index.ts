export type { Control, Message } from "../data/message.ts";
export { type Decoded, decodeFile } from "./decode.ts";
export { join } from "./join.ts";
export { readGroups, readKeyed, readPairs } from "./keyed.ts";
export { readTable } from "./read.ts";
export { readReturns, toReturns } from "./returns.ts";
export { summarize } from "./summary.ts";
export type {
  CsvTable,
  DateOrder,
  Decimal,
  DecodeOptions,
  Input,
  Missing,
  Period,
  ReadOptions,
  ReturnsOptions,
} from "./types.ts";
export { writeCsv } from "./write.ts";
