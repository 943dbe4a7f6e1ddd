/** Decides which column of a table fills each role. */
import { CrossfolioError, listNames } from "../data/errors.ts";
import { control, type Message, phrase } from "../data/message.ts";
import { currencyIn, isCurrency } from "./currencies.ts";
import { findLabel, isShortLabel, isTypeLabel, NO, YES } from "./labels.ts";
import { isMissing } from "./numbers.ts";
import { impliedUnit, type Label, mayBeCount, type Role, rankOf, roleNamed, type Unit } from "./roles.ts";
import { holdsForMost } from "./sheet.ts";
import { isFigure, type RecordTable } from "./tables.ts";
import { quoted } from "./wording.ts";

export interface Request {
  /** The table must fill one of these roles, and has names beside them. */
  needs: readonly string[];
  /** Roles that are read if the table has them. */
  takes?: readonly string[];
  /** One of `needs` is as good as another, so numbers under other labels are no misspelt ones. */
  isEither?: boolean;
  /** The rows are trades, which must otherwise not pass for positions. */
  isOfTrades?: boolean;
  /** For a role that has another unit than usual here. */
  units?: Record<string, Role["holds"]>;
}

/** The label of the column for each role that the user has named. */
export type RoleMap = Readonly<Record<string, string>>;

/** The column of each role that is filled. */
export type Columns = Map<string, number>;

const UNIT_NAMES = { count: "a count", money: "money", fraction: "a fraction or a percentage" };
const SIDES = /^(?:long|short)(?: sell| sale)?$/i;
/** A gain is long or short too. */
const TERM = /term|period|gain|duration|horizon|maturity/i;

const askFor = (role: string): Message => phrase`${control("map", `${role}=LABEL`)}`;

/** Whether a label names a role, by the user's word or its own. */
export function fills(label: Label, role: string, map: RoleMap): boolean {
  if (Object.hasOwn(map, role)) return findLabel([label.text], map[role]) === 0;
  return rankFor(label, role) < Infinity;
}

function rankFor(label: Label, role: string): number {
  if (label.text.toLowerCase() === role.toLowerCase() && role !== "name") return role === "date" ? 2 : -1;
  return label.forms.includes(role.toLowerCase()) && role !== "name" ? 0 : rankOf(label, roleNamed(role));
}

/** The first of the items with the highest merits, of which each counts only if those before it are equal. */
export function bestBy<Item>(
  items: readonly Item[],
  meritsOf: (item: Item) => (number | boolean)[],
): Item | undefined {
  const rated = items.map((item) => ({ item, merits: meritsOf(item).map(Number) }));
  return rated.sort((a, b) => b.merits.map((merit, at) => merit - a.merits[at]).find(Boolean) ?? 0)[0]?.item;
}

class Placer {
  readonly columns: Columns = new Map();
  readonly #labels: Label[];
  /** Each column's cells that hold anything. */
  readonly #cells: string[][];
  readonly #map: RoleMap;
  readonly #request: Request;

  constructor({ labels, rows }: RecordTable, request: Request, map: RoleMap) {
    this.#request = request;
    this.#labels = labels;
    this.#cells = labels.map(() => []);
    for (const { cells } of rows)
      for (const [at, cell] of cells.entries()) if (!isMissing(cell)) this.#cells[at]?.push(cell);
    this.#map = map;
  }

  get #free(): number[] {
    const taken = new Set(this.columns.values());
    return [...this.#labels.keys()].filter((at) => !taken.has(at));
  }

  #holdsNumbers(at: number): boolean {
    return holdsForMost(this.#cells[at], isFigure);
  }

  #list(columns: readonly number[]): string {
    return listNames(columns.map((at) => this.#labels[at].text || `column ${at + 1}`));
  }

  #unitOf(role: string): Role["holds"] {
    return this.#request.units?.[role] ?? roleNamed(role).holds;
  }

  /** The unit that a column's label or cells state, if it is not the role's. */
  #otherUnit(at: number, role: string, implied?: Unit): Unit | undefined {
    const holds = this.#unitOf(role);
    if (holds === "text" || holds === "number") return undefined;
    const figures = this.#cells[at].filter(isFigure);
    const isMoney = holdsForMost(figures, (cell) => currencyIn(cell) !== undefined);
    const isFraction = holdsForMost(figures, (cell) => /%|bp/i.test(cell));
    const unit = isMoney ? "money" : isFraction ? "fraction" : (this.#labels[at].unit ?? implied);
    return unit === holds ? undefined : unit;
  }

  #take(role: string, at: number, implied?: Unit): void {
    const unit = this.#otherUnit(at, role, implied);
    if (unit) {
      const wanted = UNIT_NAMES[this.#unitOf(role) as Unit];
      const fix = this.#otherUnit(at, role) ? "" : phrase`, or say that this is one with ${askFor(role)}`;
      throw new CrossfolioError(
        "unit",
        phrase`${quoted(this.#list([at]))} holds ${UNIT_NAMES[unit]}, but the ${role} must be ${wanted}: give a column of that${fix}`,
      );
    }
    this.columns.set(role, at);
  }

  byMap(role: string): void {
    const texts = this.#labels.map(({ text }) => text);
    const at = findLabel(texts, this.#map[role]);
    if (at < 0) {
      throw new CrossfolioError(
        "unknown-column",
        phrase`no column is named ${quoted(this.#map[role])}: choose one of ${listNames(texts.filter(Boolean))} with ${askFor(role)}`,
      );
    }
    this.#take(role, at);
  }

  /** @param isNeeded - Two columns that fit as well are then refused, and else the first is taken. */
  byLabel(role: string, isNeeded: boolean): void {
    const isText = roleNamed(role).holds === "text";
    const ranked = this.#free
      .map((at) => ({ at, rank: rankFor(this.#labels[at], role) }))
      .filter(({ at, rank }) => rank < Infinity && !this.#otherUnit(at, role))
      .filter(({ at }) =>
        isText ? role !== "description" || !this.#holdsNumbers(at) : !this.#holdsSides(at),
      );
    const best = ranked.filter(({ rank }) => ranked.every((other) => rank <= other.rank)).map(({ at }) => at);
    if (best.length > 1 && isNeeded) {
      throw new CrossfolioError(
        "ambiguous-column",
        phrase`${this.#list(best)} may each hold the ${role}: keep a header such as name,${role}, or choose with ${askFor(role)}`,
      );
    }
    if (best.length > 0) this.columns.set(role, best[0]);
  }

  /** The letters alone are also sizes, so they count only under a label such as `Position`. */
  #holdsSides(at: number): boolean {
    const mayAbbreviate = rankFor(this.#labels[at], "shares") < Infinity;
    return holdsForMost(
      this.#cells[at],
      (cell) => SIDES.test(cell) || (mayAbbreviate && /^[LS]$/.test(cell)),
    );
  }

  /** Sides stand under many labels, and among other words as in `Cash`, `Margin` and `Short`, or as a yes under `Short`. */
  bySides(): void {
    const hasShorts = (at: number): boolean => {
      const [{ text }, cells] = [this.#labels[at], this.#cells[at]];
      if (isShortLabel(text))
        return cells.length > 0 && cells.every((cell) => YES.test(cell) || NO.test(cell));
      const isShort = (cell: string): boolean => /^short(?: sell| sale)?$/i.test(cell);
      const isSided = this.#holdsSides(at);
      return (
        !TERM.test(text) &&
        (cells.some(isShort) ? isSided || isTypeLabel(text) : isSided && cells.includes("S"))
      );
    };
    const at = this.#free.find(hasShorts);
    if (at !== undefined) this.columns.set("side", at);
  }

  /** Codes such as `EUR`, alone or before a sum, tell a row's currency under any label. */
  byCurrencies(): void {
    const isCoded = (cell: string): boolean =>
      /^[A-Z]{2}\w(?: |$)/.test(cell) && isCurrency(cell.slice(0, 3));
    const at = this.#free.find((own) => holdsForMost(this.#cells[own], isCoded));
    if (at !== undefined) this.columns.set("currency", at);
  }

  /** The column that has most of the data's names, or else the one whose label says so, or else the first of text. */
  byNames(isAsset: (cell: string) => boolean): void {
    const best = bestBy(this.#free, (at) => {
      const distinct = new Set(this.#cells[at]);
      const matches = [...distinct].filter(isAsset).length;
      const rank = rankOf(this.#labels[at], roleNamed("name"));
      // A rating such as A or C is a ticker too, and a fund's own ticker stands on each of its rows.
      const isSure = matches > 0 && rank < 2 && distinct.size > 1;
      return [isSure, matches, distinct.size > 0, -rank, !this.#holdsNumbers(at)];
    });
    if (best !== undefined) this.columns.set("name", best);
  }

  /** An amount is money, unless a price and a value stand beside it. */
  byAmount(): void {
    const at = this.#free.find((own) => this.#labels[own].forms[0] === "amount");
    if (at !== undefined && this.columns.has("price") && this.columns.has("value")) this.#take("shares", at);
  }

  /** The columns that could fill one of `needs`, but for their labels. Row numbers have none. */
  #spare(): number[] {
    const { needs, takes = [] } = this.#request;
    const hasHeader = this.#labels.some(({ text }) => text !== "");
    const isText = (role: string): boolean => roleNamed(role).holds === "text";
    const others = takes.flatMap((role) => (isText(role) ? [] : (this.columns.get(role) ?? [])));
    return [...this.#free, ...others]
      .filter((at) => this.#cells[at].length > 0 && (isText(needs[0]) || this.#holdsNumbers(at)))
      .filter((at) => !(hasHeader && at === 0 && this.#labels[at].text === ""));
  }

  /** Columns whose labels say nothing fill the roles if there is no other way to read them. */
  byElimination(): void {
    const { needs, isEither } = this.#request;
    const spare = this.#spare();
    const missing = needs.filter((role) => !this.columns.has(role));
    const isSingle = needs.length === 1 || isEither;
    if (missing.length < needs.length) {
      // Numbers under another label may be a misspelt limit, which must not be dropped in silence.
      if (isSingle || missing.length === 0 || spare.length === 0) return;
    } else if (isSingle && spare.length === 1) {
      const label = this.#labels[spare[0]];
      this.#take(needs[0], spare[0], impliedUnit(label, roleNamed(needs[0])));
      if (needs[0] !== "shares" || mayBeCount(label)) return;
    } else if (spare.length === needs.length && this.#labels.every(({ text }) => text === "")) {
      for (const [index, role] of needs.entries()) this.#take(role, spare[index]);
      return;
    }
    const others = [...this.#labels.keys()].filter((at) => at !== this.columns.get("name"));
    const header = `name,${isSingle ? needs[0] : needs.join(",")}`;
    throw new CrossfolioError(
      "unknown-column",
      phrase`no label says which column holds the ${missing[0]}: use a header such as ${header}, or choose one of ${this.#list(others)} with ${askFor(missing[0])}`,
    );
  }
}

/** @throws CrossfolioError if the table does not fill what is needed. */
export function placeRoles(
  table: RecordTable,
  request: Request,
  map: RoleMap,
  isAsset: (cell: string) => boolean,
): Columns {
  const { needs, takes = [] } = request;
  const placer = new Placer(table, request, map);
  const { columns } = placer;
  const isOpen = (role: string): boolean => !columns.has(role);
  for (const role of Object.keys(map)) placer.byMap(role);
  for (const role of needs.filter(isOpen)) placer.byLabel(role, !request.isEither || role === needs[0]);
  if (isOpen("name")) placer.byNames(isAsset);
  for (const role of takes.filter(isOpen)) placer.byLabel(role, false);
  if (takes.includes("side") && isOpen("side")) placer.bySides();
  if (takes.includes("currency") && isOpen("currency")) placer.byCurrencies();
  if (needs.includes("shares") && isOpen("shares")) placer.byAmount();
  if (needs.length > 0) placer.byElimination();
  if (columns.has("name")) return columns;
  throw new CrossfolioError(
    "header",
    phrase`no column is left for the names: choose it with ${askFor("name")}`,
  );
}
