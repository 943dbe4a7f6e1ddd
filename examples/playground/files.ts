/** The lists of files, each with its own reading settings. An entry is made once, so that it keeps the focus. */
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
  dateOrder: ["dmy", "mdy", "ymd"],
  ...TEXT_FIELDS,
  from: "YYYY-MM-DD",
  to: "YYYY-MM-DD",
};

const FIELDS: Record<Role, Fields> = {
  target: PRICE_FIELDS,
  sources: { ...PRICE_FIELDS, pairs: "asset=column, ..." },
  holdings: { ...TEXT_FIELDS, map: "role=column, ..." },
};

const files = new Map<Element, Omit<Upload, "reading">>();
let count = 0;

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

function entryOf(role: Role, file: File, onRemove: () => void): Element {
  const remove = withAttributes(element(document, "button", "remove"), {
    type: "button",
    "aria-label": `Remove ${file.name}`,
  });
  const fields = Object.entries(FIELDS[role]).map((field) => fieldOf(...field));
  const settings = element(document, "details", element(document, "summary", "How to read it"), ...fields);
  const entry = element(document, "li", element(document, "b", file.name), remove, settings);
  entry.id = `file-${count}`;
  files.set(entry, { id: count++, file });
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
  return { ...(files.get(entry) as Upload), reading, pairs, map };
}

function shareMarketFields(from: Element): void {
  for (const { name, value } of fieldsIn(from).filter((field) => field.name in MARKET_FIELDS)) {
    for (const twin of entriesOf("target").flatMap(fieldsIn)) if (twin.name === name) twin.value = value;
  }
}

export function currentUploads(): Uploads {
  const uploadsOf = (role: Role): Upload[] => entriesOf(role).map(uploadOf);
  return { target: uploadsOf("target"), sources: uploadsOf("sources"), holdings: uploadsOf("holdings") };
}

/** @param isWhole - Whether a file is a target by itself, which the next one replaces. Single tickers gather. */
export function watchFiles(onChange: () => void, isWhole: (id: number) => boolean): void {
  const add = (role: Role, added: File[]): void => {
    if (added.length === 0) return;
    for (const entry of entriesOf(role)) {
      const { id, file } = files.get(entry) as Upload;
      const isMended = added.some(({ name }) => name === file.name);
      if (isMended || role === "holdings" || (role === "target" && isWhole(id))) drop(entry);
    }
    find(`#${role}-files`).append(...added.map((file) => entryOf(role, file, onChange)));
    if (role === "target") shareMarketFields(entriesOf(role)[0]);
    onChange();
  };
  for (const role of ROLES) {
    const input = find<HTMLInputElement>(`#${role}`);
    input.onchange = () => {
      add(role, [...(input.files ?? [])]);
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
  window.ondragover = (event) => !isStray(event);
  window.ondrop = (event) => {
    if (!isStray(event)) return;
    event.preventDefault();
    add("target", [...(event.dataTransfer?.files ?? [])]);
  };
}
