import type { Command } from 'commander';
import type { Changes } from '../../shared/api/contract.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import { isFinal, type Job, jobNumber } from '../../shared/model/job.ts';
import { watchEngine } from './engine-client.ts';
import { briefOf } from './list-command.ts';
import { describeJob, type JsonOption, printable } from './output.ts';

/** Leaves out the figures that change all the time. */
const gistOf = ({ state, reason, taskCounts, attempts }: Job): string =>
  JSON.stringify([state, reason, taskCounts, attempts]);

function watch({ json }: JsonOption): Promise<void> {
  /** What was last printed, by id and by name. */
  const [jobsTold, clustersTold] = [new Map<string, Job>(), new Map<string, string>()];
  /** Jobs up to this number were known at the start. */
  let lastOld: number | undefined;
  const tell = (event: object, text: string): void =>
    console.log(json ? JSON.stringify(event) : printable(text));
  const tellJob = (job: Job): void => {
    const told = jobsTold.get(job.id);
    if (told ? gistOf(told) === gistOf(job) : isFinal(job.state) && jobNumber(job.id) <= lastOld!) return;
    jobsTold.set(job.id, job);
    tell({ kind: 'job', job }, describeJob(job));
  };
  const tellRemoval = (id: string): void => {
    jobsTold.delete(id);
    tell({ kind: 'removed', id }, `${id} was removed`);
  };
  const tellClusters = (clusters: Cluster[]): void => {
    for (const cluster of clusters.map(briefOf)) {
      const text = `${cluster.name}: ${cluster.stale ? (cluster.error ?? 'not checked yet') : 'up to date'}`;
      if (clustersTold.get(cluster.name) !== text) tell({ kind: 'cluster', cluster }, text);
      clustersTold.set(cluster.name, text);
    }
    for (const { id, cluster } of jobsTold.values())
      if (!clusters.some(({ name }) => name === cluster)) tellRemoval(id);
  };
  return watchEngine(({ clusters, jobs = [], removedJobIds = [] }: Changes) => {
    lastOld ??= Math.max(0, ...jobs.map(({ id }) => jobNumber(id)));
    jobs.forEach(tellJob);
    removedJobIds.forEach(tellRemoval);
    if (clusters) tellClusters(clusters);
  });
}

export function addWatchCommand(program: Command): void {
  program
    .command('watch')
    .description('print the live jobs, and then a line for each change of a job or a cluster')
    .option('--json', 'print one JSON value on each line')
    .action(watch);
}
