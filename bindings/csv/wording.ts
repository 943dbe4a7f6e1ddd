export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const LONGEST_QUOTE = 40;

/** Shows a cell in a message, cut short and with control characters escaped. */
export const quoted = (cell: string): string =>
  JSON.stringify(cell.length > LONGEST_QUOTE ? `${cell.slice(0, LONGEST_QUOTE)}...` : cell);
