/** Few holdings, and none too small. These terms are not convex, so the solver searches by branch and bound. */
import { checkInteger, checkNonNegative } from "../../data/checks.ts";
import { control, phrase } from "../../data/message.ts";
import { type Definitions, lacks } from "../definition.ts";

export interface HoldingsOptions {
  /** At most this many weights are not 0. */
  maxAssets?: number;
  /** Each weight that is not 0 is at least this in size. */
  minPosition?: number;
  /** The effort of the search for those two. It is a count, so that the answer does not depend on the machine. */
  maxNodes?: number;
}

export const HOLDINGS: Definitions<HoldingsOptions> = {
  maxAssets: {
    flag: { kind: "count", help: "the most assets to hold" },
    resolve(most, problem) {
      problem.maxAssets = most === Infinity ? most : checkInteger("maxAssets", most, 1);
    },
  },

  minPosition: {
    flag: { kind: "weight", help: "the least size of a weight that is not 0" },
    resolve(least, problem) {
      problem.minPosition = checkNonNegative("minPosition", least);
    },
  },

  maxNodes: {
    flag: { kind: "count", help: "the effort of the search that those two need" },
    resolve(most, problem, { terms }) {
      if ((terms.maxAssets ?? terms.minPosition) === undefined)
        throw lacks("maxNodes", phrase`${control("maxAssets")} or ${control("minPosition")}`);
      problem.maxNodes = checkInteger("maxNodes", most, 1, 2 ** 31 - 1);
    },
  },
};
