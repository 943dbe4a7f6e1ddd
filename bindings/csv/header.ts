/** Picks the labels out of the rows above the data, among titles, groups and units. */
import { CrossfolioError } from "../data/errors.ts";
import { isCurrency } from "./currencies.ts";
import { findLabel, isDateLabel, isPriceLabel, isSecurity } from "./labels.ts";
import { isMissing } from "./numbers.ts";
import { filledWidth, holdsForMost } from "./sheet.ts";

export interface Header {
  labels: string[];
  /** Under a header of two rows, the asset of each column. `labels` then holds the fields. */
  owners?: string[];
}

interface Candidate {
  cells: string[];
  /** The cells that stand over values. */
  names: string[];
  distinct: number;
  /** The row labels the dates too. */
  isAnchored: boolean;
}

export function readHeader(
  above: readonly string[][],
  dateColumn: number,
  sample: readonly string[][],
  column?: string,
): Header {
  const hasValues = (at: number): boolean => at !== dateColumn && sample.some((cells) => cells[at]);
  const candidates = above
    .map((cells): Candidate => {
      const names = cells.filter((cell, at) => cell !== "" && hasValues(at));
      return {
        cells: cells.slice(0, Math.max(filledWidth(cells), dateColumn + 1)),
        names,
        distinct: new Set(names).size,
        isAnchored: isDateLabel(cells[dateColumn] ?? ""),
      };
    })
    .filter(({ names }) => names.length > 0);
  // pandas gives the label of the dates a row of its own, and starts returns with a row of gaps.
  const [previous, last] = candidates.slice(-2);
  const isDateRow = last?.isAnchored && 2 * last.names.length < previous.names.length;
  if (isDateRow || (dateColumn < 0 && last?.names.every(isMissing))) candidates.pop();
  if (candidates.length === 0) {
    throw new CrossfolioError("header", "the file has no header: add a first row that names the columns");
  }

  // Titles, groups and units repeat themselves or leave blanks; names do not.
  const merit = ({ distinct, isAnchored }: Candidate): number => distinct + (isAnchored ? 0.5 : 0);
  const best = candidates.reduce((leader, next) => (merit(next) >= merit(leader) ? next : leader));
  const isPlain =
    candidates.length === 1 ||
    (best.isAnchored &&
      !repeats(best) &&
      !candidates.some((row) => row !== best && namesSecurities(row, best)));
  return (isPlain ? undefined : readLevels(candidates, hasValues, column)) ?? { labels: best.cells };
}

const repeats = ({ names, distinct }: Candidate): boolean => distinct < names.length;

/** Whether a row gives each of the fields to a security of its own. */
const namesSecurities = ({ names, distinct }: Candidate, fields: Candidate): boolean =>
  distinct > 1 &&
  distinct === fields.names.length &&
  fields.names.some(isPriceLabel) &&
  names.every((name) => isSecurity(name) && !isCurrency(name) && !isPriceLabel(name));

/** Two rows, in either order, that give each column a field and an asset. Others describe the fields, or are titles. */
function readLevels(
  rows: readonly Candidate[],
  hasValues: (at: number) => boolean,
  column?: string,
): Header | undefined {
  const namesEachColumn = (row: Candidate): boolean =>
    !repeats(row) && rows.every(({ names }) => names.length <= row.distinct);
  const signsOfFields = [
    ({ names }: Candidate) => holdsForMost(names, isPriceLabel),
    ({ names }: Candidate) => names.some(isPriceLabel),
    (row: Candidate) =>
      column !== undefined &&
      findLabel(row.names, column) >= 0 &&
      repeats(row) &&
      !rows.some(namesEachColumn),
    (row: Candidate) => row.isAnchored && repeats(row) && !rows.some(namesEachColumn),
  ];
  const fields = signsOfFields.map((sign) => rows.slice(-2).findLast(sign)).find(Boolean);
  if (!fields) return undefined;
  const width = Math.max(...rows.map(({ cells }) => cells.length));
  const labels = spreadMerged(fields.cells, width);
  const columnsToldApart = ({ cells, names }: Candidate): number =>
    new Set(spreadMerged(cells, width).map((owner, at) => `${owner}\n${labels[at]}`)).size -
    (names.some(isPriceLabel) || names.every(isCurrency) ? 0.5 : 0);
  const owners = rows
    .filter((row) => row !== fields)
    .reduce((leader, next) => (columnsToldApart(next) >= columnsToldApart(leader) ? next : leader));
  const isOneAsset = owners.distinct === 1 && owners.names.length >= fields.names.length;
  const isCrossed =
    repeats(fields) || (repeats(owners) && owners.distinct > 1) || namesSecurities(owners, fields);
  if (!isOneAsset && !isCrossed && !fields.names.every(isPriceLabel)) return undefined;
  const used = Math.max(fields.cells.length, owners.cells.length);
  const isSpacer = (at: number): boolean => !fields.cells[at] && !owners.cells[at] && !hasValues(at);
  return {
    labels: labels.slice(0, used).map((label, at) => (isSpacer(at) ? "" : label)),
    owners: spreadMerged(owners.cells, used),
  };
}

/** A merged cell is saved as its text and then blanks. */
function spreadMerged(cells: readonly string[], width: number): string[] {
  const spread: string[] = [];
  for (let at = 0; at < width; at++) spread.push(cells[at] || (spread[at - 1] ?? ""));
  return spread;
}
