// Builds the commands of claim.sh and reads their replies.
import { posix } from 'node:path';
import type { SubmitOutcome } from '../../shared/model/scheduler-status.ts';
import { problem } from '../../shared/model/failure.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import {
  type Command,
  commandLine,
  complaint,
  type Output,
  quote,
  shellFunction,
  withoutComments,
} from '../../shared/format/shell.ts';
import type { SubmitEvent } from '../jobs/submit-events.ts';
import { hungIn, unlessHung } from '../queries/hung-folders.ts';
import { PRINT_CLOCK } from '../monitor/wrapper-events.ts';
import { inboxFolder, sentList, type ClusterContext } from '../jobs/cluster-context.ts';
import type { Handle } from '../schedulers/scheduler.ts';
import { adoptEnvironment } from './caller-environment.ts';
import claim from './claim.sh?raw';
import type { Prepared } from './prepare.ts';
import { policyOf } from '../jobs/policy.ts';

const FUNCTIONS = withoutComments(claim);
const MIN_SHARED_LENGTH = 400;

/** Defines a shell function that runs the steps until one fails. */
function stepsFunction(name: string, steps: string[]): string {
  return shellFunction(name, [steps.join(' &&\n')]);
}

/** A job whose log folder is missing dies at once, or loses its output. Our own folders come with the claim. */
function logFolders({ scheduler, host }: ClusterContext, { plan, workdir, folder }: Prepared): string[] {
  const { logs, name } = plan.description;
  const folderOf = (pattern: string, id: number): string =>
    posix.dirname(
      scheduler.expandLogPattern(pattern, {
        schedulerId: `${id}`,
        taskId: `${id}`,
        index: id,
        name,
        user: host.user,
        hosts: `node${id}`,
        version: host.schedulerVersion,
        uniqueId: `${id}`,
      }),
    );
  return (
    [logs?.stdout, logs?.stderr]
      // A folder that is named after the job's id, task or node is not known yet.
      .flatMap((pattern) =>
        pattern && folderOf(pattern, 1) === folderOf(pattern, 2) ? folderOf(pattern, 1) : [],
      )
      // Nobody means a folder called `~` or `$SCRATCH`, and removing one is dangerous.
      .filter((path) => !/^~|\$[\w{(]/.test(path))
      .map((path) => posix.resolve(workdir, path))
      .filter((path) => path !== workdir && !`${path}/`.startsWith(`${folder}/`))
  );
}

export interface PreparedJob {
  prepared: Prepared;
  request: JobRequest;
  /** A directory of an earlier try that can go. */
  discarded: string | null;
}

/** The variable for each long passage of the wrappers. Most of their text is the same, and so travels once for all. */
function passageVariables(jobs: PreparedJob[]): Map<string, string> {
  const long = jobs.flatMap(({ prepared }) =>
    prepared.passages.filter(({ length }) => length >= MIN_SHARED_LENGTH),
  );
  return new Map(Array.from(new Set(long), (passage, position) => [passage, `jd_passage_${position}`]));
}

function writeSteps({ prepared, request }: PreparedJob, variables: Map<string, string>): string[] {
  const { plan, folder, directory } = prepared;
  const { script: _script, sweep, ...others } = request;
  const restOfRequest = { ...others, sweep: sweep && { ...sweep, rows: undefined } };
  const wrapperPath = quote(prepared.input.wrapperPath);
  const passages = prepared.passages.map((text) =>
    variables.has(text) ? `"$${variables.get(text)}"` : quote(text),
  );
  return [
    ...[
      ['jd_write_once', prepared.input.scriptPath, prepared.script],
      ['jd_write_file', `${folder}/request.json`, `${JSON.stringify(restOfRequest, null, 2)}\n`],
      ...Object.entries(prepared.files).map(([name, content]) => [
        'jd_write_file',
        `${directory}/${name}`,
        content,
      ]),
      ...Object.entries(plan.programs ?? {}).map(([name, content]) => [
        'jd_write_program',
        `${directory}/bin/${name}`,
        content,
      ]),
    ].map(commandLine),
    `printf '%s\\n' ${passages.join(' ')} >${wrapperPath}`,
    ...(plan.copiesWrapper ? [] : [`chmod u+x ${wrapperPath}`]),
  ];
}

function submitLines(cluster: ClusterContext, job: PreparedJob, variables: Map<string, string>): string[] {
  const { prepared, request, discarded } = job;
  const { plan, folder, directory, token, submitFrom, workdir, callerEnvironment } = prepared;
  const create = [
    ...(submitFrom.create ? [submitFrom.path] : []),
    ...(request.createWorkdir ? [workdir] : []),
  ];
  return [
    ...(discarded ? [commandLine(['rm', '-rf', discarded])] : []),
    stepsFunction(
      'jd_check',
      [
        ['jd_make_folders', token, ...create],
        ['jd_enter', token, workdir, submitFrom.path],
        ['jd_make_folders', token, ...logFolders(cluster, prepared)],
        ['jd_privately', 'jd_make_folders', token, posix.dirname(folder), inboxFolder(cluster)],
      ].map(commandLine),
    ),
    stepsFunction('jd_write', writeSteps(job, variables)),
    shellFunction('jd_command', [
      ...(callerEnvironment ? adoptEnvironment(callerEnvironment, process.env, plan.argv[0]!) : []),
      ...plan.unset.map((name) => `unset ${name}`),
      prepared.command,
    ]),
    commandLine(['jd_submit', directory, token]),
  ];
}

const begin = (cluster: ClusterContext): string => commandLine(['jd_begin', sentList(cluster)]);

/** Submits them one after another, until one fails. */
export function submitCommand(cluster: ClusterContext, jobs: PreparedJob[]): Command {
  const calls = (some: PreparedJob[]): number => (policyOf(cluster.scheduler).isShared ? some.length : 0);
  const variables = passageVariables(jobs);
  const definitions = Array.from(variables, ([passage, name]) => `${name}=${quote(passage)}`);
  const parts = jobs.map((job) => {
    const { token, workdir, submitFrom } = job.prepared;
    return {
      label: token,
      folders: [workdir, submitFrom.path, ...logFolders(cluster, job.prepared)],
      lines: submitLines(cluster, job, variables),
    };
  });
  const more = jobs.length > 1 ? ` and ${jobs.length - 1} more` : '';
  return {
    purpose: `Submit ${jobs[0]!.prepared.name}${more}`,
    script: [FUNCTIONS, ...definitions, begin(cluster), ...unlessHung(parts)].join('\n'),
    timeoutSeconds: 60,
    schedulerCalls: calls(jobs),
    callsMade: (output) =>
      calls(jobs.filter(({ prepared }) => claimWords(output, prepared.token)[0] === 'replied')),
  };
}

function forEach(purpose: string, name: string, handles: Handle[], first: string[] = []): Command {
  const calls = handles.flatMap(({ directory, token }) =>
    directory && token ? [commandLine([name, directory, token])] : [],
  );
  return { purpose, script: [FUNCTIONS, PRINT_CLOCK, ...first, ...calls].join('\n') };
}

/** `oldTokens` were sent so long ago that their jobs may have come and gone, and their files been purged. */
export function reclaimCommand(cluster: ClusterContext, handles: Handle[], oldTokens: string[]): Command {
  return forEach('Read the kept replies of unconfirmed submissions', 'jd_reclaim', handles, [
    begin(cluster),
    ...(oldTokens.length > 0 ? [commandLine(['jd_assume_sent', ...oldTokens])] : []),
  ]);
}

export function revokeCommand(handles: Handle[]): Command {
  return forEach('Revoke unconfirmed submissions', 'jd_revoke', handles);
}

/** The words after `claim TOKEN`; none if the reply does not mention the token. */
export function claimWords({ stdout }: Output, token: string | null): string[] {
  return new RegExp(`^claim ${token} (.*)$`, 'm').exec(stdout)?.[1]?.split(' ') ?? [];
}

function replyLines({ stdout }: Output, stream: 'out' | 'err', token: string | null): string {
  const prefix = `${stream} ${token} `;
  return stdout
    .split('\n')
    .flatMap((line) => (line.startsWith(prefix) ? `${line.slice(prefix.length)}\n` : []))
    .join('');
}

export function replyIn(
  cluster: ClusterContext,
  output: Output,
  token: string | null,
  workdir: string | null,
): SubmitEvent {
  if (token && hungIn(output.stdout).has(token))
    return { kind: 'hung', reason: `Waiting for the file system of ${workdir}, or of its log, to answer` };
  const [word, status, time] = claimWords(output, token);
  const answered = (outcome: SubmitOutcome): SubmitEvent => ({
    kind: 'answered',
    outcome,
    clusterTime: Number(time) * 1000 || null,
  });
  const refused = (...failure: Parameters<typeof problem>): SubmitEvent =>
    answered({ kind: 'refused', failure: problem(...failure).failure });
  switch (word) {
    case 'replied':
      return answered(
        cluster.scheduler.readSubmitReply({
          status: Number(status),
          stdout: replyLines(output, 'out', token),
          stderr: replyLines(output, 'err', token),
        }),
      );
    case 'untried':
      return { kind: 'untried' };
    case 'no-workdir':
      return refused(
        'no-workdir',
        `The working folder ${workdir} does not exist on ${cluster.record.name}, or is closed to you.`,
        'Create it, or choose another.',
        'workdir',
      );
    case 'unprepared':
      return refused(
        'refused',
        `The job’s files could not be written: ${complaint(output)}`,
        'Check your quota and the folder’s permissions, then submit again.',
      );
    default:
      return answered({ kind: 'unclear', reason: 'The submit command has not answered', transient: true });
  }
}
