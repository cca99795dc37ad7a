// A report as one HTML file to print, with no script and nothing to fetch.
import { clusterLabel } from './cluster.ts';
import { type Dates, dayOf, timeZone } from './report-dates.ts';
import style from './report-page.css?raw';
import {
  describeGap,
  describeScope,
  DIMENSION_WORDS,
  figureHeadings,
  hoursCell,
  kindsOf,
  labelOf,
  notesOf,
} from './report-words.ts';
import type { Dimension, Hours, Report, ReportScope, ReportSource } from './report.ts';

const METHOD =
  'Hours are the CPUs, GPUs or billing units that were allocated, times the time for which they were held within these dates. ' +
  'Every task and attempt counts, as do jobs that were still running. ' +
  'The figures cover one user’s jobs, as the schedulers reported them.';

const escaped = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const paragraphs = (texts: string[]): string => texts.map((text) => `<p>${escaped(text)}</p>`).join('\n');

function describeSource({ cluster, user, host }: ReportSource): string {
  return `Jobs ${user ? `of the user ${user} ` : ''}on ${clusterLabel(cluster)}${host ? ` (${host})` : ''}`;
}

function tableOf({ rows, total }: Report, by: Dimension[]): string {
  const kinds = kindsOf(total);
  const most = kinds.map((kind) => rows.reduce((highest, row) => Math.max(highest, row[kind]), 0));
  const figures = (hours: Hours, hasBars: boolean): string =>
    kinds
      .map((kind, column) => {
        const percent = hasBars && hours[kind] > 0 ? (100 * hours[kind]) / most[column]! : 0;
        const bar = `<div class="bar" style="width:${percent.toFixed(1)}%"></div>`;
        return `<td class="figure">${escaped(hoursCell(hours, kind))}${hasBars ? bar : ''}</td>`;
      })
      .concat(`<td class="figure">${hours.runs.toLocaleString('en')}</td>`)
      .join('');
  const headings = [
    ...by.map((dimension) => `<th>${DIMENSION_WORDS[dimension].heading}</th>`),
    ...figureHeadings(kinds).map((text) => `<th class="figure">${text}</th>`),
  ];
  const lines = rows.map(
    (row) =>
      `<tr>${by.map((dimension) => `<td>${escaped(labelOf(row, dimension))}</td>`).join('')}${figures(row, true)}</tr>`,
  );
  return `<table>
<thead><tr>${headings.join('')}</tr></thead>
<tbody>
${lines.join('\n')}
<tr class="total"><th colspan="${by.length}">Total</th>${figures(total, false)}</tr>
</tbody>
</table>`;
}

export function reportPage(
  report: Report,
  { first, last }: Dates,
  by: Dimension[],
  only: ReportScope,
): string {
  // The sources name the cluster.
  const scope = [...report.sources.map(describeSource), ...describeScope({ ...only, cluster: undefined })];
  const gaps = paragraphs(report.gaps.map(describeGap));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Computing hours, ${escaped(`${first} to ${last}`)}</title>
<style>
${style}</style>
<h1>Computing hours</h1>
${paragraphs([`${first} to ${last}, both included (${timeZone()})`, ...scope])}
${gaps && `<div class="incomplete"><p><b>These figures may be too low.</b></p>\n${gaps}</div>`}
${tableOf(report, by)}
<h2>How this was counted</h2>
${paragraphs([METHOD, ...notesOf(report.total, by), `Made with Jobdeck on ${dayOf(Date.now())}.`])}
</html>
`;
}
