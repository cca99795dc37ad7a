import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { JobdeckError } from '../../shared/model/failure.ts';
import { randomKey } from '../../shared/model/request.ts';
import { api } from '../engine/engine-store.ts';
import { revealJob } from '../jobs/jobs-store.ts';
import script from './example.sh?raw';

export async function runExample(): Promise<void> {
  const request = { name: 'estimate-pi', script, workdir: '~', resources: { walltimeSeconds: 60 } };
  const { job, refusal } = await api.submit({ cluster: LOCAL_CLUSTER, key: randomKey(), request });
  if (refusal) throw new JobdeckError(refusal);
  revealJob(job);
}
