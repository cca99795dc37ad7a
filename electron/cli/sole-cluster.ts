import type { Api } from '../../shared/api/contract.ts';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';

/** The one that was named, or else the user's only cluster, or else this computer. */
export async function soleCluster(api: Api, named: string | undefined): Promise<string> {
  const names = (await api.listClusters({ cluster: named })).map(({ name }) => name);
  const [cluster = LOCAL_CLUSTER, ...others] = names.filter((name) => name !== LOCAL_CLUSTER);
  if (others.length === 0) return cluster;
  throw problem('invalid', 'You have several clusters.', `Choose one with --cluster: ${names.join(', ')}.`);
}
