import { posix } from 'node:path';
import { problem } from '../../../shared/model/failure.ts';
import { commandLine } from '../../../shared/format/shell.ts';
import { plural } from '../../../shared/format/words.ts';
import { restoreBounds } from '../array-tasks.ts';
import { optionLines } from '../directives.ts';
import { NEXT_PART_EXIT_CODE } from '../parts.ts';
import { cannotExpress } from '../refusals.ts';
import type { PlanInput, SubmitPlan } from '../scheduler.ts';
import { tokenLabel } from '../token.ts';
import { jobNameFlag, scriptArray } from './arrays.ts';
import type { Dialect } from './dialect.ts';
import {
  IBM_ONLY,
  linesWith,
  obeyedOptions,
  type Option,
  optionLinesIn,
  splitJobName,
  valueOf,
} from './directives.ts';
import { logPatterns } from './logs.ts';
import { launcher, prelude } from './prelude.ts';
import { gpusIn, influenceOf } from './read-script.ts';
import { allocate } from './resources.ts';
import { calendarParts, readRunLimit, writeRunLimit } from './values.ts';

/** bsub reads directives only from its input, and copies that into the log; so it gets a few lines, not the wrapper. */
const STUB = 'job.lsf';

/** With these bsub would not return a job id at once, or not run the script. */
const UNUSABLE = /^(K|I\w*|h|V|pack|Zs|jsdl|json|yaml)$/;

/** The wrapper does their work. LSF's own overwriting comes at the end, and would wipe the output. */
const DONE_BY_WRAPPER = new Set(['o', 'oo', 'e', 'eo', 'cwd']);

const BOUNDS = { last: 'LSB_JOBINDEX_END', step: 'LSB_JOBINDEX_STEP' };
const MINUTE_MS = 60_000;
const YEAR_MS = 360 * 86_400_000;

function refuseUnusable({ isIbm, label }: Dialect, options: Option[]): void {
  for (const { name, values } of options) {
    if (UNUSABLE.test(name))
      throw problem(
        'invalid',
        `Jobdeck cannot submit a script with #BSUB -${name}.`,
        'Remove that option.',
        'script',
      );
    if (!isIbm && IBM_ONLY.has(name) && !DONE_BY_WRAPPER.has(name))
      throw cannotExpress(label, `-${name}, an option of IBM’s LSF`, 'Remove that option.', 'script');
    if (name === 'cwd' && /%[^JI]/.test(values.join()))
      throw problem(
        'invalid',
        'Jobdeck can fill in only %J and %I in #BSUB -cwd.',
        'Write the rest of the folder out.',
        'script',
      );
  }
}

/** In UTC. A moment that has passed would be taken for one in the next year. */
function beginTime({ isIbm, label }: Dialect, startAt: string | undefined): string | undefined {
  const wait = Date.parse(startAt ?? '') - Date.now();
  if (!(wait > 0)) return undefined;
  if (!isIbm && wait > YEAR_MS)
    throw cannotExpress(label, 'a start a year from now', 'Choose an earlier time.', 'startAt');
  const instant = Math.ceil((Date.now() + Math.max(wait, MINUTE_MS)) / MINUTE_MS) * MINUTE_MS;
  return calendarParts(instant)
    .slice(isIbm ? 0 : 1)
    .join(':');
}

/** OpenLava would keep the child of a failed job for ever, or now and then run it; there the wrapper decides. */
function dependency(
  { isIbm }: Dialect,
  { after }: PlanInput,
  written: string | undefined,
): string | undefined {
  if (after.length === 0) return undefined;
  const conditions = after.map(
    ({ needs, schedulerId }) => `${isIbm && needs === 'succeeded' ? 'done' : 'ended'}(${schedulerId})`,
  );
  return [...(written ? [`(${written})`] : []), ...conditions].join(' && ');
}

/** The ids in `done(1) && 2 && ended(3)` that must succeed. With `||` or `!`, none must. */
function requiredParents(condition: string): string[] {
  if (/\|\||!/.test(condition)) return [];
  return condition
    .split('&&')
    .flatMap((part) => /^[\s(]*(?:done\s*\(\s*)?(\d+)[\s)]*$/.exec(part)?.[1] ?? []);
}

/** Keeps the rest of the script's -gpu, such as its mode and model. */
function gpuFlag(gpus: number | undefined, written = ''): string | undefined {
  return gpus
    ? [`num=${gpus}`, ...written.split(':').filter((part) => !/^(num=.*|-?)$/.test(part))].join(':')
    : undefined;
}

function refuseKeptGpus({ label }: Dialect, options: Option[]): void {
  const reserved = options.filter(({ name }) => name === 'R').map(influenceOf);
  const [kept] = reserved.find(([, fields]) => fields.includes('gpus')) ?? [];
  if (kept) throw cannotExpress(label, `0 GPUs beside “${kept}”`, 'Take the GPUs out of that line.', 'gpus');
}

export function plan(dialect: Dialect, input: PlanInput): SubmitPlan {
  const { request, resources, target, token, workdir, directory } = input;
  const sources = [optionLines(resources.options, '#BSUB').join('\n'), request.script].map(optionLinesIn);
  const options = obeyedOptions(...sources);
  refuseUnusable(dialect, options);
  if (resources.gpus === 0) refuseKeptGpus(dialect, options);
  const written = (...names: string[]): string | undefined => valueOf(options, ...names);
  const has = (name: string): boolean => options.some((option) => option.name === name);

  const jobName = splitJobName(written('J') ?? '');
  const array = input.array ?? scriptArray(dialect, target, written('J') ?? '');
  const name = request.name ?? (jobName.name || request.fileName) ?? 'job';
  const runsIn = request.workdir ? workdir : posix.resolve(workdir, written('cwd') ?? '.');
  const stem = array ? '%J_%I' : '%J';
  const defaultLog = posix.join(request.logFolder ?? '', `lsf-${stem}.out`);
  const logs = logPatterns(written('o', 'oo') ?? defaultLog, written('e', 'eo'), stem);
  // volclava garbles some folders' names, and would then write its job report in /tmp.
  const fromWorkdir = (pattern: string): string =>
    runsIn === workdir && workdir.includes('%') ? pattern : posix.resolve(runsIn, pattern);
  const allocation = allocate(dialect, input, options);
  const begin = beginTime(dialect, resources.startAt);
  if (begin && has('t'))
    throw cannotExpress(dialect.label, 'a start time beside #BSUB -t', 'Write it as #BSUB -b.', 'startAt');
  const queue = resources.queue ?? written('q') ?? null;
  const account = resources.account ?? written('P') ?? null;

  const flags = Object.entries<string | boolean | undefined>({
    J: jobNameFlag(name, array, input.array ? null : jobName.list),
    Jd: dialect.isIbm && [written('Jd'), tokenLabel(token)].filter(Boolean).join(' '),
    o: fromWorkdir(logs.stdout),
    e: logs.stderr ? fromWorkdir(logs.stderr) : undefined,
    // A site may have set another default.
    cwd: dialect.isIbm && !workdir.includes('%') && workdir,
    q: resources.queue,
    P: resources.account,
    W: resources.walltimeSeconds ? writeRunLimit(resources.walltimeSeconds) : undefined,
    ...allocation.flags,
    gpu: gpuFlag(resources.gpus, written('gpu')),
    U: resources.reservation,
    sla: resources.qos,
    b: begin,
    u: resources.mail,
    N: resources.mail !== undefined,
    w: dependency(dialect, input, written('w')),
    r: resources.maxParts !== undefined,
    Q: resources.maxParts ? [written('Q'), NEXT_PART_EXIT_CODE].filter(Boolean).join(' ') : undefined,
    ti: dialect.isIbm && input.after.length > 0,
  }).filter(([, value]) => value);
  const replaced = new Set([
    ...DONE_BY_WRAPPER,
    ...flags.map(([flag]) => flag),
    ...(resources.startAt ? ['b'] : []),
    ...(resources.gpus === 0 ? ['gpu'] : []),
    ...(resources.maxParts ? ['rn'] : []),
  ]);
  const header = linesWith(
    sources.flat(),
    options.filter((option) => !replaced.has(option.name)),
  );
  const isFolderPerJob = runsIn !== workdir && runsIn.includes('%');

  return {
    argv: [
      'env',
      // At a site's limit on pending jobs, bsub would otherwise wait for room.
      'LSB_NTRIES=1',
      ...(begin ? ['TZ=UTC'] : []),
      'bsub',
      ...flags.flatMap(([flag, value]) => (typeof value === 'string' ? [`-${flag}`, value] : `-${flag}`)),
    ],
    stdin: `${directory}/${STUB}`,
    unset: ['BSUB_QUIET', 'BSUB_QUIET2', 'BSUB_BLOCK', 'BSUB_CHK_RESREQ'],
    header,
    prelude: [
      ...prelude(input, {
        runsIn,
        logs,
        overwritten: (['stdout', 'stderr'] as const).filter(
          (stream) => has(stream === 'stdout' ? 'oo' : 'eo') && !resources.maxParts,
        ),
        restoresZone: begin !== undefined,
      }),
      ...(input.array ? restoreBounds(jobName.list ?? '', BOUNDS) : []),
    ],
    ...(request.mpi && { launcher: launcher(input) }),
    jobVariable: 'LSB_JOBFILENAME',
    identity: { id: '$LSB_JOBID', task: array ? '$LSB_JOBINDEX' : '-', restarts: '' },
    ...(resources.maxParts && { continuation: { exitCode: NEXT_PART_EXIT_CODE } }),
    // bjobs and bhist show how the input begins, and OpenLava's bhist has no other place for the token.
    files: {
      [STUB]: [
        '#!/bin/bash',
        `# ${tokenLabel(token)}`,
        ...header,
        commandLine(['exec', '/bin/bash', input.wrapperPath]),
        '',
      ].join('\n'),
    },
    notes: [
      ...((resources.walltimeSeconds ?? 0) % 60 === 0
        ? []
        : [`${dialect.label} counts whole minutes, so the run limit is rounded up.`]),
      ...(resources.cpus && !resources.tasks && !request.mpi && parseInt(written('n') ?? '') > 1
        ? [
            `The job gets ${plural(allocation.slots, 'slot')} in place of the script’s -n ${written('n')}. For several tasks of that size, give their number too.`,
          ]
        : []),
    ],
    description: {
      name,
      queue,
      account,
      workdir: isFolderPerJob ? workdir : runsIn,
      cpus: allocation.slots,
      memoryMb: allocation.memoryMb,
      gpus: (resources.gpus ?? gpusIn(written('gpu'))) || null,
      limitSeconds: readRunLimit(
        resources.walltimeSeconds ? writeRunLimit(resources.walltimeSeconds) : (written('W') ?? ''),
      ),
      throttle: array?.throttle ?? null,
      logs: isFolderPerJob
        ? { stdout: fromWorkdir(logs.stdout), stderr: logs.stderr && fromWorkdir(logs.stderr) }
        : logs,
    },
    indexes: array?.indexes ?? null,
    server: null,
    parents: requiredParents(written('w') ?? ''),
    limitGroup: [queue, account].join('/'),
  };
}
