/** How studies, jobs and outcomes are written to a disk or a queue, and checked when they come back. */
import { createHash } from "node:crypto";
import {
  type Check,
  checkBoolean,
  checkFinite,
  checkInteger,
  checkText,
  fieldsOf,
  listOf,
  optional,
  tupleOf,
} from "../../data/checks.ts";
import type { Job, Outcome, StudiedStrategy, Study, Tally } from "../jobs.ts";
import { sharedDoubles } from "../universe.ts";

/** Data as JSON, with its long arrays beside it as little-endian doubles. */
export interface Packed {
  description: string;
  values: readonly Buffer[];
}

export const index: Check<number> = (name, value) => checkInteger(name, value, 0);
const indices = listOf(index);
const labels = fieldsOf({ assets: listOf(checkText, 1), dates: optional(listOf(checkText)) });
const span = { start: index, end: index };
const spread = tupleOf(index, checkFinite, checkFinite);
const TALLY_PARTS: readonly Check<unknown>[] = [
  spread,
  spread,
  spread,
  checkFinite,
  index,
  index,
  listOf(checkText),
];
/** Format 1 has only the three spreads, and most tallies have no unmet or unproved months. */
const tallies = listOf((name, value) => {
  const length = Math.max(3, Array.isArray(value) ? value.length : 0);
  return tupleOf<unknown[]>(...TALLY_PARTS.slice(0, length))(name, value) as unknown as Tally;
}, 1);

export const checkJob: Check<Job> = tupleOf(index, index, index);
const checkOutcomes = listOf(
  tupleOf(checkJob, (name, value) => (value === null ? null : tallies(name, value))),
);

/** Its other options are checked where they are used, as anyone's are. */
function checkStrategy(_: string, value: unknown): StudiedStrategy {
  const strategy = Object(value);
  checkText("kind", strategy.kind);
  checkText("name", strategy.name);
  index("window", strategy.window);
  return strategy;
}

const checkDescription = fieldsOf({
  universe: labels,
  sources: listOf(labels),
  sameDaySources: checkBoolean,
  checksEligibility: optional(checkBoolean),
  // Like a strategy's options, costs are checked where they are used.
  cost: optional((name, value) => (typeof value === "object" && value ? value : checkFinite(name, value))),
  factors: optional(fieldsOf({ assets: listOf(checkText, 1), rows: indices })),
  rowsInMonth: optional(checkFinite),
  strategies: listOf(checkStrategy),
  portfolios: listOf(fieldsOf({ assets: indices, sources: listOf(indices), seed: index })),
  blocks: listOf(fieldsOf({ ...span, months: listOf(fieldsOf(span)) })),
});

export function sha256(...parts: readonly (string | Uint8Array)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}

/** Sorts keys, so that equal options give equal text, and spells out the infinite bounds that JSON lacks. */
function toPlain(_: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

const fromPlain = (_: string, value: { $number?: unknown } | null): unknown =>
  typeof value?.$number === "string" ? Number(value.$number) : value;

export const bytesOf = ({ buffer, byteOffset, byteLength }: Float64Array): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

export function doublesOf(bytes: Buffer): Float64Array {
  const doubles = sharedDoubles(bytes.length / Float64Array.BYTES_PER_ELEMENT);
  bytesOf(doubles).set(bytes);
  return doubles;
}

/** Its arrays are the universe, each source, and then any factors. */
export function packStudy(study: Study): Packed {
  const { columns, ...universe } = study.universe;
  const sources = study.sources.map(({ assets, dates }) => ({ assets, dates }));
  const factors = study.factors && { assets: study.factors.table.assets, rows: study.factors.rows };
  const tables = study.factors ? [...study.sources, study.factors.table] : study.sources;
  return {
    description: JSON.stringify({ ...study, universe, sources, factors }, toPlain),
    values: [columns, ...tables.map(({ values }) => values)].map(bytesOf),
  };
}

export function unpackStudy({ description, values }: Packed): Study {
  const { universe, sources, factors, ...rest } = checkDescription(
    "a study",
    JSON.parse(description, fromPlain),
  );
  return {
    ...rest,
    universe: { ...universe, columns: doublesOf(values[0]) },
    sources: sources.map((source, i) => ({ ...source, values: doublesOf(values[1 + i]) })),
    ...(factors && {
      factors: {
        table: { assets: factors.assets, values: doublesOf(values[1 + sources.length]) },
        rows: factors.rows,
      },
    }),
  };
}

/** Equal for two studies only if their data and all their options are. */
export const fingerprintOf = ({ description, values }: Packed): string => sha256(description, ...values);

/** JSON writes the shortest digits that read back as the same double, so outcomes keep every bit. */
export const parseOutcomes = (text: string): Outcome[] => checkOutcomes("outcomes", JSON.parse(text));
