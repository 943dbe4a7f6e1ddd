import { ColumnModel } from "./column-model";
import { RunningSums } from "./running-sums";

/** The sample moments of a window that moves in short steps, from each asset's running sums. */
@final
export class SlidingModel extends ColumnModel {
  protected summarize(): void {
    if (!this.running) this.running = new RunningSums(this.data, this.n);
    (this.running as RunningSums).summarize(this.mean, this.squares, this.start, this.start + this.count);
    this.followWindow();
    this.estimate(f64(this.count - 1));
  }
}
