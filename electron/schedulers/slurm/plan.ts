import { posix } from 'node:path';
import type { Description } from '../../../shared/model/scheduler-status.ts';
import { problem } from '../../../shared/model/failure.ts';
import { formatRanges } from '../../../shared/format/ranges.ts';
import { plural } from '../../../shared/format/words.ts';
import type { Resources } from '../../../shared/model/request.ts';
import { restoreBounds } from '../array-tasks.ts';
import { directiveLines } from '../directives.ts';
import { lateNotes } from '../ignored-lines.ts';
import { arrayOf, inWholeMinutes, withoutPlaceholders } from '../notation.ts';
import { cannotExpress } from '../refusals.ts';
import type { PlanInput, SubmitPlan } from '../scheduler.ts';
import { tokenInPath, tokenLabel } from '../token.ts';
import { continuation } from './continuation.ts';
import { type Fallback, fallbackAccount, fallbackPartition } from './defaults.ts';
import { dependencyFlags, requiredParents } from './dependencies.ts';
import { type Header, optionsInLine, PREFIX, readHeader, withoutOptions } from './directives.ts';
import { foreignInfluences } from './influences.ts';
import { logPatterns } from './logs.ts';
import { valuesOf } from './options.ts';
import { fillIn, PATH_OPTIONS } from './paths.ts';
import { type Flags, gpuOptionsIn, NEED_GPUS, resourceFlags, resourcesIn, rivalsOf } from './resources.ts';
import { selfQuery } from './self-query.ts';

/** With these sbatch would not return a job id at once, or not run the script. */
const UNUSABLE_OPTIONS = ['wait', 'test-only', 'wrap'];

const BOUNDS = {
  first: 'SLURM_ARRAY_TASK_MIN',
  last: 'SLURM_ARRAY_TASK_MAX',
  step: 'SLURM_ARRAY_TASK_STEP',
  count: 'SLURM_ARRAY_TASK_COUNT',
};

/** Slurm fills in placeholders after joining the working folder to the pattern, so a % in the folder is escaped. */
function logFlag(pattern: string | null, workdir: string): string | null {
  return pattern && workdir.includes('%') ? posix.resolve(withoutPlaceholders(workdir), pattern) : pattern;
}

function refuseUnusable({ options }: Header): void {
  const unusable = UNUSABLE_OPTIONS.find((name) => options.has(name));
  if (!unusable) return;
  throw problem(
    'invalid',
    `Jobdeck cannot submit a script with #SBATCH --${unusable}.`,
    'Remove that line.',
    'script',
  );
}

/** Only the first component's own options for GPUs can be taken out. */
function refuseKeptGpus({ gpus }: Resources, { options, lines, laterLines }: Header): void {
  if (gpus !== 0) return;
  const foreign = options.has('ignore-pbs') ? [] : foreignInfluences(lines);
  const kept =
    foreign.find(([, fields]) => fields.includes('gpus'))?.[0] ??
    laterLines.find((line) => gpuOptionsIn(valuesOf(optionsInLine(line))).length > 0) ??
    (gpuOptionsIn(options).includes('tres-per-task') && '--tres-per-task');
  if (kept)
    throw cannotExpress('Slurm', `0 GPUs beside “${kept}”`, 'Take the GPUs out of that line.', 'gpus');
}

/** Where the job gets something else than the request and the script say. */
function differences(form: Resources, { options }: Header): string[] {
  const dropped = form.gpus === 0 ? Object.keys(NEED_GPUS).filter((name) => options.has(name)) : [];
  const nodes = form.nodes ?? Number(options.get('nodes'));
  const tasks = form.tasks ?? Number(options.get('ntasks'));
  return [
    ...dropped.map((name) => `Without GPUs, the script’s --${name} is left out.`),
    ...(nodes > tasks
      ? [`With ${plural(tasks, 'task')}, Slurm gives the job ${plural(tasks, 'node')} rather than ${nodes}.`]
      : []),
  ];
}

function arrayFor(input: PlanInput, { options, components }: Header): PlanInput['array'] {
  const array = input.array ?? arrayOf(options.get('array') ?? '');
  if (options.has('array') && !array)
    throw problem(
      'invalid',
      `“${options.get('array')}” is not a list of array indexes.`,
      'Write it like --array=1-100, 0-90:10 or 1,4,9%2.',
      'script',
    );
  if (array && components > 1)
    throw cannotExpress(
      'Slurm',
      'an array of heterogeneous jobs',
      'Remove the hetjob lines, or submit each job by itself.',
      'script',
    );
  return array;
}

function launcherFor({ request, resources }: PlanInput, { components }: Header): string {
  // srun 22.05 does not inherit the CPUs per task, and after --export=NONE it would drop the job's variables.
  const shape =
    components > 1
      ? `--het-group=0-${components - 1}`
      : '${SLURM_CPUS_PER_TASK:+--cpus-per-task="$SLURM_CPUS_PER_TASK"}';
  return [
    ...(request.mpi ? [`srun --kill-on-bad-exit=1 --export=ALL ${shape}`] : []),
    ...(resources.shifterImage ? ['shifter'] : []),
  ].join(' ');
}

/**
 * On the command line, the token also reaches accounting, as part of SubmitLine. A site may read or set the comment
 * itself, and the wrapper's path then stands for the token.
 */
function commentFlag({ target, token, wrapperPath }: PlanInput, written: string | undefined): string | null {
  const isTaken = written !== undefined || /^(no|off|false)$/i.test(target.traits.useComment ?? '');
  return isTaken && tokenInPath(wrapperPath) ? null : [written, tokenLabel(token)].filter(Boolean).join(' ');
}

/** Until the queue tells what Slurm made of it. */
function expectedSize(
  form: Resources,
  { options }: Header,
): Pick<Description, 'cpus' | 'memoryMb' | 'gpus' | 'limitSeconds'> {
  const { cpus, tasks, nodes, gpus, memoryMb, walltimeSeconds } = {
    ...resourcesIn(options).resources,
    ...form,
  };
  const taskCount = tasks ?? (nodes ?? 1) * (Number(options.get('ntasks-per-node')) || 1);
  return {
    cpus: cpus || taskCount > 1 ? (cpus ?? 1) * taskCount : null,
    memoryMb: form.memoryPerCpuMb ? null : (memoryMb ?? null),
    gpus: gpus ? gpus * (nodes ?? 1) : null,
    limitSeconds: walltimeSeconds ? inWholeMinutes(walltimeSeconds) : null,
  };
}

export function plan(input: PlanInput): SubmitPlan {
  const { request, resources, workdir } = input;
  const header = readHeader(request.script, resources.options);
  const { options } = header;
  refuseUnusable(header);
  refuseKeptGpus(resources, header);
  const array = arrayFor(input, header);
  const name = request.name ?? options.get('job-name') ?? request.fileName ?? 'job';
  const [output, error, chdir] = PATH_OPTIONS.map((option) =>
    fillIn(options.get(option) ?? '', input.home, input.target.user),
  );
  const logs = logPatterns(output, error, array !== null, request.logFolder);
  const runsIn = request.workdir ? workdir : posix.resolve(workdir, chdir!);
  const dependency = options.get('dependency') ?? '';
  const rivals = rivalsOf(resources);
  const launcher = launcherFor(input, header);
  const ownPath = selfQuery(input);
  const parts = resources.maxParts ? continuation(array !== null, options.get('signal')) : null;

  const bounds = input.array ? restoreBounds(options.get('array') ?? '', BOUNDS) : [];
  const { profileClusters, clusterName } = input.target.traits;
  // As for sbatch, the profile beats the script. The request beats both.
  const clusters =
    readHeader('', resources.options).options.get('clusters') ?? (profileClusters || options.get('clusters'));
  // What the probe learnt is true only of the cluster that we signed in to.
  const traits = clusters && clusters !== clusterName ? {} : input.target.traits;
  const named = (value: string | undefined): Fallback | null => (value ? { expected: value } : null);
  const queue = named(resources.queue ?? options.get('partition')) ?? fallbackPartition(traits);
  const account = named(resources.account ?? options.get('account')) ?? fallbackAccount(traits);

  // Flags, not directives: SBATCH_* variables in a profile beat directives, and lose to flags.
  const flags: Flags = {
    output: logFlag(logs.stdout, runsIn),
    error: logFlag(logs.stderr, runsIn),
    'job-name': name,
    clusters: profileClusters && clusters,
    ...resourceFlags({ account: account.flag, ...resources }, options),
    array: input.array && formatRanges(input.array.indexes) + (array?.throttle ? `%${array.throttle}` : ''),
    ...dependencyFlags(input.after, dependency),
    chdir: chdir && (request.workdir || chdir !== options.get('chdir')) ? runsIn : null,
    comment: commentFlag(input, options.get('comment')),
  };
  return {
    argv: [
      'sbatch',
      '--parsable',
      ...Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag}=${value}`] : [])),
      ...(parts?.flags ?? []),
      input.wrapperPath,
      ...request.args,
    ],
    unset: ['SBATCH_WAIT', 'SBATCH_ARRAY_INX', 'SBATCH_ERROR', ...rivals.variables],
    copiesWrapper: true,
    header: [...header.lines.map((line) => withoutOptions(line, rivals.options)), ...header.laterLines],
    ...(bounds.length > 0 && { prelude: bounds }),
    ...(launcher && { launcher }),
    jobVariable: 'SLURM_JOB_ID',
    identity: array
      ? { id: '$SLURM_ARRAY_JOB_ID', task: '$SLURM_ARRAY_TASK_ID', restarts: '${SLURM_RESTART_COUNT:-0}' }
      : { id: '$SLURM_JOB_ID', task: '-', restarts: '${SLURM_RESTART_COUNT:-0}' },
    ...(parts && { continuation: parts.continuation }),
    files: {},
    ...ownPath,
    notes: [
      ...lateNotes('Slurm', directiveLines(request.script, PREFIX)),
      ...[queue, account].flatMap(({ note }) => note ?? []),
    ],
    warnings: [...(ownPath.warnings ?? []), ...differences(resources, header)],
    description: {
      name,
      queue: queue.expected,
      account: account.expected,
      workdir: runsIn,
      ...expectedSize(resources, header),
      throttle: array?.throttle ?? null,
      logs,
    },
    indexes: array?.indexes ?? null,
    server: clusters ?? null,
    parents: requiredParents(dependency),
    limitGroup: [clusters, queue.expected, account.expected, resources.qos ?? options.get('qos')].join('/'),
  };
}
