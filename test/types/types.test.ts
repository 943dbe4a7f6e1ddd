import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("the published types refuse misspellings, missing targets and options of other kinds", () => {
  const flags = ["--ignoreConfig", "--strict", "--noEmit", "--module", "nodenext"];
  const { status, stdout } = spawnSync(
    process.execPath,
    ["node_modules/typescript/bin/tsc", ...flags, "test/types/mistakes.ts"],
    { encoding: "utf8" },
  );
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
