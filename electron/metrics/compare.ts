// Sets runs side by side: what differs between them, and what came of each.
import { createHash } from 'node:crypto';
import type { ComparedCurves } from '../../shared/api/metrics.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { commandLine } from '../../shared/format/shell.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { type Comparison, flattened } from '../../shared/model/comparison.ts';
import { AXES, type Axis, type Curves, pointsOf, rankOfName, thinned } from '../../shared/model/curves.ts';
import { taskOf } from '../jobs/details.ts';
import type { Run } from '../jobs/runs.ts';
import { publicId, summarize } from '../jobs/summary.ts';
import { cellsOf, columnsOf } from '../jobs/task-list.ts';
import { elapsedAt } from '../../shared/model/job.ts';
import type { JobRecord } from '../store/records.ts';
import { type Brief, valuesOf } from './stored.ts';

const MAX_RESULT_COLUMNS = 40;
const MAX_LOG_COLUMNS = 20;
/** Of all lines together, so that a chart of many runs stays quick. */
const MAX_POINTS_DRAWN = 40_000;

type Setting = [name: string, value: string];

const distinct = (names: string[]): string[] => [...new Set(names)];

/** Results come first. Of the log's numbers, those that change within a run, and then those that differ between runs. */
export function valueNamesOf(briefs: (Brief | undefined)[], parameters: string[]): string[] {
  const isFree = (name: string): boolean => !parameters.includes(name);
  const results = distinct(
    briefs.flatMap((brief) => flattened(brief?.results ?? null).map(([name]) => name)),
  );
  const logged = [
    ...Map.groupBy(
      briefs.flatMap((brief) => brief?.latest ?? []),
      ([name]) => name,
    ),
  ]
    .map(([name, seen]) => ({
      name,
      isCurve: seen.some(([, , isCurve]) => isCurve),
      differs: briefs.length === 1 || seen.length === 1 || seen.some(([, value]) => value !== seen[0]![1]),
    }))
    .filter(
      ({ name, isCurve, differs }) => !results.includes(name) && (isCurve || differs || rankOfName(name) < 3),
    )
    .toSorted((a, b) => rankOfName(a.name) - rankOfName(b.name) || Number(b.isCurve) - Number(a.isCurve))
    .map(({ name }) => name);
  return [
    ...results.filter(isFree).slice(0, MAX_RESULT_COLUMNS),
    ...logged.filter(isFree).slice(0, MAX_LOG_COLUMNS),
  ];
}

/** The names that are ours hold a space or a capital, and a sweep's column of the same name wins. */
function settingsOfJob(job: JobRecord): Setting[] {
  const { code, cluster } = summarize(job);
  const { request } = job.own ?? {};
  const script = request && createHash('sha256').update(request.script).digest('hex');
  const snapshot = code && (code.commit && !code.dirty ? code.commit : code.hash);
  return [
    ...(request?.environment ?? []).map(({ name, value }): Setting => [name, value]),
    ['Arguments', commandLine(request?.args ?? [])],
    ['Modules', request?.modules.join(' ') ?? ''],
    ['Code', snapshot ? `${snapshot.slice(0, 7)}${code.commit && code.dirty ? ' (edited)' : ''}` : ''],
    ['Script', script?.slice(0, 7) ?? ''],
    ['Cluster', cluster],
  ];
}

function resourcesOf({ part }: Run): Setting[] {
  const { queue, cpus, memoryMb, gpus, limitSeconds } = part.submission.description;
  return [
    ['Queue', queue ?? ''],
    ['CPUs', String(cpus ?? '')],
    ['Memory', memoryMb === null ? '' : formatMegabytes(memoryMb)],
    ['GPUs', String(gpus ?? '')],
    ['Time limit', limitSeconds === null ? '' : formatDuration(limitSeconds)],
  ];
}

export function compare(runs: Run[], briefs: (Brief | undefined)[]): Omit<Comparison, 'notice'> {
  const jobs = new Map(Array.from(new Set(runs.map(({ job }) => job)), (job) => [job, settingsOfJob(job)]));
  const settings = runs.map((run) => {
    const cells = cellsOf(run);
    const own = columnsOf(run.job).map((name, column): Setting => [name, cells[column] ?? '']);
    return new Map([...own, ...jobs.get(run.job)!, ...resourcesOf(run), ...own]);
  });
  const parameters = distinct(settings.flatMap((ofRun) => [...ofRun.keys()])).filter((name) =>
    settings.some((ofRun) => (ofRun.get(name) ?? '') !== (settings[0]!.get(name) ?? '')),
  );
  const valueNames = valueNamesOf(briefs, parameters);
  const curveNames = distinct(
    briefs.flatMap((brief) => brief?.latest.flatMap(([name, , isCurve]) => (isCurve ? name : [])) ?? []),
  );
  return {
    runs: runs.map(({ job, task, part }, at) => {
      const { state, ...times } = taskOf(job, part);
      const name = jobs.size > 1 || task === null ? `${summarize(job).name} (${publicId(job)})` : '';
      return {
        id: publicId(job),
        task,
        label: task === null ? name : name ? `${name}, task ${task}` : `Task ${task}`,
        state,
        elapsedSeconds: elapsedAt(times, Date.now()),
        parameters: parameters.map((parameter) => settings[at]!.get(parameter) ?? ''),
        values: valuesOf(briefs[at]),
      };
    }),
    parameters,
    valueNames,
    curveNames: curveNames.toSorted((a, b) => rankOfName(a) - rankOfName(b)),
  };
}

/** Without a choice of axis, that which most of the runs move along. */
export function overlay(
  runs: Run[],
  curves: (Curves | undefined)[],
  name: string,
  chosen?: Axis,
): ComparedCurves {
  const found = runs.flatMap((run, at) => {
    const series = curves[at]?.series.find((one) => one.name === name);
    return series ? { run, series } : [];
  });
  const votes = (axis: Axis): number => found.filter(({ series }) => series.axis === axis).length;
  const axes = AXES.filter((axis) => found.some(({ series }) => series.positions[axis]));
  const axis = chosen && axes.includes(chosen) ? chosen : AXES.toSorted((a, b) => votes(b) - votes(a))[0]!;
  const lines = found.map(({ run, series }) => ({
    id: publicId(run.job),
    task: run.task,
    points: thinned(pointsOf(series, axis), MAX_POINTS_DRAWN / found.length),
  }));
  return { axis, axes, lines };
}
