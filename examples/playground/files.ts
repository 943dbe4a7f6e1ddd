/** The lists of files, each with its own reading settings. An entry is made once, so that it keeps the focus. */
import { DATE_ORDERS } from "../../bindings/csv/dates.ts";
import type { Reading } from "../../bindings/csv/prepare.ts";
import { INPUTS, MISSING_RULES, PERIODS } from "../../bindings/csv/types.ts";
import { element, withAttributes } from "../../bindings/report/elements.ts";
import { find } from "./faults.ts";
import { ROLES, type Role, type Upload, type Uploads } from "./messages.ts";
import { labelOf } from "./wording.ts";

/** A field has choices, or is free text with a hint. */
type Fields = Partial<Record<keyof Reading | "pairs" | "map", readonly string[] | string>>;

const TEXT_FIELDS: Fields = { decimal: [".", ","], encoding: "utf-8", sheet: "the first" };
/** These apply once the target's files are joined, so those files share them. */
const MARKET_FIELDS: Fields = {
  input: INPUTS,
  missing: MISSING_RULES,
  frequency: PERIODS,
  periodsPerYear: "from the dates",
};
const PRICE_FIELDS: Fields = {
  ...MARKET_FIELDS,
  column: "automatic",
  dateOrder: DATE_ORDERS,
  ...TEXT_FIELDS,
  from: "YYYY-MM-DD",
  to: "YYYY-MM-DD",
};

const RECORD_FIELDS: Fields = { ...TEXT_FIELDS, map: "role=column, ..." };

const FIELDS: Record<Role, Fields> = {
  target: PRICE_FIELDS,
  sources: { ...PRICE_FIELDS, pairs: "asset=column, ..." },
  holdings: { ...RECORD_FIELDS, dateOrder: DATE_ORDERS },
  benchmark: RECORD_FIELDS,
};

interface Listed extends Pick<Upload, "id" | "file"> {
  /** Files that came together have the same one, and later files a higher one. */
  batch: number;
  /** The assets of a file of prices, once it was read: 0 if it could not be. */
  width?: number;
}

const files = new Map<Element, Listed>();
let count = 0;

const listed = (entry: Element): Listed => files.get(entry) as Listed;

const entriesOf = (role: Role): Element[] => [...find(`#${role}-files`).children];
const fieldsIn = (entry: Element): HTMLInputElement[] => [
  ...entry.querySelectorAll<HTMLInputElement>("[name]"),
];

function fieldOf(name: string, choices: readonly string[] | string): Element {
  const optionOf = (value: string): Element => new Option(value || "automatic", value);
  const control =
    typeof choices === "string"
      ? withAttributes(element(document, "input"), { placeholder: choices })
      : element(document, "select", ...["", ...choices].map(optionOf));
  return element(
    document,
    "label",
    element(document, "span", labelOf(name)),
    withAttributes(control, { name }),
  );
}

function entryOf(role: Role, file: File, batch: number, onRemove: () => void): Element {
  const remove = withAttributes(element(document, "button", "remove"), {
    type: "button",
    "aria-label": `Remove ${file.name}`,
  });
  const fields = Object.entries(FIELDS[role]).map((field) => fieldOf(...field));
  const settings = element(document, "details", element(document, "summary", "How to read it"), ...fields);
  const entry = element(document, "li", element(document, "b", file.name), remove, settings);
  entry.id = `file-${count}`;
  files.set(entry, { id: count++, file, batch });
  remove.onclick = () => {
    drop(entry);
    find(`#${role}`).focus();
    onRemove();
  };
  return entry;
}

function drop(entry: Element): void {
  files.delete(entry);
  entry.remove();
}

function uploadOf(entry: Element): Upload {
  const given = fieldsIn(entry).filter(({ value }) => value !== "");
  const { column, periodsPerYear, pairs, map, ...others } = Object.fromEntries(
    given.map(({ name, value }) => [name, value]),
  );
  const reading = {
    ...others,
    ...(column && { column: [column] }),
    ...(periodsPerYear && { periodsPerYear: Number(periodsPerYear) }),
  };
  const { id, file } = listed(entry);
  return { id, file, reading, pairs, map };
}

function shareMarketFields(from: Element): void {
  for (const { name, value } of fieldsIn(from).filter((field) => field.name in MARKET_FIELDS)) {
    for (const twin of entriesOf("target").flatMap(fieldsIn)) if (twin.name === name) twin.value = value;
  }
}

export const currentUploads = (): Uploads =>
  Object.fromEntries(ROLES.map((role) => [role, entriesOf(role).map(uploadOf)])) as Uploads;

/**
 * A target of several assets replaces the files of one ticker that came before it.
 * @param widths - The assets of each file of prices, by its number.
 * @returns Whether it did, so that the rest must be read again.
 */
export function noteWidths(widths: ReadonlyMap<number, number>): boolean {
  const entries = entriesOf("target");
  for (const own of entries.map(listed)) own.width = widths.get(own.id);
  const wide = entries.map(listed).findLast(({ width = 0 }) => width > 1);
  const replaced = entries.filter((entry) => wide && listed(entry).batch < wide.batch);
  replaced.forEach(drop);
  return replaced.length > 0;
}

/** A file that is chosen again keeps its place and its settings. */
function add(role: Role, added: readonly File[], onChange: () => void): void {
  if (added.length === 0) return;
  const earlier = entriesOf(role);
  const namesakeOf = ({ name }: File) => earlier.find((entry) => listed(entry).file.name === name);
  const isSingle = role === "holdings" || role === "benchmark";
  const taken = isSingle ? added.slice(0, 1) : added;
  const isMending = taken.every(namesakeOf);
  const batch = count;
  const entries = taken.map((file) => {
    const namesake = namesakeOf(file);
    const entry = entryOf(role, file, namesake && isMending ? listed(namesake).batch : batch, onChange);
    const before = namesake ? fieldsIn(namesake) : [];
    for (const [at, { value }] of before.entries()) fieldsIn(entry)[at].value = value;
    return { entry, namesake };
  });
  for (const { entry, namesake } of entries) {
    if (namesake) namesake.after(entry);
    else find(`#${role}-files`).append(entry);
  }
  for (const entry of earlier) {
    const isWhole = role === "target" && (listed(entry).width ?? 1) !== 1;
    const isMended = entries.some(({ namesake }) => namesake === entry);
    if (isMended || isSingle || (isWhole && !isMending)) drop(entry);
  }
  if (role === "target") shareMarketFields(entriesOf(role)[0]);
  onChange();
}

/** The role of the box that is nearest to a drop among the files. Elsewhere, a file can only be a first target. */
function roleAt({ target, clientX, clientY }: DragEvent): Role | undefined {
  if (!(target instanceof Element && target.closest("#data")))
    return entriesOf("target").length === 0 ? "target" : undefined;
  const distanceTo = (role: Role): number => {
    const column = find(`#${role}-files`).parentElement as Element;
    const { left, right, top, bottom } = column.getBoundingClientRect();
    const [across, down] = [
      Math.max(0, left - clientX, clientX - right),
      Math.max(0, top - clientY, clientY - bottom),
    ];
    return column.contains(target) ? -1 : Math.hypot(across, down);
  };
  return ROLES.reduce((nearest, role) => (distanceTo(role) < distanceTo(nearest) ? role : nearest));
}

export function watchFiles(onChange: () => void): void {
  for (const role of ROLES) {
    const input = find<HTMLInputElement>(`#${role}`);
    input.onchange = () => {
      add(role, [...(input.files ?? [])], onChange);
      // Otherwise a file that was mended could not be chosen again.
      input.value = "";
    };
    find(`#${role}-files`).oninput = ({ target }) => {
      if (role === "target") shareMarketFields((target as Element).closest("li") as Element);
      onChange();
    };
  }
  // The browser would leave the page to show a file that misses the boxes.
  const isStray = ({ target, dataTransfer }: DragEvent): boolean =>
    dataTransfer?.types.includes("Files") === true &&
    !(target instanceof HTMLInputElement && target.type === "file");
  window.ondragover = (event) => {
    if (!isStray(event)) return;
    event.preventDefault();
    (event.dataTransfer as DataTransfer).dropEffect = roleAt(event) ? "copy" : "none";
  };
  window.ondrop = (event) => {
    if (!isStray(event)) return;
    event.preventDefault();
    const role = roleAt(event);
    if (role) add(role, [...(event.dataTransfer?.files ?? [])], onChange);
  };
}
