/** Native peers run in the Python that `CROSSFOLIO_PYTHON` names. Each script reads doubles and prints JSON. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export interface Timed<Answer> {
  name: string;
  ms: number;
  answer: Answer;
}

const python = process.env.CROSSFOLIO_PYTHON;
/** The first two would hold OpenBLAS to an older kernel than its best. */
const env = {
  ...process.env,
  OPENBLAS_CORETYPE: undefined,
  OPENBLAS_L2_SIZE: undefined,
  PYTHONDONTWRITEBYTECODE: "1",
};

/** Says so where races are left out for want of it. */
export function hasPython(): boolean {
  if (!python)
    console.log("(left out: set CROSSFOLIO_PYTHON to a Python with the packages of docs/benchmarks.md)");
  return Boolean(python);
}

export function runPython<Result>(
  script: string,
  args: readonly unknown[],
  ...inputs: ArrayBufferView[]
): Result {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const input = Buffer.concat(
    inputs.map((part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength)),
  );
  const output = execFileSync(python as string, [path, ...args.map(String)], {
    input,
    env,
    maxBuffer: 2 ** 30,
  });
  return JSON.parse(output.toString());
}
