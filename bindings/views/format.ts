/** Numbers as text: the same in every locale and every interface, and a dash if missing. */
import { showSum } from "../data/message.ts";

type Figure = number | null | undefined;

const MISSING = "-";
const MOST_DECIMALS = 8;
/** Loadings may be as small as 1e-9. */
const FINEST_DECIMALS = 12;

export function fixed(value: Figure, decimals: number): string {
  if (value === null || value === undefined || Number.isNaN(value)) return MISSING;
  return value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "");
}

const withSign = (figure: string): string => figure.replace(/^(?=\d.*[1-9]|[1-9])/, "+");

export const signed = (value: Figure, decimals: number): string => withSign(fixed(value, decimals));

export function percent(share: Figure, decimals = 2): string {
  const figure = fixed(share && 100 * share, decimals);
  return figure === MISSING ? figure : `${figure}%`;
}

/** For a share that two decimals of a percent would hide. */
export const basisPoints = (share: number): string => `${fixed(10_000 * share, 2)} bp`;

export const signedPercent = (share: Figure): string => withSign(percent(share));

export const money = (sum: Figure): string => (fixed(sum, 2) === MISSING ? MISSING : showSum(sum as number));

export const signedMoney = (sum: Figure): string => withSign(money(sum));

/** A setting, without the zeros that only a column needs: 5%, 0.125%. */
export const givenPercent = (share: number): string => `${Number((100 * share).toPrecision(6))}%`;

/** The fewest decimals, up to `most`, that show all of a column's values in full. */
export function decimalsOf(values: readonly number[], most = MOST_DECIMALS): number {
  const isShown = (value: number, decimals: number): boolean =>
    !(Math.abs(Number(value.toFixed(decimals)) - value) > 1e-12 * Math.abs(value));
  let decimals = 0;
  while (decimals < most && !values.every((value) => isShown(value, decimals))) decimals++;
  return decimals;
}

/** For figures in any unit: one number of decimals, which gives the largest four digits and the smallest two. */
export function formatFor(figures: readonly Figure[]): (figure: Figure) => string {
  const sizes = figures.map((figure) => Math.abs(figure ?? 0)).filter((size) => size > 0 && size < Infinity);
  const toShow = (digits: number, size: number): number => digits - 1 - Math.floor(Math.log10(size));
  const wanted = Math.max(toShow(4, Math.max(...sizes)), toShow(2, Math.min(...sizes)));
  const decimals = decimalsOf(sizes, Math.min(wanted, FINEST_DECIMALS));
  return (figure) => fixed(figure, decimals);
}
