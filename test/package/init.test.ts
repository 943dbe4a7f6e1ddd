import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { init, minVariance } from "../../bindings/index.ts";
import { expectError } from "../support/expect.ts";

const bytesOf = (name) => readFileSync(`bindings/wasm/generated/${name}.wasm`);

test("init refuses a module of another release, the networks' and mere bytes, and keeps its own", () => {
  init(new WebAssembly.Module(bytesOf("core")));
  const otherRelease = bytesOf("core");
  otherRelease[otherRelease.length - 1] ^= 1;
  const modules = [otherRelease, bytesOf("network")].map((bytes) => new WebAssembly.Module(bytes));
  for (const module of [...modules, bytesOf("core")])
    expectError(() => init(module), "option", /core\.wasm from this release/);
  const covariance = [
    [0.04, 0],
    [0, 0.01],
  ];
  expect(minVariance({ mean: [0.1, 0.05], covariance }).weights[0]).toBeCloseTo(0.2, 12);
});
