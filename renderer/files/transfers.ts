import { useQuery } from '@tanstack/react-query';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { isUnderWay, type Transfer } from '../../shared/model/files.ts';
import { randomKey } from '../../shared/model/request.ts';
import { api } from '../engine/engine-store.ts';
import { engineQuery, invalidate } from '../engine/queries.ts';
import { pickPaths } from './file-picker.tsx';

const BUSY_MS = 400;
/** Jobs and commands start transfers too. */
const IDLE_MS = 1500;

/** Newest first; kept fresh while the component is shown. */
export function useTransfers(): Transfer[] {
  const { data } = useQuery({
    ...engineQuery('listTransfers', {}),
    refetchInterval: ({ state }) => (state.data?.some(isUnderWay) ? BUSY_MS : IDLE_MS),
    // Several screens show the list, and it should not blink between them.
    gcTime: Infinity,
  });
  return data ?? [];
}

/** Waits for a call that changes the list of transfers, and then reads the list again. */
export async function changeTransfers<T>(call: Promise<T>): Promise<T> {
  const value = await call;
  await invalidate('listTransfers');
  return value;
}

export async function chooseReceiver(title: string, start?: string): Promise<string | undefined> {
  const options = { title, start, confirmLabel: 'Download here' };
  return (await pickPaths({ cluster: LOCAL_CLUSTER, choose: 'folder', ...options }))[0];
}

/** Asks where to. Null if the user backs out. */
export async function download(cluster: string, paths: string[]): Promise<Transfer | null> {
  const folder = await chooseReceiver('Download to');
  return folder ? changeTransfers(api.download({ key: randomKey(), cluster, paths, folder })) : null;
}

export async function upload(cluster: string, paths: string[], folder: string): Promise<void> {
  const items = paths.map((from) => ({ from }));
  if (items.length > 0) await changeTransfers(api.upload({ key: randomKey(), cluster, items, folder }));
}
