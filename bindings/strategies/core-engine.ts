/** The built-in strategies on the WebAssembly core. A whole run is one job, which each new spell starts afresh. */
import { checkFitRows } from "../decisions/fit-log.ts";
import type { Spell } from "../decisions/spell.ts";
import { fitOnce } from "../portfolios/fit.ts";
import { RollingFitter } from "../portfolios/fitter.ts";
import { checkSetting } from "../portfolios/inputs.ts";
import { loadModel } from "../portfolios/load.ts";
import { isPlain } from "../problem/problem.ts";
import { pooled } from "../transfer/baselines.ts";
import { ForwardValidation } from "../transfer/forward.ts";
import { type CoreJob, core } from "../wasm/core.ts";
import { Model } from "../wasm/model.ts";
import { ByForm } from "../wasm/problem.ts";
import { Projector } from "../wasm/solver.ts";
import { Status } from "../wasm/status.ts";
import type { Engine, Solvers } from "./engine.ts";

function solversIn(job: CoreJob, spell: Spell): Solvers {
  const { problem, run } = spell;
  job.release();
  return {
    fitter:
      (rule, estimator) =>
      ({ table, firstRow }, expected, dataset) => {
        const fitter = new RollingFitter(job, table, rule, estimator, expected);
        return (window, riskFree, holdings) => {
          checkFitRows(window, dataset);
          return fitter.fit(window.start - firstRow, window.end - firstRow, riskFree, problem, holdings);
        };
      },
    projector() {
      if (isPlain(problem)) return () => Status.solved;
      const projectors = new ByForm((own) => new Projector(job, own));
      return (weights, holdings) => projectors.for(problem, holdings).project(weights);
    },
    validation: (...given) => new ForwardValidation(job, spell, ...given),
    assess: (weights, estimator) => Model.ofTable(job, spell.target.table, estimator).assess(weights),
    pooled: (sources, fit) => pooled(spell, sources, fit),
    optimizer:
      (rule, { estimator }) =>
      (window) => {
        const { table } = spell.target;
        const options = {
          ...spell.terms,
          estimator,
          riskFree: spell.rateOver(window),
          periodsPerYear: run.periodsPerYear,
        };
        const { residual, ...portfolio } = fitOnce(table, checkSetting("allocate", table, options), rule);
        // The bounds that hold a frozen weight are none of the user's.
        for (const i of spell.frozen.keys())
          portfolio.binding &&= portfolio.binding.filter(
            ({ kind, name }) => kind !== "bound" || name !== table.assets[i],
          );
        return Number.isNaN(residual) ? portfolio : { ...portfolio, residual };
      },
  };
}

export const coreEngine: Engine = {
  run: (work) => core.run((job) => work((spell) => solversIn(job, spell))),
  assess(rows, weights, estimator) {
    const setting = { ...checkSetting("allocate", rows, {}), estimator };
    return core.run((job) => loadModel(job, rows, setting, false).assess(weights));
  },
};
