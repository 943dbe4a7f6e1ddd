/** A trained network as JSON text, with a format version and a checksum. */
import { CrossfolioError, describe } from "../data/errors.ts";
import { checkNetwork, type NetworkSpec } from "../data/networks.ts";
import { parameterCount } from "../wasm/network.ts";

/** All that a trained network consists of. */
export interface NetworkState {
  spec: Required<NetworkSpec>;
  assets: readonly string[];
  epochs: number;
  parameters: Float32Array;
}

const FORMAT = "crossfolio-network";
const VERSION = 1;
/** Enough to give back every float32 exactly. */
const DIGITS = 9;

/** FNV-1a. It covers the parsed content, so a file stays valid when an editor reindents it. */
function checksumOf(content: unknown): string {
  const text = JSON.stringify(content ?? null);
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

export function writeNetwork({ spec, assets, epochs, parameters }: NetworkState): string {
  const decimals = Array.from(parameters, (value) => Number(value.toPrecision(DIGITS)));
  const network = { spec, assets, epochs, parameters: decimals };
  return `${JSON.stringify({ format: FORMAT, version: VERSION, checksum: checksumOf(network), network })}\n`;
}

function damaged(symptom: string, cause?: unknown): CrossfolioError {
  const message = `this is no saved network, or a damaged one (${symptom}): restore the file or train again`;
  return new CrossfolioError("network-file", message, { cause });
}

function parse(saved: string | Uint8Array | ArrayBuffer): Record<string, unknown> | null {
  try {
    // Trimming also drops a byte order mark.
    return JSON.parse(typeof saved === "string" ? saved.trimStart() : new TextDecoder().decode(saved));
  } catch (cause) {
    throw damaged("expected a file's content as whole JSON text, not its path or a part", cause);
  }
}

export function readNetwork(saved: string | Uint8Array | ArrayBuffer): NetworkState {
  const file = parse(saved);
  if (file?.format !== FORMAT) throw damaged(`its format is not "${FORMAT}"`);
  if (file.version !== VERSION) {
    const versions = `format version ${describe(file.version)}, but this release reads ${VERSION}`;
    throw new CrossfolioError("network-version", `the saved network has ${versions}: upgrade crossfolio`);
  }
  if (file.checksum !== checksumOf(file.network)) throw damaged("its checksum does not match");

  // Another program may have written the file, checksum and all, and the kernels trust their sizes.
  const { spec: savedSpec, assets, epochs, parameters } = (file.network ?? {}) as NetworkState;
  if (!(Array.isArray(assets) && assets.length > 0 && Array.isArray(parameters))) {
    throw damaged("it lacks its assets or its parameters");
  }
  const spec = checkNetwork(savedSpec);
  if (parameters.length !== parameterCount(spec, assets.length) || !parameters.every(Number.isFinite)) {
    throw damaged("its parameters do not fit its shape");
  }
  return { spec, assets, epochs, parameters: Float32Array.from(parameters) };
}
