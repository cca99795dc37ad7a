import { useEffect } from 'react';
import { create } from 'zustand';
import { LOCAL_CLUSTER } from '../../shared/cluster.ts';
import { isUnderWay, type Transfer } from '../../shared/files.ts';
import { randomKey } from '../../shared/request.ts';
import { api } from '../engine/engine-store.ts';
import { pickPaths } from './file-picker.tsx';

const BUSY_MS = 400;
/** Jobs and commands start transfers too. */
const IDLE_MS = 1500;

const useStore = create<{ transfers: Transfer[] }>(() => ({ transfers: [] }));

async function refresh(): Promise<void> {
  useStore.setState({ transfers: await api.listTransfers({}) });
}

/** Newest first; kept fresh while the component is shown. */
export function useTransfers(): Transfer[] {
  const { transfers } = useStore();
  const isBusy = transfers.some(isUnderWay);
  useEffect(() => {
    // The page says by itself when it has lost the engine.
    const look = (): void => void refresh().catch(() => {});
    look();
    const timer = setInterval(look, isBusy ? BUSY_MS : IDLE_MS);
    return () => clearInterval(timer);
  }, [isBusy]);
  return transfers;
}

/** For a call that changes the list. */
export async function shown<T>(call: Promise<T>): Promise<T> {
  const value = await call;
  await refresh();
  return value;
}

export async function chooseReceiver(title: string, start?: string): Promise<string | undefined> {
  const options = { title, start, confirmLabel: 'Download here' };
  return (await pickPaths({ cluster: LOCAL_CLUSTER, choose: 'folder', ...options }))[0];
}

/** Asks where to. Null if the user backs out. */
export async function download(cluster: string, paths: string[]): Promise<Transfer | null> {
  const folder = await chooseReceiver('Download to');
  return folder ? shown(api.download({ key: randomKey(), cluster, paths, folder })) : null;
}

export async function upload(cluster: string, paths: string[], folder: string): Promise<void> {
  const items = paths.map((from) => ({ from }));
  if (items.length > 0) await shown(api.upload({ key: randomKey(), cluster, items, folder }));
}
