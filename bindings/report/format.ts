/** Numbers on the axes of charts: the same in every locale, and no longer than they need to be. */

function formatWith(options: Intl.NumberFormatOptions): (value: number) => string {
  const formatter = new Intl.NumberFormat("en-US", options);
  // Adding 0 turns -0 into 0.
  return (value) => formatter.format(value + 0);
}

export const numberTick = formatWith({ maximumSignificantDigits: 6 });
export const percentTick = formatWith({ style: "percent", notation: "compact", maximumSignificantDigits: 3 });
export const countTick = (value: number): string => (Number.isInteger(value) ? numberTick(value) : "");
