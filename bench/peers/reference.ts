/** Times one piece of `TWIN_WORK` on the reference. It has its own process, as its loops run slower beside WebAssembly. */
import * as reference from "../../dist/reference/index.js";
import { measure } from "../harness.ts";
import { TWIN_WORK } from "../twin-work.ts";

const { run } = TWIN_WORK[Number(process.argv[2])];
const { ms, answer } = await measure(() => run(reference));
console.log(JSON.stringify({ ms, answer: Array.from(answer) }));
