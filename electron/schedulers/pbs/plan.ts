import { posix } from 'node:path';
import { problem } from '../../../shared/model/failure.ts';
import { formatRanges, soleIndex } from '../../../shared/format/ranges.ts';
import { commandLine, quote } from '../../../shared/format/shell.ts';
import { lateNotes } from '../ignored-lines.ts';
import { arrayOf } from '../notation.ts';
import { cannotExpress } from '../refusals.ts';
import type { PlanInput, SubmitPlan, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import countRuns from './count-runs.sh?raw';
import { checkedQsub, dependencies, requiredParents } from './dependencies.ts';
import type { Dialect } from './dialect.ts';
import { linesOf, readHeader, type Settings } from './directives.ts';
import { INDEX_TAG, logPatterns, mirrorLines, withoutHost } from './logs.ts';
import { allocation, destinationOf, otherFlags } from './resources.ts';
import type { Shape } from './shape.ts';
import { dataHost, stagingPlan } from './staging.ts';
import { secondsOf, splitDestination } from './values.ts';

/** With these qsub would not print a job id at once, or would not read the wrapper's directives. */
const UNUSABLE: Record<string, string> = { I: '-I', z: '-z', C: '-C', 'W block': '-W block' };
const MAX_NAME_LENGTH = 100;

function refuseUnusable(settings: Settings): void {
  const key = Object.keys(UNUSABLE).find((name) => settings.has(name));
  if (key)
    throw problem(
      'invalid',
      `Jobdeck cannot submit a script with #PBS ${UNUSABLE[key]}.`,
      'Remove that option.',
      'script',
    );
}

/** What every version takes. Jobdeck itself shows the name as it was given. */
function plainName(name: string): string {
  const plain = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w+.-]+/g, '_');
  return (/^[A-Za-z\d]/.test(plain) ? plain : `job${plain}`).slice(0, MAX_NAME_LENGTH);
}

function arrayFor(dialect: Dialect, input: PlanInput, settings: Settings): PlanInput['array'] {
  const written = settings.get(dialect.arrayFlag);
  if (input.array || written === undefined) return input.array;
  const array = arrayOf(written);
  if (array)
    return { ...array, throttle: array.throttle ?? (Number(settings.get('W max_run_subjobs')) || null) };
  throw problem(
    'invalid',
    `“${written}” is not a range of array indexes.`,
    `Write it like -${dialect.arrayFlag} 1-100 or -${dialect.arrayFlag} 1-100%5.`,
    'script',
  );
}

/** They came in September 2020, after OpenPBS 20. Later releases of PBS Pro are numbered by their year. */
function requireThrottles({ kind }: Dialect, { version }: Target): void {
  if (kind === 'openpbs' && Number.parseInt(version) <= 20)
    throw cannotExpress(
      `PBS ${version}`,
      'a limit on how many tasks run at once',
      'Leave the throttle out, or submit fewer tasks at a time.',
      'throttle',
    );
}

function arrayValue(dialect: Dialect, { indexes, throttle }: NonNullable<PlanInput['array']>): string {
  const only = soleIndex(indexes);
  // OpenPBS refuses `1-1`, but takes a range that its step leaves one index of.
  const range = dialect.kind === 'openpbs' && only !== null ? `${only}-${only + 1}:2` : formatRanges(indexes);
  return throttle ? `${range}%${throttle}` : range;
}

/** The values for -o and -e, where they are not simply the script's. */
function logPaths(
  dialect: Dialect,
  input: PlanInput,
  settings: Settings,
  runsIn: string,
): Partial<Record<'o' | 'e', string>> {
  const { logFolder, staging } = input.request;
  const choose = (key: 'o' | 'e'): string | undefined => {
    const written = settings.get(key);
    // Tasks that run again are numbered afresh, and would write over the logs of others.
    const isRenumbered = input.array && settings.has(dialect.arrayFlag) && written?.includes(INDEX_TAG);
    const path = isRenumbered ? `${posix.dirname(written!)}/` : (written ?? (logFolder && `${logFolder}/`));
    if (path && path !== withoutHost(path)) return path;
    const full = path?.startsWith('/') ? path : posix.join(runsIn, path ?? './');
    if (staging) return `${dataHost(dialect, staging, input)}:${full}`;
    return runsIn === input.workdir ? path : full;
  };
  return { o: choose('o'), e: choose('e') };
}

/** Torque lists a node once for each CPU, where the launcher needs it once for each task. */
function mpiLauncher(
  dialect: Dialect,
  { target }: PlanInput,
  { nodes = 1, tasks = nodes, cpus = 1 }: Shape,
): string {
  if (target.traits.mpiLauncher) return target.traits.mpiLauncher;
  if (dialect.kind === 'openpbs' || cpus === 1) return 'mpiexec -n "$(($(wc -l <"$PBS_NODEFILE")))"';
  return `mpiexec -n ${tasks} -host "$(awk 'NR % ${cpus} == 0' "$PBS_NODEFILE" | paste -s -d , -)"`;
}

export function plan(dialect: Dialect, input: PlanInput): SubmitPlan {
  const { request, resources, workdir, target } = input;
  const header = readHeader(dialect, request.script, resources.options);
  const { settings } = header;
  refuseUnusable(settings);
  const array = arrayFor(dialect, input, settings);
  if (array?.throttle) requireThrottles(dialect, target);
  const name = request.name ?? settings.get('N') ?? request.fileName ?? 'job';
  const ownFolder = dialect.kind === 'torque' && !request.workdir ? settings.get('d') : undefined;
  const runsIn = posix.resolve(workdir, ownFolder ?? '.');
  const { shape, flags: shapeFlags, replaced } = allocation(dialect, resources, settings);

  const destination = destinationOf(dialect, resources);
  const { queue, server: named } = splitDestination(destination ?? settings.get('q'));
  const server = named === target.traits.serverName ? null : named;
  const accountFlag =
    dialect.kind === 'openpbs' && /^-?P$/.test(target.traits.accountOption ?? '') ? 'P' : 'A';
  const account = resources.account ?? settings.get(accountFlag) ?? target.traits.account;
  const paths = logPaths(dialect, input, settings, runsIn);
  const delivery = {
    name: plainName(name),
    isArray: array !== null,
    folder: '.',
    home: target.traits.home ?? '.',
    output: paths.o,
    error: paths.e,
    join: settings.get('j'),
    keep: settings.get('k'),
  };
  const staged = request.staging && stagingPlan(dialect, request.staging, input, runsIn, array !== null);

  // An option on the command line replaces the script's, so lists are joined here.
  const joined = (key: string, ...more: string[]): string =>
    [...more, settings.get(key)].filter(Boolean).join();
  const options = Object.entries({
    N: plainName(name),
    q: destination,
    [accountFlag]: account,
    ...paths,
    [dialect.arrayFlag]: input.array && arrayValue(dialect, input.array),
    v: joined('v', `jobdeck=${input.token}`),
    'W depend': joined('W depend', ...dependencies(dialect, input.after)),
    'W stagein': joined('W stagein', staged?.attributes.stagein ?? ''),
    'W stageout': joined('W stageout', staged?.attributes.stageout ?? ''),
    'W sandbox': staged?.attributes.sandbox,
  }).filter((option): option is [string, string] => Boolean(option[1]));
  const { nodes = 1, tasks = nodes, cpus, gpus, memoryMb } = shape;

  return {
    argv: [
      ...checkedQsub(dialect, { ...target, server }, input.after, settings.has('h')),
      ...options.flatMap(([key, value]) =>
        key.startsWith('W ') ? ['-W', `${key.slice(2)}=${value}`] : [`-${key}`, value],
      ),
      ...shapeFlags,
      ...otherFlags(dialect, resources),
      input.wrapperPath,
    ],
    unset: ['PBS_DPREFIX'],
    header: header.without([
      ...options.map(([key]) => key),
      ...replaced,
      ...(dialect.kind === 'torque' ? ['d'] : []),
      ...(input.array ? ['W max_run_subjobs'] : []),
      ...(resources.startAt ? ['a'] : []),
    ]),
    prelude: [
      // Or a job that the script submits with -V would pass for this one.
      'unset jobdeck',
      ...(request.args.length > 0 ? [commandLine(['set', '--', ...request.args])] : []),
      ...(staged?.prelude ?? [
        `cd ${quote(runsIn)} || exit`,
        ...(ownFolder ? ['export PBS_O_WORKDIR=$PWD'] : []),
        ...mirrorLines(dialect, delivery),
        ...(/private/i.test(settings.get('W sandbox') ?? '') ? ['cd "$PBS_JOBDIR" || exit'] : []),
      ]),
    ],
    ...(request.mpi && { launcher: mpiLauncher(dialect, input, shape) }),
    jobVariable: 'PBS_JOBID',
    identity: {
      id: array ? '${PBS_JOBID/\\[*\\]/[]}' : '$PBS_JOBID',
      task: array ? `$${dialect.taskVariable}` : '-',
      restarts: `$(${fillShell(countRuns)})`,
    },
    files: {},
    notes: [...lateNotes(dialect.label, linesOf(request.script)), ...(staged?.notes ?? [])],
    description: {
      name,
      queue: queue ?? (server === null ? target.traits.defaultQueue || null : null),
      account: account ?? null,
      workdir: runsIn,
      cpus: cpus || tasks > 1 ? tasks * (cpus ?? 1) : null,
      memoryMb: memoryMb ?? null,
      gpus: gpus ? gpus * nodes : null,
      limitSeconds: resources.walltimeSeconds ?? secondsOf(settings.get('l walltime')),
      throttle: array?.throttle ?? null,
      logs: logPatterns(dialect, delivery),
    },
    indexes: array?.indexes ?? null,
    server,
    parents: requiredParents(settings.get('W depend'), server ?? target.traits.serverName),
    limitGroup: [server, queue, account].join('/'),
  };
}
