import { Doubles, doubles } from "../linalg/arrays";
import { areEqual, copy, scale } from "../linalg/vector";
import { Mandate } from "../problem/mandate";
import { isFailure, Status } from "../problem/status";
import { Region } from "../solver/region";

/** Fits weights that came from no model to a mandate. It remembers its last answer, as 1/N asks for the same at every decision. */
@final
class Projector {
  private readonly region: Region;
  private readonly point: Doubles;
  private readonly nearest: Doubles;

  constructor(private readonly mandate: Mandate) {
    const limits = mandate.limits;
    this.region = new Region(limits);
    this.point = doubles(limits.n);
    this.nearest = doubles(limits.n);
  }

  project(weights: Doubles): Status {
    const limits = this.mandate.limits;
    const region = this.region;
    if (this.mandate.hasChanged) {
      region.use(limits);
      this.point[0] = NaN;
      this.mandate.hasChanged = false;
    }
    scale(weights, limits.usualSum, weights, limits.n);
    if (region.contains(weights)) return Status.Solved;
    if (!areEqual(weights, this.point, limits.n)) {
      copy(this.point, weights, limits.n);
      region.project(this.nearest, weights);
    }
    copy(weights, this.nearest, limits.n);
    return isFailure(region.status) ? region.status : Status.Projected;
  }
}

export function projector(mandate: Mandate): Projector {
  return new Projector(mandate);
}

/** Scales weights that sum to 1 to the budget, and moves them to the nearest that meet the limits. */
export function project(projector: Projector, weights: Doubles): Status {
  return projector.project(weights);
}
