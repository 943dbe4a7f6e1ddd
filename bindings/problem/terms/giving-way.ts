/** Limits that give way: at a price, or only where they must. */
import { checkChoice, checkOptions, listOf } from "../../data/checks.ts";
import { CrossfolioError } from "../../data/errors.ts";
import { control, phrase } from "../../data/message.ts";
import { checkPrice, type Definitions } from "../definition.ts";
import { ALL_HARD, LIMIT_TERMS, type LimitTerm, type Prices } from "../problem.ts";

export interface GivingWayOptions {
  /** Makes limits soft: the objective's mean loses this price for each unit of excess. `missed` lists what gave way. */
  soft?: Partial<Prices>;
  /**
   * The terms that may be missed where the mandate cannot be met, the most willing first. The least willing is missed by
   * the least total that the others allow, then the one before it, and the objective is optimized within that.
   */
  relax?: readonly LimitTerm[];
}

export const SOFT_NAMES = Object.keys(ALL_HARD) as readonly (keyof Prices)[];

export const GIVING_WAY: Definitions<GivingWayOptions> = {
  soft: {
    flag: {
      kind: "prices",
      help: "lets a limit give way at a price in yearly return, such as max-turnover=5%",
    },
    resolve(given, problem, { terms }) {
      checkOptions("soft", given, SOFT_NAMES);
      problem.soft = { ...ALL_HARD };
      for (const name of SOFT_NAMES) {
        problem.soft[name] = checkPrice(`the price of ${name}`, given[name]);
        if (given[name] !== undefined && Reflect.get(terms, name) === undefined)
          throw new CrossfolioError(
            "option",
            phrase`${control("soft")} prices ${control(name)}, which is not given`,
          );
      }
    },
  },

  relax: {
    flag: {
      kind: "term-names",
      help: "the limits to miss if they must be, the most willing first, such as max-turnover,groups",
    },
    resolve(given, problem) {
      const names = listOf((name, term) => checkChoice(name, term, LIMIT_TERMS))("relax", given);
      const twice = names.find((name, at) => names.indexOf(name) < at);
      if (twice)
        throw new CrossfolioError("option", phrase`${control("relax")} lists ${twice} twice: keep one`);
      problem.relax = names;
    },
  },
};
