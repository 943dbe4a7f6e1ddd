/** The networks' loss as the formulas state it, in float64, to hold the kernels against. */
import { NETWORKS } from "../../bindings/data/networks.ts";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const relu = (values) => values.map((value) => Math.max(value, 0));
const sigmoid = (value) => 1 / (1 + Math.exp(-value));

function outputsOf(spec, parameters, days) {
  const { width } = spec;
  let used = 0;
  const layer = (inputs, outputs) => {
    const start = used;
    used += (1 + inputs) * outputs;
    return (input) => {
      const output = Array.from(parameters.subarray(start, start + outputs));
      for (let i = 0, at = start + outputs; i < inputs; i++) {
        for (let unit = 0; unit < outputs; unit++) output[unit] += input[i] * parameters[at++];
      }
      return output;
    };
  };
  let state = Array(width).fill(0);
  if (NETWORKS[spec.kind].encoder === "lstm") {
    const gatesOf = layer(days[0].length + width, 4 * width);
    let cell = state;
    for (const day of days) {
      const gates = gatesOf([...day, ...state]);
      cell = cell.map(
        (c, j) => sigmoid(gates[width + j]) * c + sigmoid(gates[j]) * Math.tanh(gates[2 * width + j]),
      );
      state = cell.map((c, j) => sigmoid(gates[3 * width + j]) * Math.tanh(c));
    }
  } else state = relu(layer(days.flat().length, width)(days.flat()));
  const hidden = relu(layer(width, width)(state));
  return layer(width, days[0].length)(hidden);
}

export function plainLoss(spec, parameters, { values, assets: { length: assets } }, months) {
  const rows = (start, end) =>
    Array.from({ length: end - start }, (_, i) => [
      ...values.subarray((start + i) * assets, (start + i + 1) * assets),
    ]);
  const { longOnly } = NETWORKS[spec.kind];
  const losses = months.map(({ start, end }) => {
    const window = rows(start - spec.window, start).map((day) => day.map(Math.log1p));
    const raw = outputsOf(spec, parameters, window).map(longOnly ? Math.exp : Math.tanh);
    const weights = raw.map((value) => value / (sum(raw.map(Math.abs)) + (longOnly ? 0 : 1e-12)));
    const logs = rows(start, end).map((day) => Math.log1p(sum(day.map((x, i) => x * weights[i]))));
    const mean = sum(logs) / logs.length;
    const variance = sum(logs.map((r) => (r - mean) ** 2)) / (logs.length - 1);
    const gain = spec.loss === "sharpe" ? mean / Math.sqrt(variance + 1e-12) : mean - variance / 2;
    return spec.penalty * sum(weights.map((weight) => (weight - 1 / assets) ** 2)) - gain;
  });
  return sum(losses) / losses.length;
}
