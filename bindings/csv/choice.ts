/** Chooses among the tables of a file those that hold what is asked for. */
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { isNoName, isTotalName } from "./labels.ts";
import { bestBy, type Columns, fills, placeRoles, type Request, type RoleMap } from "./placement.ts";
import { isEventLabel } from "./roles.ts";
import type { Names } from "./spellings.ts";
import { isFigure, type RecordTable } from "./tables.ts";
import { quoted } from "./wording.ts";

export interface ChosenTable extends RecordTable {
  columns: Columns;
}

const EVENT_TITLE = /^(?:closed positions|reali[sz]ed|watch ?list|(?:open )?orders|trades|transactions)\b/i;

/** The table with its columns, or the reason why it does not serve. */
function place(
  table: RecordTable,
  request: Request,
  map: RoleMap,
  names: Names,
): ChosenTable | CrossfolioError {
  try {
    return { ...table, columns: placeRoles(table, request, map, (cell) => names.find(cell) !== undefined) };
  } catch (error) {
    if (error instanceof CrossfolioError) return error;
    throw error;
  }
}

const headerOf = ({ labels }: RecordTable): string => labels.map(({ text }) => text).join("\n");

const namesIn = ({ rows, columns }: ChosenTable): string[] =>
  rows
    .filter(({ cells }) => cells.some(isFigure))
    .map(({ cells }) => cells[columns.get("name") as number] ?? "")
    .filter((name) => !isNoName(name) && !isTotalName(name));

/**
 * The table that fills the roles best, and those that continue it: under the same header, as for each of several
 * accounts, or with other names under the same labels for names and numbers, as for a fund's bonds.
 */
export function chooseTables(
  tables: readonly RecordTable[],
  request: Request,
  map: RoleMap,
  names: Names,
): ChosenTable[] {
  const { needs } = request;
  const eventOf = ({ labels, title = "" }: RecordTable): string | undefined =>
    needs.includes("shares") && !request.isOfTrades
      ? (labels.find(isEventLabel)?.text ?? EVENT_TITLE.exec(title)?.[0])
      : undefined;
  const candidates = tables.map((table) => ({ table, placed: place(table, request, map, names) }));
  const best = bestBy(candidates, ({ table, placed }) => [
    eventOf(table) === undefined,
    Boolean(request.isOfTrades) && table.labels.some(isEventLabel),
    table.rows.some(({ cells }) => cells.some((cell) => names.find(cell) !== undefined)),
    table.labels.some((label) => needs.some((role) => fills(label, role, map))),
    placed instanceof CrossfolioError ? 0 : placed.columns.size,
    table.rows.length,
  ]);
  if (!best) return [];
  const { placed: main } = best;
  if (main instanceof CrossfolioError) throw main;
  const event = eventOf(main);
  if (event !== undefined && map.shares === undefined) {
    const fix = phrase`export the positions, or if these are, name their column with ${control("map", "shares=LABEL")}`;
    throw new CrossfolioError("header", phrase`${quoted(event)} belongs to a list of trades: ${fix}`);
  }
  const header = headerOf(main);
  const listed = new Set(namesIn(main));
  const roles = ["name", ...needs.filter((role) => main.columns.has(role)).slice(0, 1)];
  const alike = Object.fromEntries(
    roles.map((role) => [role, main.labels[main.columns.get(role) as number].text]),
  );
  return tables.flatMap((table) => {
    if (headerOf(table) === header)
      return eventOf(table) !== event ? [] : { ...table, columns: main.columns };
    const other = eventOf(table) === undefined && place(table, request, alike, names);
    return !other || other instanceof CrossfolioError || namesIn(other).some((name) => listed.has(name))
      ? []
      : other;
  });
}
