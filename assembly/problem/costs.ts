import { Curves, NO_CURVES } from "../curves/curve";
import { Doubles, NONE } from "../linalg/arrays";
import { Row } from "./row";

/** The rates that come off the mean, by asset and per period. An array that is `NONE` is all 0. */
@final
export class Costs {
  buy: Doubles = NONE;
  sell: Doubles = NONE;
  borrow: Doubles = NONE;
  /** On the power 1.5 of a trade. */
  impact: Doubles = NONE;
  /** On the size of each weight. Only the objective's mean bears it. */
  doubt: Doubles = NONE;

  /** Gives a mean its curves, if any rate calls for them. Those of its slacks, from `assets` to n, are flat. */
  charge(row: Row, current: Doubles, bearsDoubt: bool, assets: i32, n: i32): void {
    const doubt = bearsDoubt ? this.doubt : NONE;
    const trades = this.buy !== NONE || this.sell !== NONE;
    const holds = this.borrow !== NONE || doubt !== NONE;
    if (!trades && !holds && this.impact === NONE) return;
    if (!row.hasKinks) {
      const pieces = 1 + i32(trades) + i32(holds);
      row.curves = Curves.withRoom(n, pieces);
      for (let i = assets; i < n; i++) row.curves[i].setFlat();
      if (this.impact !== NONE) row.straight = Curves.withRoom(assets, pieces);
    }
    for (let i = 0, curves = row.straight === NO_CURVES ? row.curves : row.straight; i < assets; i++) {
      const curve = curves[i].setDistance(trades ? current[i] : 0, rateOf(this.sell, i), rateOf(this.buy, i));
      if (holds) curve.addKink(0, rateOf(this.borrow, i) + rateOf(doubt, i), rateOf(doubt, i));
    }
  }
}

function rateOf(rates: Doubles, i: i32): f64 {
  return rates === NONE ? 0 : rates[i];
}
