/** Messages that name options. Each interface shows its own control for an option: a key, a flag or a field. */

/** An option that a message advises, with the values that would do. */
export interface Control {
  option: string;
  values: readonly string[];
}

/** Text, and the options named within it. */
export type Message = readonly (string | Control)[];

export const control = (option: string, ...values: string[]): Control => ({ option, values });

/** Writes a message, in which others may be nested. @example phrase`set ${control("input", "returns")}` */
export function phrase(
  texts: TemplateStringsArray,
  ...inserts: (string | number | Control | Message)[]
): Message {
  const parts = texts.flatMap((text, at) => [text, inserts[at] ?? ""].flat());
  return parts.map((part) => (typeof part === "number" ? `${part}` : part)).filter((part) => part !== "");
}

/** A value of `map` is written `role=label`. */
const asValue = (option: string, value: string): string =>
  option === "map" ? value.replace(/(.*?)=(.*)/, '{ $1: "$2" }') : JSON.stringify(value);

const asKey = ({ option, values }: Control): string =>
  values.length === 0
    ? `the option ${option}`
    : `${option}: ${values.map((value) => asValue(option, value)).join(" or ")}`;

/** @param show - By default, an option is shown as the library takes it: `dateOrder: "dmy"`. */
export const render = (message: Message, show: (control: Control) => string = asKey): string =>
  message.map((part) => (typeof part === "string" ? part : show(part))).join("");

/** The message of an error or a warning, with its options kept apart. */
export const partsOf = ({ message, parts }: { message: string; parts?: Message }): Message =>
  parts ?? [message];

/** The fields of a warning that names options. */
export const worded = (parts: Message): { message: string; parts: Message } => ({
  message: render(parts),
  parts,
});

/** A sum of money, the same in every locale: 1,234,567.89. */
export const showSum = (sum: number): string =>
  sum
    .toFixed(2)
    .replace(/^-(?=0\.00$)/, "")
    .replace(/\B(?=(\d{3})+\.)/g, ",");
