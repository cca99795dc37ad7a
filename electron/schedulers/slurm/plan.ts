import { posix } from 'node:path';
import { formatClock } from '../../../shared/duration.ts';
import { problem } from '../../../shared/failure.ts';
import { formatRanges } from '../../../shared/ranges.ts';
import { parseMegabytes } from '../../../shared/size.ts';
import type { PlanInput, SubmitPlan } from '../scheduler.ts';
import { tokenLabel } from '../token.ts';
import { arrayOf, limitOf } from './fields.ts';
import { logPatterns } from './logs.ts';
import { readDirectives } from './options.ts';

/** With these sbatch would not return a job id at once, or not run the script. */
const UNUSABLE_OPTIONS = ['wait', 'test-only', 'wrap'];

/** sbatch refuses these beside --mem, where any other directive gives way to a flag. */
const RIVAL_OF_MEM = /\s--mem-per-[cg]pu(=|\s+)\S+/g;

/** Slurm fills in placeholders after joining the working folder to the pattern, so a % in the folder is escaped. */
function logFlag(pattern: string | null, workdir: string): string | null {
  return pattern && workdir.includes('%') ? posix.resolve(workdir.replaceAll('%', '%%'), pattern) : pattern;
}

/** The ids in `afterok:1:2,afterany:3` that must succeed. With `?`, any one condition is enough, so none must. */
function requiredParents(dependency: string): string[] {
  if (dependency.includes('?')) return [];
  return dependency
    .split(',')
    .flatMap((condition) => (condition.startsWith('afterok:') ? condition.split(':') : []))
    .filter((id) => /^\d+$/.test(id));
}

export function plan({ request, resources, token, workdir, wrapperPath, ...input }: PlanInput): SubmitPlan {
  const { lines, options, ignoredLines } = readDirectives(request.script);
  const unusable = UNUSABLE_OPTIONS.find((name) => options.has(name));
  if (unusable)
    throw problem(
      'invalid',
      `Jobdeck cannot submit a script with #SBATCH --${unusable}.`,
      'Remove that line.',
      'script',
    );

  const array = input.array ?? arrayOf(options.get('array') ?? '');
  if (options.has('array') && !array) {
    throw problem(
      'invalid',
      `“${options.get('array')}” is not a list of array indexes.`,
      'Write it like --array=1-100, 0-90:10 or 1,4,9%2.',
      'script',
    );
  }
  const name = request.name ?? options.get('job-name') ?? request.fileName ?? 'job';
  const logs = logPatterns(options.get('output'), options.get('error'), array !== null);
  const clusters = options.get('clusters');
  const queue = resources.queue ?? options.get('partition') ?? null;
  const account = resources.account ?? options.get('account') ?? null;
  const runsIn = request.workdir ? workdir : posix.resolve(workdir, options.get('chdir') ?? '.');

  // Flags, not directives: SBATCH_* variables in a profile beat directives, and lose to flags.
  const flags: Record<string, string | number | null | undefined> = {
    output: logFlag(logs.stdout, runsIn),
    error: logFlag(logs.stderr, runsIn),
    'job-name': name,
    partition: resources.queue,
    account: resources.account,
    time: resources.walltimeSeconds && formatClock(resources.walltimeSeconds),
    'cpus-per-task': resources.cpus,
    mem: resources.memoryMb && `${resources.memoryMb}M`,
    gres: resources.gpus && `gpu:${resources.gpus}`,
    array: input.array && formatRanges(input.array.indexes) + (array?.throttle ? `%${array.throttle}` : ''),
    dependency:
      input.after.length > 0
        ? input.after
            .map(({ needs, schedulerId }) => `${needs === 'ended' ? 'afterany' : 'afterok'}:${schedulerId}`)
            .join(',')
        : null,
    chdir: request.workdir && options.has('chdir') ? workdir : null,
    // On the command line, the token also reaches accounting, as part of SubmitLine.
    comment: [options.get('comment'), tokenLabel(token)].filter(Boolean).join(' '),
  };
  return {
    argv: [
      'sbatch',
      '--parsable',
      ...Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag}=${value}`] : [])),
      wrapperPath,
      ...request.args,
    ],
    unset: ['SBATCH_WAIT', 'SBATCH_ARRAY_INX', 'SBATCH_ERROR', 'SLURM_CLUSTERS'],
    header: resources.memoryMb ? lines.map((line) => line.replace(RIVAL_OF_MEM, '')) : lines,
    identity: array
      ? { id: '$SLURM_ARRAY_JOB_ID', task: '$SLURM_ARRAY_TASK_ID', restarts: '${SLURM_RESTART_COUNT:-0}' }
      : { id: '$SLURM_JOB_ID', task: '-', restarts: '${SLURM_RESTART_COUNT:-0}' },
    files: {},
    notes: ignoredLines.map((line) => `Slurm ignores “${line.trim()}”, as it comes after the first command.`),
    description: {
      name,
      queue,
      account,
      workdir: runsIn,
      cpus: resources.cpus ?? (Number(options.get('cpus-per-task')) || null),
      memoryMb: resources.memoryMb ?? parseMegabytes(options.get('mem') ?? ''),
      gpus: resources.gpus ?? null,
      limitSeconds: resources.walltimeSeconds ?? limitOf(options.get('time') ?? ''),
      throttle: array?.throttle ?? null,
      logs,
    },
    indexes: array?.indexes ?? null,
    server: clusters ?? null,
    parents: requiredParents(options.get('dependency') ?? ''),
    limitGroup: [clusters, queue, account, options.get('qos')].join('/'),
  };
}
