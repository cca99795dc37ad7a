// Reads a cluster's older accounting, for `history` and `report`.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../../shared/api/contract.ts';
import { problem } from '../../shared/model/failure.ts';
import { printNotice, withProgress } from './output.ts';

const LOOK_MS = 500;

async function untilImported(api: Api, cluster: string): Promise<void> {
  for (; ; await sleep(LOOK_MS)) {
    const status = (await api.listImports({})).find((one) => one.cluster === cluster);
    if (status?.state === 'paused')
      return printNotice(
        `The import has paused, so jobs may be missing. ${status.failure?.message ?? `${cluster} does not answer.`}`,
      );
    if (status?.state === 'idle') return;
    if (!status || status.state === 'unavailable')
      throw problem('invalid', `${cluster} keeps no accounting to import.`, 'Leave out --import.');
  }
}

export async function importDays(api: Api, cluster: string, days: number): Promise<void> {
  await api.signIn({ cluster });
  await api.refresh({ cluster });
  await api.importHistory({ cluster, days });
  await withProgress(untilImported(api, cluster), `Reading the accounting of ${cluster}, slice by slice…`);
}
