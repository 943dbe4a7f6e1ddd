/** Training at batch 64, window 50 and 10 assets: from the same first parameters to the same weights. */

import { checkNetwork } from "../../bindings/data/networks.ts";
import { deriveSeed, Random } from "../../bindings/data/random.ts";
import { sliceRows } from "../../bindings/data/table.ts";
import { drawParameters } from "../../bindings/network/fit.ts";
import { layersOf, parameterCount } from "../../bindings/wasm/network.ts";
import { trainNetwork } from "../../dist/network/index.js";
import { largestGap, race } from "../harness.ts";
import { factorMarket } from "../markets.ts";
import { jaxTrainer } from "../peers/network-jax.ts";

const [batch, days, assets] = [64, 21, 10];
/** The first three months lack a full window, and the rest make one batch. */
const starts = Array.from({ length: batch }, (_, sample) => (3 + sample) * days);
const returns = factorMarket(assets, (3 + batch) * days);
const around = (from: number, to: number): number[] =>
  starts.flatMap((start) => [...sliceRows(returns, start + from, start + to).values]);

for (const { kind, epochs, target } of [
  { kind: "ff-nn-sc-iii", epochs: 100, target: 3 },
  { kind: "lstm-nn-sc-v", epochs: 25, target: 5 },
] as const) {
  const spec = checkNetwork({ kind, epochs, stopOn: "never" });
  const parameters = new Float32Array(parameterCount(spec, assets));
  drawParameters(parameters, layersOf(spec, assets), new Random(deriveSeed(spec.seed, 0)));
  const trainInJax = jaxTrainer({
    ...spec,
    isLstm: kind.startsWith("lstm"),
    batch,
    days,
    assets,
    inputs: Float32Array.from(around(-spec.window, 0), Math.log1p),
    nextReturns: Float32Array.from(around(0, days)),
    parameters,
  });
  await trainInJax(epochs);
  const firstWindow = sliceRows(returns, 0, starts[0]);
  // Our time includes the checks, the set-up and the logs of the inputs. The peer's does not, nor its compiling.
  await race<ArrayLike<number>>({
    work: `Train ${kind}, ${epochs} steps of ${batch} samples`,
    target,
    ours: () => trainNetwork(returns, spec).allocate(firstWindow).weights,
    peers: { "@jax-js/jax": async () => Array.from(await trainInJax(epochs)).slice(0, assets) },
    gap: largestGap,
    // Rounding in float32 grows over the steps. Training itself moves these weights far more.
    tolerance: 1e-4,
  });
}
