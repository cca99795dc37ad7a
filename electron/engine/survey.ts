// Learns what is at the other end of a new connection.
import type { ClusterSettings, HostFacts } from '../../shared/cluster.ts';
import { atStep, problem } from '../../shared/failure.ts';
import { complaint, quote } from '../../shared/shell.ts';
import type { Link } from '../connection/link.ts';
import { remotePath } from '../monitor/site.ts';
import { schedulers } from '../schedulers/registry.ts';
import type { Installation, Scheduler } from '../schedulers/scheduler.ts';

async function findScheduler(link: Link, wanted: Scheduler[] | null): Promise<[Scheduler, Installation]> {
  // Falling back to plain processes would run heavy jobs on a login node.
  const candidates = wanted ?? schedulers.filter(({ info }) => info.hasQueue);
  for (const scheduler of candidates) {
    const installation = await link.query(scheduler.probe());
    if (installation) return [scheduler, installation];
  }
  throw problem(
    'scheduler',
    `You are signed in, but no scheduler was found in the login shell (looked for ${candidates.map(({ info }) => info.label).join(', ')}).`,
    'If it needs loading, add a setup line such as `module load slurm`. For a workstation, choose “No scheduler” (--scheduler direct).',
    'scheduler',
  );
}

export async function survey(
  link: Link,
  wanted: Scheduler[] | null,
): Promise<{ scheduler: Scheduler; host: HostFacts }> {
  const output = await link.run({
    purpose: 'Learn the home folder and CPU count',
    script: 'printf "%s\\n" "$HOME" "$(id -un)" "$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)"',
  });
  const [home = '', user = '', cpus] = output.stdout.split('\n');
  if (!home.startsWith('/'))
    throw problem(
      'shell',
      `The login shell has no home folder: ${complaint(output)}`,
      'Check that `echo $HOME` works there.',
    );
  const [scheduler, { version, traits }] = await findScheduler(link, wanted);
  return { scheduler, host: { home, user, cpus: Number(cpus) || 1, schedulerVersion: version, traits } };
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
    script: `umask 077; mkdir -p ${quote(folder)} && cd ${quote(folder)} && trap 'rm -f .trial.$$' EXIT && echo trial >.trial.$$`,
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
