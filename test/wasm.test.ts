import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Status } from "../bindings/wasm/status.ts";

test("only bindings/wasm calls kernels or touches their memory", () => {
  const outside = readdirSync("bindings", { recursive: true }).filter(
    (file) => file.endsWith(".ts") && !/^wasm|generated/.test(file),
  );
  const touches = /\bkernels\.\w|\bjob\.(?:reserve|put|share|take|read|readInto|write|view)\(|wasm\/boundary/;
  expect(outside.length).toBeGreaterThan(100);
  expect(outside.filter((file) => touches.test(readFileSync(join("bindings", file), "utf8")))).toEqual([]);
});

test("both sides number the statuses alike, and agree on which are failures", () => {
  const source = readFileSync("assembly/problem/status.ts", "utf8");
  const theirs = Array.from(source.matchAll(/^ {2}(\w)(\w+) = (\d+),/gm), ([, first, rest, value]) => [
    first.toLowerCase() + rest,
    Number(value),
  ]);
  expect(Object.fromEntries(theirs)).toMatchObject(Status);
  const firstFailure = (text) => /status >= Status\.(\w+)/.exec(text)[1].toLowerCase();
  expect(firstFailure(readFileSync("bindings/wasm/status.ts", "utf8"))).toBe(firstFailure(source));
});
