// What planning needs of the clusters. It runs on another thread, so all that passes here is plain data.
import type { Command, Output } from '../../shared/format/shell.ts';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { type JobRequest, randomKey } from '../../shared/model/request.ts';
import type { CodeCluster } from '../code/snapshots.ts';
import type { ClusterRecord } from '../store/records.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';
import { settleProjectFolder } from '../submission/project-folder.ts';
import { nameNotices } from '../submission/project-names.ts';
import type { Place } from './model.ts';

export interface ClusterFacts extends Pick<ClusterRecord, 'name' | 'settings'> {
  home: string;
  scheduler: SchedulerInfo;
  /** Its scheduler can make a job wait for another. */
  hasDependencies: boolean;
}

export interface PlanningHost {
  /** Null is this computer. */
  factsOf(cluster: string | null): Promise<ClusterFacts>;
  run(cluster: string, command: Command): Promise<Output>;
  /** Throws for a request that the cluster cannot take. Nothing is submitted. */
  dryRun(cluster: string, request: JobRequest): { workdir: string; isArray: boolean };
  /** Finds out which folder a project would get by default, and returns the notices about it. Nothing is claimed. */
  lookForFolder(cluster: string, project: string): Promise<string[]>;
  /** Jobdeck's own folders, as seen from the project. */
  oursInside(cluster: string, project: string): string[];
  /** What stored runs of release 1 have uploaded there. */
  formerUploads: (place: Place) => string[];
  /** Of the stored runs. Infinity for one that has not ended. */
  runEnds: () => [mark: number, end: number][];
  /** The folder of the local store, once it may be added to. */
  storeFolder(cluster: string): Promise<string>;
}

export interface Sources extends Pick<PlanningHost, 'formerUploads' | 'runEnds'> {
  /** Signs in where that is needed. Null is this computer. */
  reach: (cluster: string | null) => Promise<CodeCluster>;
}

export function planningHost({ reach, formerUploads, runEnds }: Sources): PlanningHost {
  const reached = new Map<string, CodeCluster>();
  return {
    formerUploads,
    runEnds,
    async factsOf(wanted) {
      const cluster = await reach(wanted);
      const { record, host, scheduler } = cluster;
      reached.set(record.name, cluster);
      return {
        name: record.name,
        settings: record.settings,
        home: host.home,
        scheduler: scheduler.info,
        hasDependencies: Boolean(scheduler.dependencies),
      };
    },
    async run(name, command) {
      const { status, stdout, stderr } = await reached.get(name)!.link.run(command);
      return { status, stdout, stderr };
    },
    dryRun(name, request) {
      const cluster = reached.get(name)!;
      const { workdir, plan } = prepareFirst(cluster, ownPart(cluster, randomKey(), request));
      return { workdir, isArray: Boolean(plan.indexes) };
    },
    async lookForFolder(name, folder) {
      await settleProjectFolder(reached.get(name)!, { source: { side: 'computer', folder } }, 'look');
      return nameNotices(reached.get(name)!, folder);
    },
    oursInside: (name, project) => reached.get(name)!.snapshots.oursInside(reached.get(name)!, project),
    async storeFolder(name) {
      const { snapshots } = reached.get(name)!;
      await snapshots.pruned();
      return snapshots.folder;
    },
  };
}
