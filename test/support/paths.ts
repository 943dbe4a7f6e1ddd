/** Forces and bars the paths of `assembly/plan.ts`, by name. */
import { readFileSync } from "node:fs";
import { core } from "../../bindings/wasm/core.ts";

export const PATHS = readFileSync("assembly/plan.ts", "utf8")
  .match(/enum Path \{(.*?)\}/s)[1]
  .match(/(?<=^ {2})\w+(?=,)/gm);

const bitOf = (path) => 1n << BigInt(PATHS.indexOf(path));
const bitsOf = (paths) => paths.reduce((bits, path) => bits | bitOf(path), 0n);

/** Returns the paths that were taken since the last call. */
export function steer(force = [], bar = []) {
  const taken = core.run((job) => job.kernels.steer(bitsOf(force), bitsOf(bar)));
  return PATHS.filter((path) => taken & bitOf(path));
}
