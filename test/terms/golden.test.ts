import { test } from "vitest";
import golden from "../golden/terms.json" with { type: "json" };
import { expectGolden } from "./definitions.ts";

const { data, cases } = golden.simulated;

test.each(cases.filter(({ options }) => !options.maxRisk))(
  "$name, against Clarabel",
  (own) => void expectGolden(data.rows, own),
);
