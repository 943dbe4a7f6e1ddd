import { SingleBar } from "cli-progress";
import type { Progress } from "../pool/progress.ts";

/** How often a line is added where standard error is a file or a pipe. */
const LOG_EVERY_MS = 10_000;

interface ProgressBar {
  update(progress: Progress): void;
  /** Frees the line for other text. The next update draws the bar again. */
  stop(): void;
}

function duration(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function progressBar(unit = "jobs"): ProgressBar {
  const bar = new SingleBar({
    format: `[{bar}] {percentage}%  {value}/{total} ${unit}{remark}`,
    barsize: 30,
    linewrap: true,
    clearOnComplete: true,
    noTTYOutput: true,
    notTTYSchedule: LOG_EVERY_MS,
  });
  return {
    update({ done, total, resumed, secondsLeft }) {
      const left = secondsLeft && `${duration(secondsLeft)} left`;
      const remark = [resumed && `${resumed} from an earlier run`, left]
        .map((part) => (part ? `, ${part}` : ""))
        .join("");
      if (bar.isActive) bar.update(done, { remark });
      else bar.start(total, done, { remark });
    },
    stop: () => bar.stop(),
  };
}
