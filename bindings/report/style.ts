/** The look of every page. It uses the reader's own fonts, so that nothing is fetched. */

/** The colours of series, on a light page and on a dark one. */
export const PALETTE = [
  ["#3566d6", "#6f9bff"],
  ["#e07b17", "#f5a04c"],
  ["#1f9470", "#43c79d"],
  ["#d23f58", "#f2778b"],
  ["#8558cc", "#b291f0"],
  ["#2a9fc9", "#66d0f2"],
  ["#b3920a", "#e3c84f"],
  ["#cf62a5", "#f09bd0"],
  ["#8c5e38", "#c4966f"],
];

const colours = (theme: 0 | 1): string =>
  PALETTE.map((pair, i) => `--colour-${i}: ${pair[theme]};`).join(" ");

const THEMES = `
:root { color-scheme: light; --page: #f5f6f8; --card: #fff; --ink: #1c2230; --soft: #5a6373; --line: #e1e4ea; --grey: #858d9b;
  --warning: #fff5dc; --amber: #b97a00; --buy: #13704f; --sell: #b92843; ${colours(0)} }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --page: #12151b; --card: #1b2029; --ink: #e8ebf1; --soft: #a3acbb; --line: #2f3643; --grey: #98a1b0;
    --warning: #33290f; --amber: #f0b43c; --buy: #43c79d; --sell: #f2778b; ${colours(1)} }
}`;

const CARDS = `
* { box-sizing: border-box; }
body { max-width: 1080px; margin: 0 auto; padding: 32px clamp(10px, 3vw, 24px); background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 0 6px; font-size: clamp(22px, 4vw, 28px); line-height: 1.2; letter-spacing: -0.01em; }
h2 { margin: 0; font-size: 16px; }
header { margin-bottom: 20px; }
footer { margin-top: 20px; color: var(--soft); font-size: 13px; }
.settings, .notes { margin: 0; padding: 0; list-style: none; }
header .notes { margin-top: 6px; color: var(--soft); }
footer li { margin-bottom: 4px; }
.grid { display: flex; flex-wrap: wrap; gap: 14px; }
.grid > * { flex: 1 1 40%; min-width: 0; }
.grid > .wide { flex-basis: 100%; }
.card, .headline div { padding: 16px clamp(12px, 2vw, 20px); background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.card { container-type: inline-size; display: flex; flex-direction: column; }
.caption { margin: 2px 0 6px; color: var(--soft); font-size: 13px; }
div + .caption { margin: 10px 0 0; }
.headline { display: flex; flex-wrap: wrap; gap: 14px; margin: 0; }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: inherit; }
.headline div { flex: 1 1 14%; display: flex; flex-direction: column; justify-content: space-between; padding-block: 12px; }
dt { color: var(--soft); font-size: 13px; }
dd { margin: 0; font-size: clamp(19px, 3vw, 24px); font-weight: 600; }
.warnings { margin: 0; padding: 12px 16px; list-style: none; background: var(--warning); border: 1px solid var(--amber);
  border-left-width: 6px; border-radius: 10px; }
.findings { margin: 8px 0 0; padding-left: 18px; }
.verdict li:first-child { font-weight: 600; }
.findings li + li, .warnings li + li { margin-top: 4px; }`;

const CHARTS = `
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; margin: 6px 0 4px; padding: 0; list-style: none; font-size: 13px; }
.legend i { display: inline-block; margin-right: 5px; border: 5px solid; border-radius: 2px; }
.chart { display: block; width: 100%; max-width: 560px; height: auto; overflow: visible; }
.legend + .chart { margin: auto; }
.chart [aria-label*="axis"] { color: var(--soft); }
.beside { display: flex; flex-wrap: wrap; gap: 0 28px; align-items: start; }
.beside .drawing { flex: 1 1 400px; min-width: 0; max-width: 500px; }
.beside .scroller { flex: 1 1 auto; }`;

const TABLES = `
/* A shade at the right edge, which a cover hides once there is no more to scroll to. */
.scroller { margin-top: 6px; overflow: auto hidden; background: linear-gradient(var(--card) 0 0) right / 24px 110% no-repeat local,
  linear-gradient(to left, #8886, transparent) right / 16px 100% no-repeat; }
table { width: 100%; border-spacing: 0; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 0 6px 14px; text-align: right; white-space: nowrap; }
th { color: var(--soft); font-size: 13px; font-weight: 500; white-space: normal; overflow-wrap: normal; vertical-align: bottom; }
td { border-top: 1px solid var(--line); }
tr > :first-child { position: sticky; left: 0; z-index: 1; padding-inline: 0 6px; background: var(--card); text-align: left; white-space: normal; }
td:first-child > span { display: block; width: max-content; min-width: min-content; max-width: min(28em, 40cqw); overflow-wrap: normal; }
.word { white-space: nowrap; }
.overlong { overflow-wrap: anywhere; }
/* Where a table scrolls, a sale must not pass for a purchase. */
table:has(.buy, .sell) tr > :last-child { position: sticky; right: 0; background: var(--card); }
@media screen { @container (max-width: 520px) { table:has(.buy, .sell) tr > :last-child {
  border-left: 1px solid var(--grey); box-shadow: -8px 0 8px -4px #8888; clip-path: inset(0 0 0 -16px); } } }
.buy { color: var(--buy); }
.sell { color: var(--sell); }
.drawn { width: 35%; padding-left: 6px; }
th[colspan] { text-align: left; }
td:has(+ .drawn) { width: 1%; }
.drawn:nth-child(3):last-child { width: 60%; }
.drawn i { display: block; position: relative; border-top: 10px solid var(--colour-0); border-radius: 2px; }
.drawn .short { border-color: var(--colour-3); }
.newspaper { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 10px 28px; align-items: start; }
.newspaper td { padding-block: 3px; font-size: 13px; }
.newspaper td:first-child > span { max-width: 7.5em; }
.timelines .drawn { width: 100%; padding-block: 2px; }
.timelines td { padding-block: 2px; }
.timelines td:first-child > span { max-width: 28cqw; }
.timelines th:not(.drawn) { padding-bottom: 2px; }
.scale { color: var(--soft); font-size: 10px; text-align: left; }
.timelines svg { display: block; width: 100%; min-width: 90px; height: 28px;
  background: linear-gradient(to right, var(--line) 1px, transparent 0) 0 0 / 25% 100%; }
.axis { container-type: inline-size; display: flex; overflow: hidden; font-size: 11px; white-space: nowrap; }
.axis span { display: flex; flex: 2 1 0; justify-content: center; min-width: 0; }
.axis :first-child { flex: 1 1 0; justify-content: start; }
.axis :last-child { flex: 1 1 0; justify-content: end; }
@container (max-width: 480px) { .axis :nth-child(even) { visibility: hidden; } }
@container (max-width: 230px) { .axis :nth-child(3) { visibility: hidden; } }
@container (max-width: 140px) { .axis :last-child { visibility: hidden; } }`;

const PHONE = `
@media screen and (max-width: 760px) {
  .grid { gap: 10px; }
  .grid > * { flex-basis: 100%; }
  .headline div { flex-basis: 40%; }
  .newspaper { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .headline { gap: 10px; }
  .newspaper .drawn { width: 0 !important; padding: 0; visibility: hidden; }
  table { font-size: 13px; }
  th, td { padding-left: 10px; }
  .timelines table { font-size: 12px; }
}`;

/** Paper cannot scroll, so tables shrink to its width, and long ones run on over pages. */
const PRINT = `
@page { margin: 12mm; }
@media print {
  body { max-width: none; padding: 0; background: none; font-size: 11.5px; }
  h1 { font-size: 20px; }
  h2 { font-size: 13px; break-after: avoid; }
  dd { font-size: 16px; }
  table, th, dt, .newspaper td, .caption, .notes, .legend, footer { font-size: 10px; }
  th, td { padding: 3px 0 3px 8px; }
  .grid, .headline { gap: 8px; }
  .card, .headline div { padding: 8px 12px; break-inside: avoid; }
  .card:has(tr:nth-child(40)) { break-inside: auto; }
  tr { break-inside: avoid; }
  th, td { position: static !important; }
  td:first-child > span { max-width: 32cqw; }
  .scroller { overflow: visible; background: none; }
  .newspaper { column-gap: 14px; }
  .newspaper td { padding-block: 1px; }
  .timelines svg { height: 18px; min-width: 50px; }
  .scale { font-size: 8px; }
  .axis { font-size: 8px; }
}`;

export const STYLE = [THEMES, CARDS, CHARTS, TABLES, PHONE, PRINT].join("");
