import { posix } from 'node:path';
import type { LogPatterns } from '../../../shared/model/scheduler-status.ts';
import { problem } from '../../../shared/model/failure.ts';
import { formatRanges, parseRanges } from '../../../shared/format/ranges.ts';
import { commandLine, quote } from '../../../shared/format/shell.ts';
import { restoreBounds } from '../array-tasks.ts';
import { withoutPlaceholders } from '../notation.ts';
import { NEXT_PART_EXIT_CODE } from '../parts.ts';
import type { PlanInput, SubmitPlan } from '../scheduler.ts';
import {
  hardRequests,
  isWish,
  lastValue,
  type Option,
  optionText,
  readOptions,
  valuesOf,
} from './directives.ts';
import { logPatterns, mayBeFolder } from './logs.ts';
import { resourceFlags, slotsFor } from './resources.ts';
import { sizeOf } from './site.ts';
import { requestsIn, secondsOf } from './values.ts';

/** Under the usual prefix, qsub would also obey lines of an argument or a variable that the wrapper holds. */
const WRAPPER_PREFIX = '#$jobdeck';
/** With these qsub would not return a job id at once, or not run the wrapper. */
const UNUSABLE = /^-(sync y|b y|verify|help|w [vp])/i;
const ALWAYS_REPLACED = ['-cwd', '-C', '-t', '-clear'];
const BOUNDS = { first: 'SGE_TASK_FIRST', last: 'SGE_TASK_LAST', step: 'SGE_TASK_STEPSIZE' };
const MAX_NAME_LENGTH = 200;

function refuseUnusable(options: Option[]): void {
  const stray = options.find(({ name }) => !name.startsWith('-'));
  const unusable = stray ?? options.find((option) => UNUSABLE.test(optionText(option)));
  if (!unusable) return;
  const place = unusable.line ? 'a line that starts with #$' : 'the qsub options';
  throw problem(
    'invalid',
    stray
      ? `Grid Engine takes “${stray.name}” in ${place} for an option, which it is not.`
      : `Jobdeck cannot submit a job with ${optionText(unusable)} in ${place}.`,
    unusable.line ? 'Remove that line, or start it with ## to make it a comment.' : 'Remove it.',
    unusable.line ? 'script' : 'options',
  );
}

/** See `name` in sge_types(5). */
export function listedName(name: string): string {
  const plain = name.replace(/[^\w.+=-]+/g, '_').slice(0, MAX_NAME_LENGTH);
  return /^([\d.-]|(none|all|template)$)/i.test(plain) ? `_${plain}` : plain;
}

function arrayFor(
  { array }: PlanInput,
  options: Option[],
): (NonNullable<PlanInput['array']> & { range: string }) | null {
  if (array) return { ...array, range: formatRanges(array.indexes) };
  const range = lastValue(options, '-t');
  if (range === undefined) return null;
  const indexes = /^[1-9][^,]*$/.test(range) && parseRanges(range);
  if (indexes) return { indexes, range, throttle: Number(lastValue(options, '-tc')) || null };
  throw problem(
    'invalid',
    `“${range}” is not a range of tasks for Grid Engine.`,
    'Write one range that starts at 1 or above, like -t 1-100 or -t 10-90:10.',
    'script',
  );
}

/** Only the running job knows whether `-o logs` named a file or a folder, so it leaves a link to its log. */
function logsFor(
  input: PlanInput,
  options: Option[],
  name: string,
  isArray: boolean,
): { logs: LogPatterns; links: string[] } {
  const all = [...readOptions('', input.target.traits.defaultLogOptions), ...options];
  const paths = { stdout: lastValue(all, '-o'), stderr: lastValue(all, '-e') };
  const isMerged = /^y/i.test(lastValue(all, '-j') ?? '');
  const logs = logPatterns({ ...paths, isMerged, name, home: input.target.traits.home ?? '', isArray });
  const unclear = (['stdout', 'stderr'] as const).filter((stream) => {
    const path = paths[stream];
    return logs[stream] && path && mayBeFolder(path) && !/\/$|^\/dev\/null$|^\.$/.test(path);
  });
  for (const stream of unclear) logs[stream] = `${withoutPlaceholders(input.directory)}/${stream}.%j.%a`;
  return {
    logs,
    links: unclear.map(
      (stream) =>
        `ln -sf "$SGE_${stream.toUpperCase()}_PATH" ${quote(`${input.directory}/${stream}`)}".$JOB_ID.${isArray ? '$SGE_TASK_ID' : 0}"`,
    ),
  };
}

function withDefaultLogs(options: Option[], { request }: PlanInput): Option[] {
  const { logFolder } = request;
  if (!logFolder) return options;
  const defaults = ['-o', '-e'].filter((name) => lastValue(options, name) === undefined);
  return [
    ...options,
    ...defaults.map((name) => ({ name, values: [`${logFolder}/`], isSoft: false, line: null })),
  ];
}

/** qsub reads -a on the login node's clock, and a TZ set for it would reach the job. */
function qsub(startAt: string | undefined): string[] {
  if (!startAt) return ['qsub'];
  const seconds = Math.ceil(Date.parse(startAt) / 1000);
  return ['sh', '-c', `exec qsub -a "$(date -d @${seconds} +%Y%m%d%H%M.%S)" "$@"`, 'qsub'];
}

export function plan(input: PlanInput): SubmitPlan {
  const { request, resources, token, workdir } = input;
  const { traits } = input.target;
  const options = withDefaultLogs(readOptions(request.script, resources.options), input);
  refuseUnusable(options);
  const name = request.name ?? lastValue(options, '-N') ?? request.fileName ?? 'job';
  const array = arrayFor(input, options);
  const slots = slotsFor(resources, options, traits);
  const ownFolder = request.workdir ? undefined : lastValue(options, '-wd');
  const runsIn = posix.resolve(
    workdir,
    ownFolder?.replace(/^(~|\$HOME)(?=\/|$)/, () => traits.home ?? '') ?? '.',
  );
  const { logs, links } = logsFor(input, options, listedName(name), array !== null);
  const bounds = input.array ? restoreBounds(lastValue(options, '-t') ?? '', BOUNDS) : [];
  const ownParents = valuesOf(options, '-hold_jid');
  const parents = [...ownParents, ...input.after.map(({ schedulerId }) => schedulerId)];
  const shell = lastValue(options, '-S')?.replace(/^[^/]*:|,.*/g, '');

  const flags = [
    ['-C', WRAPPER_PREFIX],
    ['-S', '/bin/bash'],
    ['-wd', runsIn],
    ['-N', listedName(name)],
    ...resourceFlags(resources, slots, hardRequests(options), traits),
    ...(array ? [['-t', array.range]] : []),
    ...(array?.throttle ? [['-tc', `${array.throttle}`]] : []),
    ...(parents.length > 0 ? [['-hold_jid', parents.join()]] : []),
    ...(resources.maxParts ? [['-r', 'y']] : []),
    // The context is not in accounting, and the account string may be the site's to use.
    ['-ac', `jobdeck=${token}`],
    ...(traits.tokenInAccount === 'yes' && !lastValue(options, '-A') ? [['-A', `jobdeck.${token}`]] : []),
  ];
  // Given twice, -q, -M and others would add up.
  const replaced = new Set([
    ...ALWAYS_REPLACED,
    ...flags.map(([flag]) => flag),
    ...(resources.startAt ? ['-a'] : []),
  ]);
  const kept = options.filter(
    (option) => isWish(option) || /^-(l|ac)$/.test(option.name) || !replaced.has(option.name),
  );
  const requests = { ...hardRequests(options), ...requestsIn(flags.find(([flag]) => flag === '-l')?.[1]) };
  const clear = options.some((option) => option.name === '-clear') ? ['-clear'] : [];

  return {
    argv: [...qsub(resources.startAt), '-terse', ...flags.flat(), input.wrapperPath],
    unset: [],
    header: [...clear, ...kept.map(optionText)].map((text) => `${WRAPPER_PREFIX} ${text}`),
    // Grid Engine garbles arguments that are empty or hold a newline.
    prelude: [...links, ...bounds, commandLine(['set', '--', ...request.args])],
    ...(request.mpi && { launcher: `mpirun -np $((NSLOTS / ${slots.cpusPerTask}))` }),
    ...(shell && { interpreter: shell }),
    jobVariable: 'SGE_JOB_SPOOL_DIR',
    identity: { id: '$JOB_ID', task: array ? '$SGE_TASK_ID' : '-', restarts: '' },
    ...(resources.maxParts && { continuation: { exitCode: NEXT_PART_EXIT_CODE } }),
    files: {},
    notes: [
      ...(listedName(name) === name ? [] : [`Grid Engine will know the job as ${listedName(name)}.`]),
      ...(resources.walltimeSeconds && (secondsOf(requests.s_rt) ?? Infinity) < resources.walltimeSeconds
        ? [`With s_rt=${requests.s_rt}, the script is signalled before its run time is up.`]
        : []),
      ...ownParents.map((ids) => `With -hold_jid ${ids}, the script also runs if that job fails.`),
    ],
    description: {
      name,
      queue: resources.queue ?? (valuesOf(options, '-q').join() || null),
      account: resources.account ?? lastValue(options, '-P') ?? null,
      workdir: runsIn,
      ...sizeOf(requests, slots.count, slots.environment, traits),
      throttle: array?.throttle ?? null,
      logs,
    },
    indexes: array?.indexes ?? null,
    server: null,
    parents: [],
    limitGroup: '',
  };
}
