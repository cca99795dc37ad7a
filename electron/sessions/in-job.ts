// The shell lines that a session runs on its node.
import { commandLine, quote, withoutComments } from '../../shared/format/shell.ts';
import type { Session } from '../../shared/model/session.ts';
import { type ClusterContext, submissionDirectory } from '../jobs/cluster-context.ts';
import { policyOf } from '../jobs/policy.ts';
import { restartsOf, type Run } from '../jobs/runs.ts';
import { summarize } from '../jobs/summary.ts';
import activate from './activate.sh?raw';
import functions from './in-job.sh?raw';

export function readyFile(run: Run): string {
  return `${submissionDirectory(run.job.own!.folder, run.part.submission)}/session.${restartsOf(run)}`;
}

export function activationLines(session: Session | undefined): string[] {
  if (!session?.activate) return [];
  return [withoutComments(activate).trimEnd(), commandLine(['jd_activate', session.activate])];
}

/** For the wrapper, just before the script. */
export function offerLines({ host, scheduler }: ClusterContext, session: Session | undefined): string[] {
  if (!session) return [];
  // A laptop's name may change with its network.
  const loginNode = policyOf(scheduler).runsOnLoginHost ? '"$(uname -n)"' : quote(host.name ?? '');
  const offer = session.path ? `jd_offer_server ${loginNode}` : 'jd_offer_shell';
  return [withoutComments(functions).trimEnd(), `${offer} || exit`];
}

/** For a shell that is opened in the job. */
export function takeEnvironmentLines(run: Run): string[] {
  const { session } = summarize(run.job);
  if (session?.opens !== 'shell' || !session.isReady) return [];
  return ['shopt -s extglob', `. ${quote(readyFile(run))} 2>/dev/null`];
}
