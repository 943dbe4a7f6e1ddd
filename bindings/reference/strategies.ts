/** The built-in strategies. Their names, options and defaults are those of the product's table. */
import { CrossfolioError } from "../data/errors.ts";
import type { Plan, Schedule } from "../data/schedule.ts";
import { shapeOf } from "../data/table.ts";
import { checkEstimator } from "../portfolios/estimators.ts";
import { caveatOf } from "../portfolios/outcome.ts";
import { resolveProblem } from "../problem/terms.ts";
import { equalWeights, randomWeights } from "../strategies/naive.ts";
import { candidatesOf, scheduleFor, withDefaults } from "../strategies/table.ts";
import type { AnySpec } from "../strategies/types.ts";
import { mix } from "./algebra.ts";
import type { Fits, Fitting } from "./fit.ts";
import { maxSharpeRule, meanVarianceRule, type Rule } from "./optimizers.ts";
import { regionOf } from "./region.ts";
import { hrpRule, riskParityRule, withinLimits } from "./risk-based.ts";
import {
  type Candidate,
  datasetCandidates,
  fitDataset,
  fitEqualTransfer,
  fitPenaltyTransfer,
  fitPool,
  gatherEvidence,
} from "./transfer.ts";
import { bestDatasetWeights } from "./validation.ts";

function fittingOf(spec: AnySpec, { target }: Schedule): Fitting {
  return {
    region: regionOf(resolveProblem(spec, shapeOf(target, "target", 0))),
    estimator: checkEstimator(spec.estimator),
  };
}

/** The datasets, then the further strategies that compete with them. */
export function transferCandidates(spec: AnySpec, schedule: Schedule): Candidate[] {
  const rivals = candidatesOf(spec).map(
    (rival): Candidate => ({
      name: rival.name ?? rival.kind,
      fit: (windows) => fitStrategy(rival, { ...schedule, windows }),
    }),
  );
  return [...datasetCandidates(schedule, fittingOf(spec, schedule)), ...rivals];
}

function fitNaive(weights: Float64Array, { region }: Fitting): Fits {
  const n = region.low.length;
  const fits = Array.from({ length: weights.length / n }, (_, k) =>
    withinLimits(region, weights.subarray(k * n, (k + 1) * n)),
  );
  const statuses = new Set(fits.map((fit) => fit.status));
  return {
    allocations: fits.map((fit) => fit.weights),
    warnings: [...statuses].flatMap((status) => caveatOf(status)),
  };
}

function fitStrategy(given: AnySpec, whole: Schedule): Fits {
  const spec = withDefaults(given);
  const schedule = scheduleFor(spec, whole);
  const fitting = fittingOf(spec, schedule);
  const fitTarget = (rule: Rule): Fits => fitDataset(schedule, 0, fitting, () => rule);
  switch (spec.kind) {
    case "equal":
      return fitNaive(equalWeights(schedule), fitting);
    case "random":
      return fitNaive(randomWeights(schedule, spec.seed), fitting);
    case "max-sharpe":
      return fitTarget(maxSharpeRule);
    case "min-variance":
    case "min-variance-short":
      return fitTarget(meanVarianceRule(Infinity));
    case "mean-variance":
    case "mean-variance-short":
      return fitTarget(meanVarianceRule(spec.riskAversion));
    case "risk-parity":
      return fitTarget(riskParityRule);
    case "hrp":
      return fitTarget(hrpRule);
    case "transfer-equal":
      return fitEqualTransfer(schedule, fitting);
    case "transfer-penalty":
      return fitPenaltyTransfer(schedule, fitting, spec.penalty);
    case "pool":
      return fitPool(schedule, fitting);
    default:
      throw new CrossfolioError(
        "no-reference",
        `crossfolio/reference does not implement ${spec.kind}: choose another strategy, or import from crossfolio`,
      );
  }
}

function stack(rows: readonly Float64Array[]): Float64Array {
  const values = new Float64Array(rows.length * rows[0].length);
  for (const [k, row] of rows.entries()) values.set(row, k * row.length);
  return values;
}

/** Decides for every window of the schedule, by a checked spec. */
export function planStrategy(spec: AnySpec, whole: Schedule): Plan {
  if (spec.kind !== "transfer") {
    const { allocations, warnings } = fitStrategy(spec, whole);
    return { weights: stack(allocations), warnings };
  }
  const schedule = scheduleFor(spec, whole);
  const candidates = transferCandidates(spec, schedule);
  const { decisions, warnings } = gatherEvidence(schedule, candidates, spec.block);
  const shares = decisions.map(({ blocks }) => bestDatasetWeights(blocks, candidates.length).point);
  return {
    // Step 4, (9).
    weights: stack(decisions.map(({ allocations }, k) => mix(allocations, shares[k]))),
    datasetWeights: { values: stack(shares), assets: candidates.map(({ name }) => name) },
    warnings,
  };
}
