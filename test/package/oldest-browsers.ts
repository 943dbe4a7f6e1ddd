/** What the oldest supported browsers lack, by MDN's compatibility data. */
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { api, javascript } = require("@mdn/browser-compat-data");
const oldest = require("../../package.json").browserslist.map((entry) => entry.toLowerCase().split(" >= "));

const isMissing = ({ __compat }) =>
  __compat &&
  oldest.some(([browser, version]) =>
    [__compat.support[browser]].flat().every(({ version_added: added, flags, prefix }) => {
      return !added || flags || prefix || !(Number(added.replace("≤", "")) <= Number(version));
    }),
  );

const missing = Object.entries({ ...api, ...javascript.builtins }).flatMap(([owner, members]) => {
  if (isMissing(members)) return [["globalThis", owner]];
  const names = Object.keys(members).filter((name) => isMissing(members[name]));
  return names.map((name) => [owner, name.replace(/_static$/, "")]);
});

/** A script that deletes those features from a page. */
export const removeNewerFeatures = `for (const [owner, name] of ${JSON.stringify(missing)}) {
  const typedArray = Object.getPrototypeOf(Int8Array);
  const holder = owner === "TypedArray" ? typedArray : globalThis[owner];
  for (const target of [holder, holder?.prototype]) if (target) Reflect.deleteProperty(target, name);
}`;
