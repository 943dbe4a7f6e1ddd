/** The moments that `checkMoments` has passed, by the object that it returned. */
import { listed } from "../data/json.ts";
import type { Shape } from "../data/table.ts";

export interface Checked {
  shape: Shape;
  /** The means, and then the covariance or the other parts of a factor model. No caller can reach them. */
  values: Float64Array;
}

/** `copies` are the parts that a caller has read since the last use. */
const sealed = new WeakMap<object, Checked & { copies?: Record<string, Float64Array> }>();

/**
 * A frozen object with these labels, whose other fields are copies of `parts`. Each is made at its first read.
 * @param parts - Views of `checked.values`.
 */
export function seal<Labels extends object, Part extends string>(
  checked: Checked,
  parts: Record<Part, Float64Array>,
  labels: Labels,
): Labels & Record<Part, Float64Array> {
  const entry: NonNullable<ReturnType<typeof sealed.get>> = { ...checked, copies: undefined };
  const model = {};
  for (const [name, part] of Object.entries<Float64Array>(parts)) {
    const get = (): Float64Array => {
      entry.copies ??= {};
      entry.copies[name] ??= listed(part.slice());
      return entry.copies[name];
    };
    Object.defineProperty(model, name, { enumerable: true, get });
  }
  sealed.set(model, entry);
  return Object.freeze(Object.assign(model, labels)) as Labels & Record<Part, Float64Array>;
}

/**
 * What was checked, if `input` is such an object. A caller may have written to its copies, and to look would take as
 * long as a solve. So they are dropped: what it shows after a call is what the call used.
 */
export function unseal(input: object): Checked | undefined {
  const entry = sealed.get(input);
  if (entry) entry.copies = undefined;
  return entry;
}
