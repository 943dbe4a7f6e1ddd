/** JSON for options, which also keeps infinite numbers, maps and typed arrays. */

/** @param arrays - Takes the arrays of doubles, which then stand in the text by their place in it. */
export function toText(data: unknown, arrays?: Float64Array[]): string {
  return JSON.stringify(data, function (this: Record<string, unknown>, key: string) {
    // This is the value before any `toJSON` of its own.
    const value = this[key];
    if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
    if (arrays && value instanceof Float64Array) return { $array: String(arrays.push(value) - 1) };
    if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
    return value instanceof Map ? { $map: [...value] } : value;
  });
}

/** A record by asset cannot pass for a tag, as it holds only numbers. */
export function fromText<Data>(text: string, arrays: readonly Float64Array[] = []): Data {
  return JSON.parse(text, (_, value) => {
    if (typeof value?.$number === "string") return Number(value.$number);
    if (typeof value?.$array === "string") return arrays[Number(value.$array)];
    return Array.isArray(value?.$map) ? new Map(value.$map) : value;
  });
}
