/** A network for `optimize`: trained now or loaded, and kept if asked. */
import { counted } from "../csv/wording.ts";
import type { NetworkSpec } from "../data/networks.ts";
import { excerptOf } from "../decisions/market.ts";
import type { Policy } from "../decisions/protocol.ts";
import { Network, trainNetwork } from "../network/model.ts";
import { holdEligible } from "../network/strategy.ts";
import { readBytes, writeFile } from "./files.ts";
import type { Flags } from "./flags.ts";
import { about, type Log } from "./terminal.ts";

const load = async (path: string): Promise<Network> => {
  const bytes = await readBytes(path);
  return about(path, () => Network.load(new TextDecoder().decode(bytes)));
};

/** A strategy on the eligible assets, to be scored like any other. Call `keep` once it has decided. */
export async function networkPolicy(
  spec: NetworkSpec | undefined,
  { loadNetwork, saveNetwork }: Flags,
  log: Log,
): Promise<Policy & { keep(): Promise<void> }> {
  let network = loadNetwork === undefined ? undefined : await load(loadNetwork);
  return {
    name: network?.spec.name ?? (spec as NetworkSpec).kind,
    follow({ target: { table } }, ask) {
      ask(({ window, eligible }) => {
        // A saved network needs all its assets as input, eligible or not.
        const [isKnown, isEligible] = [new Set(network?.assets), new Set(eligible)];
        const columns = [...table.assets.keys()].filter(
          (i) => isEligible.has(i) || isKnown.has(table.assets[i]),
        );
        const rows = excerptOf(table, window, columns);
        network ??= trainNetwork(rows, spec);
        const days = counted(network.spec.window, "row");
        log.note(
          `Network ${network.spec.name}: trained for ${counted(network.epochs, "epoch")}, decides from the last ${days}`,
        );
        return {
          weights: holdEligible(
            network.allocate(rows).weights,
            columns,
            eligible,
            new Float64Array(table.assets.length),
          ),
        };
      });
      return { warnings: [] };
    },
    async keep() {
      if (network && saveNetwork !== undefined) await writeFile(saveNetwork, network.save());
    },
  };
}
