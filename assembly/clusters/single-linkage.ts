import { Doubles, doubles, Ints, NONE } from "../linalg/arrays";
import { padded } from "../linalg/matrix";
import { fill, larger, smaller } from "../linalg/vector";
import { Model } from "../moments/model";
import { ReturnsModel } from "../moments/returns-model";
import { formsMatrix, treeReadsMatrix } from "../plan";
import { Links } from "./links";

/** The columns of S that one pass over the returns gives. */
const BAND: i32 = 32;

/** Single linkage merges along the spanning tree of the highest correlations. That takes memory linear in the assets. */
@final
export class SingleLinkage extends Links {
  private band: Doubles = NONE;

  find(model: Model, assets: Ints, count: i32): void {
    if (model.isFormed || model.isFactored || formsMatrix(model.n, treeReadsMatrix(model.n)))
      this.findByRows(model, assets, count);
    else this.findByBands(changetype<ReturnsModel>(model), assets, count);
  }

  /** Prim's algorithm, which cannot tell which row of S it will need next. */
  private findByRows(model: Model, waiting: Ints, count: i32): void {
    const closeness = this.closeness;
    const risk = model.risk;
    model.expectManyProducts();
    for (let joined = 1; joined < count; joined++) {
      const newest = waiting[joined - 1];
      const covariances = model.row(newest);
      let best = joined;
      let highest = -Infinity;
      for (let k = joined; k < count; k++) {
        const i = waiting[k];
        const correlation = covariances[i] / (risk[newest] * risk[i]);
        if (correlation > closeness[i]) {
          closeness[i] = correlation;
          this.neighbour[i] = newest;
        }
        if (closeness[i] <= highest) continue;
        highest = closeness[i];
        best = k;
      }
      const chosen = waiting[best];
      waiting[best] = waiting[joined];
      waiting[joined] = chosen;
    }
  }

  /** Sibson's SLINK (1973) adds the assets in order, so their covariances can be made in bands and forgotten. */
  private findByBands(model: ReturnsModel, assets: Ints, count: i32): void {
    const closeness = this.closeness;
    const neighbour = this.neighbour;
    const risk = model.risk;
    const length = BAND * padded(model.n);
    if (this.band === NONE) this.band = doubles(length + model.n);
    // How close the new asset is to each, by way of those that hang from it.
    const reach = this.band.from(length);
    for (let k = 0; k < count; k++) {
      if (k % BAND === 0) model.writeBand(this.band, BAND, assets, k, min(k + BAND, count));
      const newest = assets[k];
      neighbour[newest] = newest;
      fill(reach, -Infinity, newest);
      for (let l = 0, entry = this.band.from(k % BAND); l < k; l++, entry = entry.from(BAND)) {
        const i = assets[l];
        const offered = larger(reach[i], entry[0] / (risk[newest] * risk[i]));
        const parent = neighbour[i];
        reach[parent] = larger(reach[parent], smaller(offered, closeness[i]));
        if (offered <= closeness[i]) continue;
        closeness[i] = offered;
        neighbour[i] = newest;
      }
    }
  }
}
