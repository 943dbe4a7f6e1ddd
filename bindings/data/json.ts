/**
 * JSON writes a typed array as `{"0": ...}`, which nothing reads back. Those of a result have a `toJSON` that gives a
 * list. As it sits on the arrays, it survives the spreading of a result.
 */

const AS_LIST: PropertyDescriptor = {
  value: function toJSON(this: Float64Array): number[] {
    return Array.from(this);
  },
};
const LISTED: object = Object.create(Float64Array.prototype, { toJSON: AS_LIST });

/** In place. The property is not enumerable, so no comparison tells the array from a plain one. */
export function listed(values: Float64Array): Float64Array {
  if (!("toJSON" in values)) Reflect.defineProperty(values, "toJSON", AS_LIST);
  return values;
}

/**
 * For the many points of a frontier, whose time `listed` would double. These inherit the property, which
 * `assert.deepStrictEqual` does notice.
 */
export const listedInBulk = (values: Float64Array): Float64Array => Object.setPrototypeOf(values, LISTED);

/** `listed` for each array within `result`. Pass nothing that the caller owns. */
export function withJson<Result>(result: Result): Result {
  if (result instanceof Float64Array) listed(result);
  else if (Array.isArray(result)) {
    // Lists of numbers, names or dates hold no arrays, and may be long.
    if (typeof result[0] === "object") for (const item of result) withJson(item);
  } else for (const key in result) if (typeof result[key] === "object") withJson(result[key]);
  return result;
}
