// What planning needs of the clusters. It runs on another thread, so all that passes here is plain data.
import type { Command, Output } from '../../shared/format/shell.ts';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { type JobRequest, randomKey } from '../../shared/model/request.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import type { ClusterRecord } from '../store/records.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';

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
}

/** Signs in where that is needed. Null is this computer. */
export type Reach = (cluster: string | null) => Promise<ClusterContext>;

export function planningHost(reach: Reach): PlanningHost {
  const reached = new Map<string, ClusterContext>();
  return {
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
  };
}
