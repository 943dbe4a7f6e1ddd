/** Limits on risk, which hold under any objective. */
import { checkNonNegative, checkOptions, invalidOption } from "../../data/checks.ts";
import { CrossfolioError } from "../../data/errors.ts";
import { checkLimit } from "../by-asset.ts";
import { checkPrice, type Definitions, infeasible } from "../definition.ts";
import { checkHasRows, checkRisk, hasLevel, isLoss, type Risk } from "../risk.ts";

/** A limit on a risk of scenarios. */
export interface RiskLimit {
  risk: Risk;
  /** Per period, as `minRisk` reports it. */
  max: number;
  /** Makes the limit soft: the objective's mean loses this for each unit of excess. */
  price?: number;
}

export interface RiskLimitOptions {
  /** The most that the volatility may be, per period, with what `varianceUncertainty` adds. */
  maxVolatility?: number;
  /** Limits on risks of scenarios, such as `[{ risk: "cvar", max: 0.02 }]`. They need returns. */
  maxRisk?: readonly RiskLimit[];
}

const MAX_RISK_LIMITS = 20;

export const RISK_LIMITS: Definitions<RiskLimitOptions> = {
  maxVolatility: {
    flag: { kind: "yearly-volatility", help: "the most yearly volatility" },
    resolve(most, problem) {
      problem.maxVolatility = most === Infinity ? most : checkNonNegative("maxVolatility", most);
    },
  },

  maxRisk: {
    flag: { kind: "risk-limits", help: "the most of a risk, per row, such as cvar=2% or cdar:99%=10%" },
    resolve(list, problem, { shape }) {
      if (!Array.isArray(list)) throw invalidOption("maxRisk", "a list of { risk, max }", list);
      if (list.length > MAX_RISK_LIMITS) {
        const fault = `${list.length} entries of maxRisk exceed the limit of ${MAX_RISK_LIMITS}`;
        throw new CrossfolioError("too-large", `${fault}: use fewer`);
      }
      const limits = Array.from(list, (given: RiskLimit, index) => {
        checkOptions(`entry ${index} of maxRisk`, given, ["risk", "max", "price"]);
        if (given.risk === undefined)
          throw invalidOption(`the risk of entry ${index} of maxRisk`, "given", undefined);
        const risk = checkRisk(given.risk);
        checkHasRows(risk, shape);
        const name =
          hasLevel(risk.kind) && typeof given.risk === "object" && given.risk.level
            ? `${risk.kind} ${risk.level}`
            : risk.kind;
        const max = checkLimit(`the max of ${name}`, given.max);
        if (max === -Infinity) throw infeasible(`no ${name} is at most ${max}`);
        if (max < 0 && !isLoss(risk.kind)) throw invalidOption(`the max of ${name}`, "at least 0", max);
        return { name, index, risk, max, price: checkPrice(`the price of ${name}`, given.price) };
      });
      problem.maxRisk = limits.filter(({ max }) => max < Infinity);
    },
  },
};
