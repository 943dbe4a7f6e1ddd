/** The last release, 0.2.0 at commit a7f6b9d, as a peer. `CROSSFOLIO_RELEASED` names its folder. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";

export type Library = typeof import("../dist/index.js");

/** `undefined`, with a notice, if no folder is set. */
export async function releasedBuild(): Promise<Library | undefined> {
  const folder = process.env.CROSSFOLIO_RELEASED;
  if (folder) return import(pathToFileURL(join(folder, "dist/index.js")).href);
  console.log("(left out: set CROSSFOLIO_RELEASED to a folder with a build of version 0.2.0)");
}
