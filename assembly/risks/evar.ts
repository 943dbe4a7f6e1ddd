import { exponentiate, logarithm } from "../linalg/elementary";
import { dot, larger, scale, sum } from "../linalg/vector";
import { CurvedTerm } from "../scenarios/curved-term";
import { Measure } from "../scenarios/measure";
import { Objective } from "../scenarios/objective";
import { Scenarios } from "../scenarios/scenarios";
import { Term } from "../scenarios/term";
import { Root } from "../solver/root";

/**
 * Entropic value at risk (Ahmadi-Javid, 2012): the highest mean loss under weights whose relative entropy is at most
 * -ln `share`. Those grow as exp(tilt·loss).
 */
@final
class Evar extends Measure {
  private readonly root: Root = new Root();

  constructor(private readonly share: f64) {
    super();
  }

  weigh(scenarios: Scenarios): f64 {
    const count = scenarios.count;
    const weights = scenarios.weights;
    const gaps = scenarios.spare;
    const root = this.root;
    const entropy = -logarithm(this.share);
    let worst = -Infinity;
    for (let t = 0; t < count; t++) if (scenarios.chance(t) > 0) worst = larger(worst, -scenarios.excess[t]);
    for (let t = 0; t < count; t++) {
      gaps[t] = min(0, -scenarios.excess[t] - worst);
      weights[t] = gaps[t] === 0 ? scenarios.chance(t) : 0;
    }
    let total = sum(weights, count);
    let risk = worst;
    this.tilt = Infinity;
    // Where the worst rows fill the tail by themselves, all weight goes to them.
    let goesOn = total < this.share * f64(count) * (1.0 - 1e-13);
    if (goesOn) root.begin((-2.0 * entropy * f64(count)) / sum(gaps, count), 0, Infinity);
    while (goesOn) {
      const tilt = root.at;
      exponentiate(weights, tilt, gaps, 0, count);
      total = scenarios.expect(weights) * f64(count);
      const mean = dot(weights, gaps, count) / total;
      let variance = 0.0;
      for (let t = 0; t < count; t++) variance += weights[t] * (gaps[t] - mean) * (gaps[t] - mean);
      const bound = logarithm(total / f64(count)) + entropy;
      const excess = tilt * mean - bound;
      this.tilt = tilt;
      risk = worst + bound / tilt;
      goesOn =
        abs(excess) > 1e-14 * entropy && root.follow(excess, tilt - (excess * total) / (tilt * variance));
    }
    scale(weights, 1.0 / total, weights, count);
    return risk - scenarios.riskFree;
  }

  term(objective: Objective): Term | null {
    return new CurvedTerm(objective, this);
  }
}

export function evarMeasure(level: f64): Measure {
  return new Evar(1.0 - level);
}
