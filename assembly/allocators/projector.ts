import { Doubles, doubles } from "../linalg/arrays";
import { areEqual, copy, fill, scale } from "../linalg/vector";
import { Limits } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { isFailure, Status } from "../problem/status";
import { Region } from "../solver/region";

/** Fits weights that came from no model to a mandate. It remembers its last answer, as 1/N asks for the same at every decision. */
@final
class Projector {
  private readonly region: Region;
  private readonly point: Doubles;
  private readonly nearest: Doubles;

  constructor(private readonly limits: Limits) {
    const point = doubles(limits.n);
    fill(point, NaN, limits.n);
    this.region = new Region(limits).use(limits);
    this.point = point;
    this.nearest = doubles(limits.n);
  }

  project(weights: Doubles): Status {
    const limits = this.limits;
    const region = this.region;
    scale(weights, limits.usualSum, weights, limits.n);
    if (region.contains(weights)) return Status.Solved;
    // Kinks may have moved with the holdings.
    if (limits.hasKinks || !areEqual(weights, this.point, limits.n)) {
      copy(this.point, weights, limits.n);
      region.project(this.nearest, weights);
    }
    copy(weights, this.nearest, limits.n);
    return isFailure(region.status) ? region.status : Status.Projected;
  }
}

export function projector(mandate: Mandate): Projector {
  return new Projector(mandate.limits);
}

/** Scales weights that sum to 1 to the budget, and moves them to the nearest that meet the limits. */
export function project(projector: Projector, weights: Doubles): Status {
  return projector.project(weights);
}
