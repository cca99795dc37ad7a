import { z } from 'zod';
import { formatBytes } from '../format/size.ts';
import { plural } from '../format/words.ts';
import type { CapacityFigures, ClusterChoices } from '../model/capacity.ts';
import type { Cluster } from '../model/cluster.ts';
import { clusterNameSchema, clusterSettingsSchema, sshTargetSchema } from '../model/cluster-settings.ts';
import { singleLine } from '../model/request.ts';
import { cluster, returns } from './call.ts';
import type { ConnectionCheck } from './connection-check.ts';

/** What Jobdeck holds on a cluster. */
export interface Footprint {
  folder: string;
  /** Those of earlier settings that still hold something. The figures include them. */
  formerFolders: string[];
  jobFolders: number;
  /** Files and folders, as quotas count both. */
  files: number;
  bytes: number;
}

export function describeFootprint({ folder, formerFolders, jobFolders, files, bytes }: Footprint): string {
  return `${[folder, ...formerFolders].join(' and ')} ${formerFolders.length > 0 ? 'hold' : 'holds'} ${plural(jobFolders, 'job folder')}: ${formatBytes(bytes)} in ${plural(files, 'file')}.`;
}

export const clusterContract = {
  listClusters: returns<Cluster[]>()({ cluster: cluster.optional() }),
  /** Signs in and finds the scheduler first: a cluster that does not work is not saved. */
  addCluster: returns<Cluster>()({
    name: clusterNameSchema,
    settings: clusterSettingsSchema,
    scheduler: z.string().optional(),
  }),
  updateCluster: returns<Cluster>()({ cluster, settings: clusterSettingsSchema }),
  /** Stops the login by which this cluster is being added, changed or checked, so that nothing is saved. */
  stopConnecting: returns<null>()({ cluster }),
  /** Forgets the cluster and its jobs. Its address for alerts is taken off it; only `clear` removes more. `leftIn` is where files of ours may remain. */
  removeCluster: returns<{ leftIn: string[] }>()({ cluster, clear: z.boolean().default(false) }),
  /** Connects, prompting if need be. */
  signIn: returns<null>()({ cluster }),
  /** Signs in if needed, and returns after a poll newer than the call. */
  refresh: returns<Cluster[]>()({ cluster: cluster.optional() }),
  /** Walks from reaching the host to writing in its folder. A failed step is part of the answer. */
  checkCluster: returns<ConnectionCheck>()({ cluster, settings: clusterSettingsSchema.optional() }),
  clusterFootprint: returns<Footprint>()({ cluster }),
  /** Removes the folders of the jobs that have ended. The jobs stay. */
  clearJobFolders: returns<null>()({ cluster }),
  forgetSecrets: returns<null>()({ cluster }),
  sshAliases: returns<string[]>()({ sshConfigFile: singleLine.optional() }),
  /** Where the SSH configuration leads, in words. Nothing is contacted. */
  describeSshHost: returns<string>()({ connection: sshTargetSchema }),
  /** Asks the scheduler, unless it was asked in the last five minutes. */
  clusterChoices: returns<ClusterChoices>()({ cluster }),
  /** Asks the scheduler, unless it was asked in the last half minute. */
  clusterCapacity: returns<CapacityFigures>()({ cluster }),
  readClusterScript: returns<{ script: string; folder: string }>()({ cluster, path: singleLine }),
};
