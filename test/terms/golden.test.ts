import { test } from "vitest";
import golden from "../golden/terms.json" with { type: "json" };
import { expectGolden } from "./definitions.ts";

const { data, cases } = golden.simulated;

test.each(cases)("$name, against Clarabel", (own) => void expectGolden(data.rows, own));
