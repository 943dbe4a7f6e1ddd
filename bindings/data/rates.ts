/** Rates are per period, but people quote them by the year. */
import { checkFinite } from "./checks.ts";
import { CrossfolioError } from "./errors.ts";

/** No riskless asset doubles in a year, whereas any yearly rate that is taken for a daily one does. */
const MOST_A_YEAR = 1;

/**
 * Refuses a risk-free rate, or the mean of several, that can only be in another unit.
 * @param explain - Words the refusal, given what the rate comes to.
 */
export function checkRateUnit(
  rate: number,
  periodsPerYear: number | undefined,
  explain: (yearly: string) => string = (yearly) =>
    `riskFree is per period, so ${Number(rate.toPrecision(6))} is ${yearly}: divide a yearly rate by ${periodsPerYear}`,
): void {
  const yearly = rate * (periodsPerYear ?? 0);
  if (Math.abs(yearly) >= MOST_A_YEAR)
    throw new CrossfolioError("risk-free", explain(`${(100 * yearly).toFixed(0)}% a year`));
}

export function checkRiskFree(riskFree: number, periodsPerYear: number | undefined): number {
  checkRateUnit(checkFinite("riskFree", riskFree), periodsPerYear);
  return riskFree;
}

/** A variance under this share of the squared mean is rounding. */
const CONSTANT = 1e-20;

/** Whether returns are a constant rate, as those of a price that accrues are but for their last bits. */
export const isConstant = (mean: number, variance: number): boolean => variance <= CONSTANT * mean * mean;
