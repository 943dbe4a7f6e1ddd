/** What `#workerpool` means under Node. */
import { availableParallelism } from "node:os";

export { default } from "workerpool";

/** The cores that this process may use, which a CPU limit makes fewer than the machine has. */
export const coreCount = (): number => availableParallelism();
