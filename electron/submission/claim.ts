// Builds the commands of claim.sh and reads their replies.
import { posix } from 'node:path';
import type { SubmitOutcome } from '../../shared/evidence.ts';
import { problem } from '../../shared/failure.ts';
import type { JobRequest } from '../../shared/request.ts';
import {
  type Command,
  commandLine,
  complaint,
  type Output,
  quote,
  withoutComments,
} from '../../shared/shell.ts';
import type { HandoverEvent } from '../monitor/handover.ts';
import { PRINT_CLOCK } from '../monitor/reports.ts';
import { inboxFolder, type Site } from '../monitor/site.ts';
import type { Handle } from '../schedulers/scheduler.ts';
import claim from './claim.sh?raw';
import type { Prepared } from './prepare.ts';

const FUNCTIONS = withoutComments(claim);

function writeFile(path: string, content: string): string {
  return `printf %s ${quote(content)} >${quote(path)}`;
}

/** Shared by all of a job's submissions, and renamed into place, as a running job may be reading it. */
function writeOnce(path: string, content: string, directory: string): string {
  const partial = `${directory}/partial`;
  return `{ [ -e ${quote(path)} ] || { ${writeFile(partial, content)} && ${commandLine(['mv', partial, path])}; }; }`;
}

/** A job whose log folder is missing dies at once, or loses its output. Our own folders come with the claim. */
function logFolders({ plan, workdir, folder }: Prepared): string[] {
  const { stdout, stderr } = plan.description.logs ?? {};
  const folders = [stdout, stderr].flatMap((pattern) => (pattern ? [posix.dirname(pattern)] : []));
  return folders
    .filter((path) => !path.includes('%'))
    .map((path) => posix.resolve(workdir, path))
    .filter((path) => path !== workdir && !`${path}/`.startsWith(`${folder}/`));
}

export interface Parcel {
  prepared: Prepared;
  request: JobRequest;
}

function submitLines(site: Site, { prepared, request }: Parcel): string[] {
  const { plan, folder, directory, token, submitFrom, workdir } = prepared;
  const { script: _script, sweep, ...others } = request;
  const restOfRequest = { ...others, sweep: sweep && { ...sweep, rows: undefined } };
  const create = [
    ...(submitFrom.create ? [submitFrom.path] : []),
    ...(request.createWorkdir ? [workdir] : []),
  ];
  const unprepared = '{ echo "claim $1 unprepared"; return 1; }';
  const files = { ...prepared.files, 'wrapper.sh': prepared.wrapper };
  return [
    'jd_check() {',
    ...create.map((path) => `${commandLine(['mkdir', '-p', path])} || ${unprepared}`),
    // Slurm would run the job in /tmp and call it a success.
    `${commandLine(['cd', workdir])} && ${commandLine(['cd', submitFrom.path])} || { echo "claim $1 no-workdir"; return 1; }`,
    ...logFolders(prepared).map((path) => `${commandLine(['mkdir', '-p', path])} || ${unprepared}`),
    `(umask 077 && ${commandLine(['mkdir', '-p', folder, inboxFolder(site)])}) || ${unprepared}`,
    '}',
    'jd_write() {',
    [
      writeOnce(`${folder}/script`, prepared.script, directory),
      writeFile(`${folder}/request.json`, `${JSON.stringify(restOfRequest, null, 2)}\n`),
      ...Object.entries(files).map(([name, content]) => writeFile(`${directory}/${name}`, content)),
      // Some schedulers run it in place rather than from a copy.
      commandLine(['chmod', 'u+x', `${directory}/wrapper.sh`]),
    ].join(' &&\n'),
    '}',
    'jd_command() {',
    ...plan.unset.map((name) => `unset ${name}`),
    prepared.command,
    '}',
    commandLine(['jd_submit', directory, token]),
  ];
}

/** Submits them one after another, until one fails. */
export function submitCommand(site: Site, parcels: Parcel[]): Command {
  const calls = (some: Parcel[]): number => (site.scheduler.info.hasQueue ? some.length : 0);
  const more = parcels.length > 1 ? ` and ${parcels.length - 1} more` : '';
  return {
    purpose: `Submit ${parcels[0]!.prepared.name}${more}`,
    script: [FUNCTIONS, 'jd_begin', ...parcels.flatMap((parcel) => submitLines(site, parcel))].join('\n'),
    timeoutSeconds: 60,
    schedulerCalls: calls(parcels),
    callsMade: (output) =>
      calls(parcels.filter(({ prepared }) => claimWords(output, prepared.token)[0] === 'replied')),
  };
}

function forEach(purpose: string, shellFunction: string, handles: Handle[]): Command {
  const calls = handles.flatMap(({ directory, token }) =>
    directory && token ? [commandLine([shellFunction, directory, token])] : [],
  );
  return { purpose, script: [FUNCTIONS, PRINT_CLOCK, ...calls].join('\n') };
}

export function reclaimCommand(handles: Handle[]): Command {
  return forEach('Read the kept replies of unconfirmed submissions', 'jd_reclaim', handles);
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

export function answerIn(
  site: Site,
  output: Output,
  token: string | null,
  workdir: string | null,
): HandoverEvent {
  const [word, status, time] = claimWords(output, token);
  const answered = (outcome: SubmitOutcome): HandoverEvent => ({
    kind: 'answered',
    outcome,
    clusterTime: Number(time) * 1000 || null,
  });
  const refused = (...failure: Parameters<typeof problem>): HandoverEvent =>
    answered({ kind: 'refused', failure: problem(...failure).failure });
  switch (word) {
    case 'replied':
      return answered(
        site.scheduler.readSubmitReply({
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
        `The working folder ${workdir} does not exist on ${site.record.name}, or is closed to you.`,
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
