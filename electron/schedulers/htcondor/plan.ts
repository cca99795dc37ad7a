import { posix } from 'node:path';
import type { LogPatterns } from '../../../shared/model/scheduler-status.ts';
import { problem } from '../../../shared/model/failure.ts';
import { countOf } from '../../../shared/format/ranges.ts';
import { commandLine } from '../../../shared/format/shell.ts';
import { NEXT_PART_EXIT_CODE } from '../parts.ts';
import { newDescription } from '../rows.ts';
import type { PlanInput, SubmitPlan } from '../scheduler.ts';
import { tokenLabel } from '../token.ts';
import { hasMacros, literal } from './directives.ts';
import { EVENT_LOG } from './events.ts';
import { GATE_FILES, gateFiles, submitWithGate } from './gate.ts';
import { patternOf } from './logs.ts';
import { nameIn, resourcesIn } from './read-script.ts';
import { type Commands, memoryOf, partCommands, policyCommands, resourceCommands } from './resources.ts';
import { transferOf } from './transfer.ts';
import { type Written, writtenIn } from './written.ts';

export const SUBMIT_FILE = 'job.sub';
/** On the node it lies among the user's inputs, one of which may well be called wrapper.sh. */
const SENT_WRAPPER = 'jobdeck-wrapper.sh';

/** The event log stays, as a child may still have to read it. */
export const TEMPORARY_FILES = ['submit.sh', SENT_WRAPPER, ...GATE_FILES];

const fromAd = (attribute: string): string => `$(sed -n 's/^${attribute} = //p' "$_CONDOR_JOB_AD")`;

interface Shape {
  queue: string;
  isArray: boolean;
  /** Null where only condor_submit can count them. */
  jobs: number | null;
  throttle: number | null;
}

function shapeOf({ array, request }: PlanInput, { description, settings }: Written): Shape {
  const throttle = array?.throttle ?? (Number(settings.get('max_materialize')) || null);
  const jobs = array ? countOf(array.indexes) : 1;
  if (!description || description.jobs === 1) {
    const items = description?.queue.replace(/^queue\s*(1\b|\$\(\w+\))?/i, '') ?? '';
    return { queue: `queue ${jobs} ${items.trim()}`.trim(), isArray: array !== null, jobs, throttle };
  }
  // Its jobs would get other numbers, and so other arguments.
  if (request.sweep || request.retry || (array && jobs !== description.jobs))
    throw problem(
      'invalid',
      'A submit description that queues several jobs can only be run whole, without a sheet or retries.',
      'Use max_retries in it, or give its items to Jobdeck as a sheet and end it with a plain queue.',
      'script',
    );
  return { queue: description.queue, isArray: true, jobs: description.jobs, throttle };
}

function defaultLog({ request }: PlanInput, isArray: boolean): string {
  const name = isArray ? 'condor-$(Cluster).$(Process).out' : 'condor-$(Cluster).out';
  return request.logFolder ? `${literal(request.logFolder)}/${name}` : name;
}

function logsOf(output: string, settings: Map<string, string>, arriveLate: boolean): LogPatterns | null {
  const inFolder = (path: string): string | null =>
    patternOf(posix.isAbsolute(path) ? path : posix.join(perJobFolder(settings) ?? '.', path));
  const stdout = inFolder(output);
  const stderr = inFolder(settings.get('error') ?? output);
  return stdout === null
    ? null
    : { stdout, stderr: stderr === stdout ? null : stderr, ...(arriveLate && { arriveLate }) };
}

const folderIn = (settings: Map<string, string>): string =>
  settings.get('initialdir') ?? settings.get('initial_dir') ?? '.';

function perJobFolder(settings: Map<string, string>): string | null {
  return hasMacros(folderIn(settings)) ? folderIn(settings) : null;
}

function submitFile({ lines }: Written, commands: Commands, queue: string): string {
  const ours = Object.entries(commands).flatMap(([key, value]) =>
    value || value === '' ? `${key} = ${value}` : [],
  );
  return [...(lines.length > 0 ? [...lines, ''] : []), '# Written by Jobdeck', ...ours, queue, ''].join('\n');
}

/** One command where that is enough, else a script beside the description. */
function submitFiles(input: PlanInput, isUnshared: boolean): Pick<SubmitPlan, 'argv' | 'files'> {
  const { directory, wrapperPath, after } = input;
  const argv = ['condor_submit', '-terse', `${directory}/${SUBMIT_FILE}`];
  if (!isUnshared && after.length === 0) return { argv, files: {} };
  const steps = [
    ...(isUnshared
      ? [`${commandLine(['cp', '-p', wrapperPath, `${directory}/${SENT_WRAPPER}`])} || exit`]
      : []),
    after.length > 0 ? submitWithGate(input, commandLine(argv)) : commandLine(argv),
  ];
  return {
    argv: ['bash', `${directory}/submit.sh`],
    files: { 'submit.sh': `${steps.join('\n')}\n`, ...(after.length > 0 && gateFiles(input)) },
  };
}

function notesOn(
  { request }: PlanInput,
  { settings, description }: Written,
  logs: LogPatterns | null,
): string[] {
  const notes = [
    description &&
      'HTCondor gets this description with Jobdeck’s wrapper as its executable, which runs yours.',
    resourcesIn(settings).resources.walltimeSeconds &&
      'At its allowed duration the job ends as timed out, instead of being held.',
    request.workdir && folderIn(settings) !== '.' && `The job runs in its initialdir, ${folderIn(settings)}.`,
    description?.jobs === null && 'Only HTCondor can count these jobs, so a rerun runs all of them again.',
    !logs && 'Jobdeck cannot show the logs, as their names depend on more than $(Cluster) and $(Process).',
    request.staging?.outputs.length === 0 &&
      'With no outputs named, HTCondor brings back the new files of the job’s folder, but no subfolders.',
  ];
  return notes.filter((note) => typeof note === 'string');
}

export function plan(input: PlanInput): SubmitPlan {
  const { request, resources, directory } = input;
  const written = writtenIn(input);
  const { settings, description } = written;
  const { queue, isArray, jobs, throttle } = shapeOf(input, written);
  const transfer = transferOf(input, written);
  const { isUnshared } = transfer;
  const theirs = resourcesIn(settings).resources;
  const asked = { ...theirs, ...resources };
  const name = request.name ?? nameIn(settings) ?? request.fileName ?? 'job';
  const output = settings.get('output') ?? defaultLog(input, isArray);
  const logs = logsOf(output, settings, isUnshared);
  const isMadeLate = isArray && (throttle !== null || settings.has('max_idle'));

  const commands: Commands = {
    executable: literal(isUnshared ? `${directory}/${SENT_WRAPPER}` : input.wrapperPath),
    // $$( is filled in from the slot, and no escape prevents that.
    batch_name: literal(name.replaceAll('$$(', '$ $(')),
    output: !settings.has('output') && output,
    // A job may have two event logs, and the user's own stays as it is.
    [settings.has('log') ? 'dagman_log' : 'log']: literal(`${directory}/${EVENT_LOG}`),
    'MY.JobdeckToken': `"${tokenLabel(input.token)}"`,
    'MY.JobdeckArray': String(isArray),
    submit_event_notes: isArray && 'array',
    max_materialize: isArray && throttle,
    ...resourceCommands(resources, theirs),
    ...transfer.commands,
    ...policyCommands(input, settings, isMadeLate),
    ...partCommands(resources, settings),
  };
  const { argv, files } = submitFiles(input, isUnshared);
  return {
    argv,
    unset: [],
    header: [],
    prelude: [
      ...(settings.has('error') && settings.get('error') !== output ? [] : ['exec 2>&1']),
      // Without a PATH from HTCondor, bash has one but does not pass it on.
      'export PATH',
      ...(isArray ? [`export JOBDECK_TASK=${fromAd('ProcId')}`] : []),
      // The description language cannot hold every argument.
      ...(request.args.length > 0 ? [`set -- "$@" ${commandLine(request.args)}`] : []),
      ...transfer.prelude,
    ],
    // The description is not run, so the words that would run it become a comment.
    ...(description && { launcher: '"$jd_program" "$@" #' }),
    jobVariable: '_CONDOR_SCRATCH_DIR',
    identity: {
      id: fromAd('ClusterId'),
      task: isArray ? '$JOBDECK_TASK' : '-',
      restarts: fromAd('NumJobStarts'),
    },
    ...(resources.maxParts && { continuation: { exitCode: NEXT_PART_EXIT_CODE } }),
    isUnshared,
    files: { [SUBMIT_FILE]: submitFile(written, commands, queue), ...files },
    notes: notesOn(input, written, logs),
    description: newDescription({
      name,
      account: asked.account ?? null,
      workdir: posix.resolve(input.workdir, perJobFolder(settings) ? '.' : folderIn(settings)),
      cpus: asked.cpus ?? null,
      memoryMb: memoryOf(asked, asked.cpus) ?? null,
      gpus: asked.gpus || null,
      limitSeconds: asked.walltimeSeconds ?? null,
      throttle: isArray ? throttle : null,
      logs,
    }),
    indexes: isArray && jobs !== null ? [[0, jobs - 1]] : null,
    server: null,
    parents: [],
    limitGroup: '',
  };
}
