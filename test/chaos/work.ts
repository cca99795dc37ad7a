// What the user does. Every script first appends `TASK SLURM_ID RESTARTS` to the file `runs`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { randomKey } from '../../shared/model/request.ts';
import { hasRunEnded } from '../../shared/model/workflow.ts';
import { readRelaunched, readUnlaunched } from './judge.ts';
import { until } from './until.ts';

const WORKFLOW_TRIES = 3;

export const runsFile = (disks) => join(disks.folders.home, 'runs');

export const relaunchedIn = (lab) =>
  readRelaunched(readFileSync(join(lab.folder, 'log', 'slurmctld.log'), 'utf8'));

export const unlaunchedIn = (lab) =>
  readUnlaunched(readFileSync(join(lab.folder, 'log', 'slurmd.log'), 'utf8'));

/** Slurm may hold a job that it could not launch, until its user releases it. */
export async function releaseUnlaunched(lab) {
  const queue = await lab.admin('squeue', '--noheader', '--array', '--format=%i %r');
  for (const id of queue.match(/^\S+(?= launch failed requeued held$)/gm) ?? [])
    await lab.admin('scontrol', 'release', id);
}

const noteRun = (disks, task, id) => `echo "${task} ${id} \${SLURM_RESTART_COUNT:-0}" >>${runsFile(disks)}`;

export async function submitAndCancel({ disks, computers, signal }, job) {
  const { key, options, ending, cancelAfterMs, taskCodes } = job;
  const { api, jobs } = computers[job.computer];
  const note = taskCodes
    ? noteRun(disks, `${key}_$SLURM_ARRAY_TASK_ID`, '${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID')
    : noteRun(disks, key, '$SLURM_JOB_ID');
  const script = `#!/bin/bash\n#SBATCH ${options}\n${note}\n${ending}\n`;
  const cancel = async () => {
    await until(() => jobs.has(key), signal);
    await sleep(cancelAfterMs, undefined, { signal });
    await api.cancelJobs({ ids: [jobs.get(key).id] });
  };
  await Promise.all([
    api.submit({ cluster: 'lab', key, request: { script, name: key, workdir: disks.folders[job.folder] } }),
    cancelAfterMs !== null && cancel(),
  ]);
}

/** Starts it on each of its computers at once, in one folder of the cluster. Returns how their runs ended. */
export async function runWorkflow({ lab, disks, computers, signal }, { key, detach, computers: chosen }) {
  const note = (step) => noteRun(disks, `${key}_${step}`, '$SLURM_JOB_ID');
  const path = join(lab.folder, 'workflows', key, 'workflow.yaml');
  mkdirSync(join(path, '..'), { recursive: true });
  const steps = {
    part: { foreach: ['a', 'b'], run: `${note('$item')}; echo $item >$item`, outputs: '$item' },
    sum: { needs: ['part'], run: `cat a b >sum; ${note('sum')}`, outputs: 'sum' },
  };
  writeFileSync(path, stringify({ name: key, defaults: { options: '--no-requeue' }, steps }));

  /** A run that a full disk refused, or whose job Slurm could not launch, is started again. */
  async function runOn({ api }, tries) {
    const workdir = join(disks.folders.home, key);
    const request = { key: randomKey(), path, cluster: 'lab', workdir, detach };
    const unlaunchedBefore = unlaunchedIn(lab).length;
    let run;
    // A run is planned on the cluster, so it cannot start while that is out of reach.
    const start = () =>
      api.runWorkflow(request).catch((error) => {
        if (error.failure?.code !== 'unreachable') throw error;
      });
    await until(async () => (run = await start()), signal, 1000);
    await until(async () => hasRunEnded((run = await api.showRun({ id: run.id }))), signal, 1000);
    const words = [run.reason, ...run.failures.map(({ reason }) => reason)].join(' ');
    const isDropped = run.state === 'cancelled' && unlaunchedIn(lab).length > unlaunchedBefore;
    if (!(isDropped || /No space left/.test(words)) || tries === WORKFLOW_TRIES)
      return { state: run.state, words };
    await until(() => !disks.isFull(), signal);
    return runOn({ api }, tries + 1);
  }
  const endings = await Promise.all(chosen.map((computer) => runOn(computers[computer], 1)));
  return { key, tasks: ['a', 'b', 'sum'].map((step) => `${key}_${step}`), endings };
}
