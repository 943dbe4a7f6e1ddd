/** The built-in strategies on the WebAssembly core. A whole run is one job, whose memory each new workspace takes over. */
import type { Span } from "../data/table.ts";
import { checkFitRows } from "../decisions/fit-log.ts";
import type { Workspace } from "../decisions/workspace.ts";
import { factorModel } from "../models/factor-model.ts";
import { fitOnce } from "../portfolios/fit.ts";
import { RollingFitter } from "../portfolios/fitter.ts";
import { loadModel } from "../portfolios/load.ts";
import { Projection } from "../portfolios/projection.ts";
import { isPlain } from "../problem/problem.ts";
import { POOL, pooled } from "../transfer/baselines.ts";
import { ForwardValidation } from "../transfer/forward.ts";
import { type CoreJob, core } from "../wasm/core.ts";
import { ByForm } from "../wasm/forms.ts";
import { Model } from "../wasm/model.ts";
import { RowStore } from "../wasm/row-store.ts";
import { Status } from "../wasm/status.ts";
import type { Engine, Solvers } from "./engine.ts";

/** A function may give its problem other rows at each decision. */
const MOST_FORMS = 16;

/** What lasts for a whole run. */
interface Lasting {
  job: CoreJob;
  store: RowStore;
  /** The one that has fitted the decisions' own windows in the last workspace, if any has. */
  leader?: RollingFitter;
}

function solversIn(lasting: Lasting, workspace: Workspace): Solvers {
  const { job, store } = lasting;
  const { run, target, windows, startsCold } = workspace;
  const handover = startsCold ? undefined : lasting.leader?.handOver(windows[0]);
  lasting.leader = undefined;
  store.restart(target, run.windows[run.windows.length - 1].end);
  const projectors = new ByForm((problem) => new Projection(job, problem));
  let forms = 0;
  let isUnlimited: boolean | undefined;
  const fitter: Solvers["fitter"] = (excerpt, rule, estimator, dataset) => {
    let expected: readonly Span[] = [];
    let rolling: RollingFitter;
    return {
      expect(windows) {
        expected = windows;
      },
      fit(rows, riskFree, { problem, holdings }) {
        checkFitRows(rows, dataset);
        if (!rolling) {
          const leads = excerpt === target && expected === windows && !lasting.leader;
          const own = leads ? handover : undefined;
          rolling = new RollingFitter(job, store, excerpt, rule, estimator, expected, own);
          if (leads) lasting.leader = rolling;
        }
        forms = Math.max(forms, rolling.forms);
        return rolling.fit(
          rows.start - excerpt.firstRow,
          rows.end - excerpt.firstRow,
          riskFree,
          problem,
          holdings,
        );
      },
      varianceOf: (weights) => rolling.varianceOf(weights),
    };
  };
  return {
    fitter,
    project(weights, problem, holdings) {
      isUnlimited ??= isPlain(workspace.problem);
      if (isUnlimited && problem === workspace.problem) return Status.solved;
      return projectors.for(problem, holdings).project(weights);
    },
    isFull: () => Math.max(forms, projectors.size) > MOST_FORMS,
    validation: (...given) => new ForwardValidation(job, workspace, ...given),
    pooled: (sources, rule, estimator) =>
      pooled(workspace, sources, (rows) => fitter(rows, rule, estimator, POOL)),
    assess: (weights, estimator) => Model.ofTable(job, workspace.target.table, estimator).assess(weights),
  };
}

export const coreEngine: Engine = {
  run: (work) =>
    core.run((job) => {
      const lasting = { job, store: new RowStore(job), leader: undefined };
      return work((workspace) => solversIn(lasting, workspace));
    }),
  optimize: fitOnce,
  assess: (input, setting, weights) =>
    core.run((job) => loadModel(job, input, setting, false).assess(weights), setting.checked),
  factorModel,
};
