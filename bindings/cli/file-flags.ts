/** Flags of reading may be for one file, as in `--sheet book.xlsx:Prices`. This gives each file its own. */

import { CURRENCIES } from "../csv/exchange.ts";
import { HOLDINGS } from "../csv/holdings.ts";
import { GROUPS } from "../csv/keyed.ts";
import { findLabel } from "../csv/labels.ts";
import type { Request } from "../csv/placement.ts";
import { openSheet } from "../csv/sheet.ts";
import { rowsOf } from "../csv/tables.ts";
import { TRADES } from "../csv/trades.ts";
import { MEMBERS, WEIGHTS } from "../csv/weights.ts";
import { listNames } from "../data/errors.ts";
import { inputPaths, labelOf, readFile } from "./files.ts";
import type { FileFlags, Flags } from "./flags.ts";
import { flagOf, usageError } from "./terminal.ts";

const KEYS = ["column", "sheet", "encoding", "decimal", "dateOrder", "map"] as const;
type Key = (typeof KEYS)[number];

/** The flags as commander gives them, with a list of what was typed for each of `KEYS`. */
export type TypedFlags = Omit<Flags, Key> & Partial<Record<Key, string[]>>;

/** The roles of the file that each flag names. */
const REQUESTS: Partial<Record<keyof Flags, Request>> = {
  holdings: HOLDINGS,
  trades: TRADES,
  currencies: CURRENCIES,
  weights: WEIGHTS,
  current: WEIGHTS,
  benchmark: MEMBERS,
  marketWeights: MEMBERS,
  groups: GROUPS,
  bounds: { needs: ["min", "max"] },
  exposures: { needs: [] },
  tradingCost: { needs: ["cost"] },
  expectedReturns: { needs: ["return"] },
  views: { needs: ["return", "confidence", "min", "max"] },
  riskBudgets: { needs: ["budget"] },
  lotSize: { needs: ["lot"] },
};

const rolesOf = ({ needs, takes = [] }: Request): string[] => ["name", ...needs, ...takes];

function requestsOf(flags: Flags): [path: string, request: Request][] {
  return Object.entries(REQUESTS).flatMap(([key, request]) =>
    [flags[key as keyof Flags]]
      .flat()
      .flatMap((path): [string, Request][] => (typeof path === "string" ? [[path, request]] : [])),
  );
}

function set(own: FileFlags, key: Exclude<Key, "map">, value: string): void {
  if (key === "column") own.column = [...(own.column ?? []), value];
  else if ((own[key] ?? value) === value) Object.assign(own, { [key]: value });
  else
    throw usageError(
      `${flagOf(key)} was given before, with another value: give it once, or put FILE: before each`,
    );
}

/** Without a file's name, a label is for those of the files with that role that have it. */
async function filesOfMapping(
  role: string,
  label: string,
  path: string | undefined,
  flags: Flags,
): Promise<string[]> {
  const requests = requestsOf(flags).filter(([own]) => own === (path ?? own));
  const paths = [
    ...new Set(requests.flatMap(([own, request]) => (rolesOf(request).includes(role) ? own : []))),
  ];
  if (paths.length === 0) {
    const roles = [...new Set(requests.flatMap(([, request]) => rolesOf(request)))].join(", ");
    const fix = roles
      ? `the roles are ${roles}`
      : "it is for files of holdings, weights, groups and the like";
    throw usageError(
      `--map ${role} has no meaning for ${path === undefined ? "these files" : labelOf(path)}: ${fix}`,
    );
  }
  if (paths.length === 1) return paths;
  const having: string[] = [];
  for (const own of paths) {
    const rows = await readFile(own, flags, ({ text }) => rowsOf(openSheet(text)));
    if (rows.some(({ cells }) => findLabel(cells, label) >= 0)) having.push(own);
  }
  if (having.length > 0) return having;
  throw usageError(`--map ${role}=${label}: there is no such column in ${listNames(paths.map(labelOf))}`);
}

function ownFlags({ byFile }: Flags, path: string): FileFlags {
  const own = byFile?.get(path) ?? {};
  byFile?.set(path, own);
  return own;
}

async function setMapping(mapping: string, path: string | undefined, flags: Flags): Promise<void> {
  const [, role, label] = /^ *(\w+) *=(.*)$/s.exec(mapping) ?? [];
  if (!role) throw usageError(`--map ${mapping} names no role: write ROLE=LABEL, such as shares=Aantal`);
  for (const file of await filesOfMapping(role, label, path, flags)) {
    const own = ownFlags(flags, file);
    if (own.map && Object.hasOwn(own.map, role) && own.map[role] !== label)
      throw usageError(`--map gives ${role} both ${own.map[role]} and ${label}: keep one`);
    own.map = { ...own.map, [role]: label };
  }
}

/** A file of records has no prices, so its column is that of its role. A benchmark may be either. */
function roleOfColumn(path: string | undefined, flags: Flags): string | undefined {
  const request = requestsOf(flags).find(([own]) => own === path && own !== flags.benchmark)?.[1];
  if (!request || request.needs.length === 1 || request.isEither) return request?.needs[0];
  throw usageError(`--column has no meaning for ${path}, which has several: use --map ROLE=LABEL`);
}

export async function settleFileFlags(typed: TypedFlags, files: readonly string[]): Promise<Flags> {
  const { column, sheet, encoding, decimal, dateOrder, map, ...others } = typed;
  const flags: Flags = { ...others, byFile: new Map() };
  const paths = inputPaths(files, flags).sort((a, b) => b.length - a.length);
  for (const key of KEYS) {
    for (const text of typed[key] ?? []) {
      const path = paths.find((own) => text.startsWith(`${own}:`));
      const value = path === undefined ? text : text.slice(path.length + 1);
      // Only a label may hold a colon.
      if (path === undefined && (key === "column" ? /\.(?:csv|tsv|txt|xlsx|gz):/i : /^[^=]*:/).test(text))
        throw usageError(`${flagOf(key)} ${text} names none of the files, which are ${listNames(paths)}`);
      const role = key === "column" ? roleOfColumn(path, flags) : undefined;
      if (key === "map" || role) await setMapping(role ? `${role}=${value}` : value, path, flags);
      else set(path === undefined ? flags : ownFlags(flags, path), key, value);
    }
  }
  return flags;
}
