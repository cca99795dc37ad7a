// Recovers how a job was submitted from a terminal: its command line, and the script that this names.
import { posix } from 'node:path';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { MAX_SCRIPT_BYTES } from '../../shared/model/request.ts';
import type { SubmissionRecord } from '../store/records.ts';
import { type ClusterContext, targetOf } from './cluster-context.ts';
import scriptFile from './script-file.sh?raw';

export interface ScriptFile {
  path: string;
  /** As the command line has it. */
  namedAs: string;
  text: string;
  /** It was changed after the job was submitted. */
  isNewer: boolean;
}

/** Null where accounting does not have it. */
export async function askCommand(
  cluster: ClusterContext,
  submission: SubmissionRecord,
): Promise<string | null> {
  const { scheduler } = cluster;
  const { schedulerId, server, notBefore, tasks } = submission;
  if (!schedulerId || !scheduler.readCommand || !scheduler.accounting) return null;
  const listing = await cluster.link.query(
    scheduler.accounting(targetOf(cluster, server), { ids: [schedulerId] }),
  );
  // Ids get reused, so the submit time must agree too.
  const times = new Set([notBefore, ...tasks.map(({ sighting }) => sighting?.queuedAt)]);
  return (
    listing?.rows.find(
      (row) => row.schedulerId === schedulerId && row.status.queuedAt && times.has(row.status.queuedAt),
    )?.command ?? null
  );
}

/** Null where no such script can be read. */
async function readScriptFile(
  cluster: ClusterContext,
  { description, notBefore }: SubmissionRecord,
  scriptPath: string,
): Promise<ScriptFile | null> {
  const path = posix.resolve(description.workdir ?? cluster.host.home, scriptPath);
  const { status, stdout } = await cluster.link.run({
    purpose: 'Read the script of a job from a terminal',
    script: withoutComments(scriptFile) + commandLine(['jd_script', path, MAX_SCRIPT_BYTES + 1]),
    maxBytes: 2 * MAX_SCRIPT_BYTES,
  });
  const [, changedAt, text] = /^(\d+)\n(#!.*)$/s.exec(stdout) ?? [];
  if (status !== 0 || !text || Buffer.byteLength(text) > MAX_SCRIPT_BYTES) return null;
  return { path, namedAs: scriptPath, text, isNewer: Number(changedAt) * 1000 > (notBefore ?? 0) };
}

/** The file that a command line names. Only the files tell which of its words that is. */
export async function findScriptFile(
  cluster: ClusterContext,
  submission: SubmissionRecord,
  line: string,
  script: string | null,
): Promise<ScriptFile | null> {
  const command = cluster.scheduler.readCommand?.(line, { script, indexes: null, throttle: null });
  for (const path of command?.scriptPaths ?? []) {
    const file = await readScriptFile(cluster, submission, path);
    if (file) return file;
  }
  return null;
}
