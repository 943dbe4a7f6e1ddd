/** What `#workerpool` means outside Node. The build hides Node's globals from it, as some hosts imitate them. */
export { default } from "workerpool";

/** None on a host without web workers, where a study then runs on the calling thread. */
export const coreCount = (): number =>
  typeof Worker === "function" ? navigator.hardwareConcurrency || 1 : 0;
