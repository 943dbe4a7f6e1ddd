import { test } from "vitest";
import risks from "../golden/risks.json" with { type: "json" };
import golden from "../golden/terms.json" with { type: "json" };
import { expectGoldenObjective } from "../risks/definitions.ts";
import { expectGolden } from "./definitions.ts";

const { data, cases } = golden.simulated;

test.each(cases)("$name, against Clarabel", (own) => void expectGolden(data.rows, own));
test.each(risks.simulated)("$name, against Clarabel", (own) => expectGoldenObjective(data.rows, own));
