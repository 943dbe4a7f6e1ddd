import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { checkNetwork } from "../../bindings/data/networks.ts";
import { Random } from "../../bindings/data/random.ts";
import { LiveNetwork, networkModule } from "../../bindings/wasm/network.ts";
import { expectClose } from "../support/expect.ts";
import { market } from "./markets.ts";
import { plainLoss } from "./plain.ts";

const golden = JSON.parse(readFileSync(new URL("../golden/network.json", import.meta.url), "utf8"));
const kindOf = (encoder, longOnly) => `${encoder}-nn${longOnly ? "-sc" : ""}-i`;
const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

/** From PyTorch's outputs x inputs to our list: for each layer its biases, then a row for each input. */
function flatten(tensors) {
  const rowsOf = (matrix) => matrix[0].flatMap((_, input) => matrix.map((row) => row[input]));
  const dense = (name) => [...tensors[`${name}.bias`], ...rowsOf(tensors[`${name}.weight`])];
  const cell = () => [
    ...tensors["first.bias_ih_l0"],
    ...rowsOf(tensors["first.weight_ih_l0"]),
    ...rowsOf(tensors["first.weight_hh_l0"]),
  ];
  return [...("first.bias" in tensors ? dense("first") : cell()), ...dense("hidden"), ...dense("output")];
}

function withNetwork(spec, returns, fill, work) {
  networkModule.run((job) => {
    const network = new LiveNetwork(job, spec, returns);
    fill(network.stored());
    network.restore();
    work(network, job);
  });
}

test.each(golden)("$kind, long-only $longOnly, $loss agrees with PyTorch", (example) => {
  const { kind, longOnly, loss, penalty, inputs, nextReturns } = example;
  const rows = inputs.flatMap((window, i) => [
    ...window.map((day) => day.map(Math.expm1)),
    ...nextReturns[i],
  ]);
  const returns = { values: Float64Array.from(rows.flat()), assets: ["A", "B", "C"] };
  const months = inputs.map((_, i) => ({ start: 10 * i + 4, end: 10 * i + 10 }));
  const spec = checkNetwork({ kind: kindOf(kind, longOnly), loss, penalty, width: 5, window: 4 });
  const fill = (parameters) => parameters.set(flatten(example.parameters));
  withNetwork(spec, returns, fill, (network) => {
    const samples = network.samples(months);
    expectClose(network.predict(months.map(({ start }) => start)), example.weights.flat(), 1e-6);
    expect(network.trainEpoch(samples) / example.lossValue).toBeCloseTo(1, 5);
    const gradient = flatten(example.gradients);
    expectClose(network.gradient(), gradient, 1e-5 * largest(gradient));
    for (let step = 1; step < 5; step++) network.trainEpoch(samples);
    expect(network.meanLoss(samples) / example.lossAfterFiveAdamSteps).toBeCloseTo(1, 5);
  });
});

describe.each([
  { assets: 1, window: 1, width: 1, count: 1 },
  { assets: 2, window: 3, width: 7, count: 5 },
  { assets: 17, window: 19, width: 17, count: 3 },
  { assets: 3, window: 5, width: 67, count: 7 },
  // Long enough for the LSTM's backward pass to end early.
  { assets: 5, window: 90, width: 9, count: 63 },
])("$assets assets, window $window, width $width, $count months", ({ assets, window, width, count }) => {
  const months = Array.from({ length: count }, (_, i) => ({
    start: window + 3 * i,
    end: window + 4 * i + 2,
  })).map(({ start, end }) => ({ start, end: Math.min(end, start + 31) }));
  const returns = market(assets, months.at(-1).end, { volatility: 0.08 });

  test.each([
    ["ff", true, "sharpe"],
    ["ff", false, "ceq"],
    ["lstm", true, "ceq"],
    ["lstm", false, "sharpe"],
  ])("%s, long-only %s, %s has the finite differences of plain float64 code", (encoder, longOnly, loss) => {
    const spec = checkNetwork({ kind: kindOf(encoder, longOnly), loss, penalty: 0.003, width, window });
    const random = new Random(width);
    const fill = (parameters) =>
      parameters.set(parameters.map(() => (3 * random.uniform() - 1.5) / width ** 0.5));
    withNetwork(spec, returns, fill, (network) => {
      const parameters = Float64Array.from(network.stored());
      const lossAt = (index, shift) =>
        plainLoss(spec, parameters.with(index, parameters[index] + shift), returns, months);
      expect(network.trainEpoch(network.samples(months)) / lossAt(0, 0)).toBeCloseTo(1, 4);
      const gradient = network.gradient();
      const probes = [
        0,
        gradient.length - 1,
        ...Array.from({ length: 30 }, () => random.below(gradient.length)),
      ];
      const differences = probes.map((index) => (lossAt(index, 1e-6) - lossAt(index, -1e-6)) / 2e-6);
      const found = probes.map((index) => gradient[index]);
      expectClose(found, differences, 1e-4 * largest(differences) + 1e-9);
    });
  });
});

test.each(["ff-nn-sc-i", "lstm-nn-sc-i"])(
  "%s allocates nothing while it trains, and fits in 64 MB",
  (kind) => {
    const months = Array.from({ length: 70 }, (_, i) => ({ start: 50 + 21 * i, end: 71 + 21 * i }));
    const fill = (parameters) => parameters.fill(0.01);
    withNetwork(checkNetwork(kind), market(10, months.at(-1).end), fill, (network, job) => {
      const samples = network.samples(months);
      const top = () => job.reserve(Float32Array, 0);
      const [first, second] = [top(), top()];
      network.trainEpoch(samples);
      network.meanLoss(samples);
      network.store();
      expect(top() - second).toBe(second - first);
      expect(job.byteLength).toBeLessThan(64e6);
    });
  },
);

test.each(["ff-nn-sc-i", "lstm-nn-sc-i"])("a long run of %s leaves no denormal numbers in memory", (kind) => {
  const months = Array.from({ length: 4 }, (_, i) => ({ start: 40 + 21 * i, end: 61 + 21 * i }));
  const returns = market(3, months.at(-1).end, { edge: 0.02 });
  returns.values = returns.values.map((value, at) => (at % 3 === 1 ? value * 1e-20 : value));
  const random = new Random(1);
  const fill = (parameters) => parameters.set(parameters.map(() => random.uniform() - 0.5));
  withNetwork(checkNetwork({ kind, width: 16, window: 40 }), returns, fill, (network, job) => {
    const samples = network.samples(months);
    const isDenormal = (value) => value !== 0 && Math.abs(value) < 2 ** -126;
    const count = () => job.view(Float32Array, 0, samples.address / 4).filter(isDenormal).length;
    // Addresses and halves of doubles look like denormals too, and a few of those change.
    const before = count();
    for (let epoch = 0; epoch < 3000; epoch++) network.trainEpoch(samples);
    expect(count() - before).toBeLessThan(5);
  });
});
