// Learns what is at the other end of a new connection.
import type { HostFacts } from '../../shared/model/cluster.ts';
import type { ClusterSettings } from '../../shared/model/cluster-settings.ts';
import { atStep, problem, toFailure } from '../../shared/model/failure.ts';
import { commandLine, complaint, withoutComments } from '../../shared/format/shell.ts';
import type { Link } from '../connection/link.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import { schedulers } from '../schedulers/registry.ts';
import type { Installation, Scheduler } from '../schedulers/scheduler.ts';
import { policyOf } from '../jobs/policy.ts';
import source from './survey.sh?raw';

const FUNCTIONS = withoutComments(source);

async function findScheduler(link: Link, wanted: Scheduler[] | null): Promise<[Scheduler, Installation]> {
  // Falling back to plain processes would run heavy jobs on a login node.
  const candidates = wanted ?? schedulers.filter((scheduler) => !policyOf(scheduler).runsOnLoginHost);
  const faults: unknown[] = [];
  for (const scheduler of candidates) {
    // A host may have the commands of a scheduler that was never set up, beside those of the one that it uses.
    const installation = await link.query(scheduler.probe()).catch((error: unknown) => {
      if (toFailure(error).code !== 'scheduler') throw error;
      faults.push(error);
    });
    if (installation) return [scheduler, installation];
  }
  if (faults.length > 0) throw faults[0];
  throw problem(
    'scheduler',
    `You are signed in, but no scheduler was found in the login shell (looked for ${candidates.map(({ info }) => info.label).join(', ')}).`,
    'If it needs loading, add a setup line such as `module load slurm`. For a workstation, choose “No scheduler” (--scheduler direct).',
    'scheduler',
  );
}

export interface Survey {
  scheduler: Scheduler;
  host: HostFacts;
  hasTerminalEnvironment: boolean;
}

export async function survey(link: Link, wanted: Scheduler[] | null): Promise<Survey> {
  const output = await link.run({
    purpose: 'Learn the home folder and CPU count',
    script: `${FUNCTIONS}jd_describe_host`,
  });
  const [home = '', user = '', cpus, environment, name] = output.stdout.split('\n');
  if (!home.startsWith('/'))
    throw problem(
      'shell',
      `The login shell has no home folder: ${complaint(output)}`,
      'Check that `echo $HOME` works there.',
    );
  const [scheduler, { version, traits }] = await findScheduler(link, wanted);
  return {
    scheduler,
    host: { name, home, user, cpus: Number(cpus) || 1, schedulerVersion: version, traits },
    hasTerminalEnvironment: environment === 'terminal',
  };
}

/** A cluster entry is one account. Under another, its running jobs would seem gone, and the two users' jobs would mix. */
export function requireSameUser({ record, repository }: ClusterContext, { user }: HostFacts): void {
  const before = record.host?.user ?? user;
  if (before === user || !repository.firstOf(record.name)) return;
  throw problem(
    'invalid',
    `${record.name} holds the jobs of ${before}, but this login is ${user}’s.`,
    `Sign in as ${before}, and add another cluster for ${user}.`,
    'user',
  );
}

/** Returns the folder's path, having written a file in it. */
export async function checkJobsFolder(
  link: Link,
  host: HostFacts,
  { jobsFolder }: ClusterSettings,
): Promise<string> {
  const folder = remotePath({ host }, jobsFolder);
  const output = await link.run({
    purpose: 'Try the folder for job records',
    script: FUNCTIONS + commandLine(['jd_try_folder', folder]),
  });
  if (output.status === 0) return folder;
  throw atStep(
    'folder',
    problem(
      'refused',
      `Jobdeck cannot write in ${folder}: ${complaint(output)}`,
      'Free some quota, or choose another folder for job records that the compute nodes can see.',
      'jobsFolder',
    ),
  );
}
