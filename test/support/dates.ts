const dayOf = (index) => new Date(Date.UTC(2018, 0, 1 + index)).toISOString().slice(0, 10);

/** From Monday 2018-01-01. */
export const datesEvery = (days, length) => Array.from({ length }, (_, row) => dayOf(days * row));

export const weekdays = (length) =>
  Array.from({ length }, (_, row) => dayOf(7 * Math.floor(row / 5) + (row % 5)));

/** The last one is 2017-12-31. */
export const monthEnds = (length, step = 1) =>
  Array.from({ length }, (_, row) =>
    new Date(Date.UTC(2018, step * (row + 1 - length), 0)).toISOString().slice(0, 10),
  );
