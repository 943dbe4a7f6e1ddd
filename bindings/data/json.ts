/**
 * JSON writes a typed array as `{"0": ...}`, which nothing reads back. Those of a result have a `toJSON` that gives a
 * list. As it sits on the arrays, it survives the spreading of a result.
 */

/** For the many points of a frontier, whose time `listed` would raise by half. Only its prototype tells it from a plain array. */
export class ListedArray extends Float64Array {
  toJSON(): number[] {
    return Array.from(this);
  }
}
// Copies and slices are then plain arrays, and it prints as one.
Reflect.deleteProperty(ListedArray.prototype, "constructor");

const AS_LIST: PropertyDescriptor = { value: ListedArray.prototype.toJSON };

/** In place. The property is not enumerable, so no comparison tells the array from a plain one. */
export function listed(values: Float64Array): Float64Array {
  if ((values as Partial<ListedArray>).toJSON === undefined)
    Reflect.defineProperty(values, "toJSON", AS_LIST);
  return values;
}

/** `listed` for each array within `result`. Pass nothing that the caller owns. */
export function withJson<Result>(result: Result): Result {
  if (result instanceof Float64Array) listed(result);
  else if (Array.isArray(result)) {
    // Lists of numbers, names or dates hold no arrays, and may be long.
    if (typeof result[0] === "object") for (const item of result) withJson(item);
  } else for (const key in result) if (typeof result[key] === "object") withJson(result[key]);
  return result;
}
