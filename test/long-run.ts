/**
 * Tries the solver's properties on many seeded problems, and prints each bad one as a line of JSON. It exits with 1
 * if any answer is wrong, or if 1 case in 100,000 fails or is not proved.
 *
 *   npm run test:long -- --cases 1000000 --seed 1
 *   npm run test:long -- --cases 500000 --from 500000    the second half of that run
 *   npm run test:long -- --checks 'Mandate|Frontier'     only the checks whose names match
 *   npm run test:long -- --replay 'LINE'                 one line of its output, with the whole error
 */
import { parseArgs } from "node:util";
import fc from "fast-check";
import { deriveSeed, Random } from "../bindings/data/random.ts";
import { Unproved } from "./support/proofs.ts";
import { PROPERTIES } from "./support/properties.ts";

const MOST_UNSETTLED = 1e-5;

/** A case depends on nothing but the properties, the seed and its index, so a run can be split. */
function drawCase(properties, seed, index) {
  const own = deriveSeed(seed, index);
  let left = new Random(own).uniform() * properties.reduce((total, [, , , share]) => total + share, 0);
  const [, recipes, check] =
    properties.find(([, , , share]) => {
      left -= share;
      return left < 0;
    }) ?? properties[0];
  return { check, recipe: fc.sample(recipes, { seed: own, numRuns: 1, unbiased: true })[0] };
}

/** Any other error is an answer that is infeasible or beaten, or an error that the problem has not earned. */
function outcomeOf(error) {
  if (error instanceof Unproved) return "unproved";
  return error.code === "no-convergence" ? "failed" : "wrong";
}

const summaryOf = (name, { cases, wrong, failed, unproved }) =>
  `${name}: ${cases} cases, ${wrong} wrong, ${failed} failed, ${unproved} unproved`;

function run(checks, seed, from, cases) {
  const properties = PROPERTIES.filter(([, , check]) => checks.test(check.name));
  if (properties.length === 0)
    throw new Error(`--checks matches none of ${PROPERTIES.map(([, , { name }]) => name)}`);
  const none = () => ({ cases: 0, wrong: 0, failed: 0, unproved: 0 });
  const [counts, byCheck] = [none(), Object.fromEntries(properties.map(([, , { name }]) => [name, none()]))];
  for (let index = from; index < from + cases; index++) {
    const { check, recipe } = drawCase(properties, seed, index);
    byCheck[check.name].cases++;
    try {
      check(recipe);
    } catch (error) {
      const outcome = outcomeOf(error);
      counts[outcome]++;
      byCheck[check.name][outcome]++;
      console.log(JSON.stringify({ outcome, index, check: check.name, recipe, message: error.message }));
    }
  }
  for (const [name, own] of Object.entries(byCheck)) console.error(summaryOf(name, own));
  console.error(summaryOf(`seed ${seed}`, { ...counts, cases }));
  if (counts.wrong > 0 || counts.failed + counts.unproved >= MOST_UNSETTLED * cases) process.exitCode = 1;
}

function replay({ check: name, recipe }) {
  const [, , check] = PROPERTIES.find(([, , own]) => own.name === name);
  check(recipe);
  console.error("it passes");
}

const { values } = parseArgs({
  options: {
    cases: { type: "string", default: "1000000" },
    seed: { type: "string", default: "1" },
    from: { type: "string", default: "0" },
    checks: { type: "string", default: "" },
    replay: { type: "string" },
  },
});

function wholeNumber(name) {
  if (!/^\d+$/.test(values[name])) throw new Error(`--${name} must be a whole number, got ${values[name]}`);
  return Number(values[name]);
}

if (values.replay) replay(JSON.parse(values.replay));
else run(new RegExp(values.checks), ...["seed", "from", "cases"].map(wholeNumber));
