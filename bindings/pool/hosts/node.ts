/** What `#workerpool` means under Node. */
import { availableParallelism } from "node:os";

export { default } from "workerpool";

/** The cores on which this process may be scheduled. */
export const coreCount = (): number => availableParallelism();
