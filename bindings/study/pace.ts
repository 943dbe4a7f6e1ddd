/** What follows for a study from how far apart its rows lie. */
import { frequencyOf } from "../data/calendar.ts";

export interface Pace {
  /** Absent for daily rows. */
  rowsInMonth?: number;
  /** Default windows. The transfer family's is longer, as forward validation cuts it into five blocks. */
  window: number;
  transferWindow: number;
}

/** A year of more undated rows than this is one of days. */
const MOST_WEEKS = 53;

export function paceOf(dates: readonly string[] | undefined, periodsPerYear: number): Pace {
  const frequency = frequencyOf(dates);
  if (frequency ? frequency.name === "daily" : periodsPerYear > MOST_WEEKS)
    return { window: 50, transferWindow: 504 };
  const rowsInMonth = Math.max(1, (frequency?.periodsPerYear ?? periodsPerYear) / 12);
  return rowsInMonth > 1
    ? { rowsInMonth, window: 50, transferWindow: 104 }
    : { rowsInMonth, window: 36, transferWindow: 60 };
}
