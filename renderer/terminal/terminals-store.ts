import { create } from 'zustand';
import type { ShellPlace } from '../../shared/api/shells.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { lastName } from '../../shared/model/files.ts';
import type { Job } from '../../shared/model/job.ts';
import { clusterOrFirst, useClusters } from '../clusters/clusters-store.ts';
import { useNavigation } from '../navigation/navigation-store.ts';

export interface TerminalTab {
  key: number;
  title: string;
  place: ShellPlace;
}

interface Terminals {
  tabs: TerminalTab[];
  current: number | null;
  /** Hidden terminals keep running. */
  isShown: boolean;
  isFull: boolean;
}

export const useTerminals = create<Terminals>(() => ({
  tabs: [],
  current: null,
  isShown: false,
  isFull: false,
}));

// A terminal that fills the window must not hide the view that the user has just asked for.
useNavigation.subscribe(() => useTerminals.getState().isFull && useTerminals.setState({ isFull: false }));

let lastKey = 0;

function openTab(title: string, place: ShellPlace): void {
  const key = ++lastKey;
  useTerminals.setState(({ tabs }) => ({
    tabs: [...tabs, { key, title, place }],
    current: key,
    isShown: true,
  }));
}

export function openTerminal(cluster: string, folder?: string): void {
  const name = folder && lastName(folder);
  openTab(name ? `${clusterLabel(cluster)}: ${name}` : clusterLabel(cluster), { cluster, folder });
}

export function openJobTerminal({ id, name }: Job, isInside: boolean, task?: number): void {
  const what = task === undefined ? `${name} (${id})` : `${name} (${id}, task ${task})`;
  openTab(`${isInside ? 'In' : 'Folder of'} ${what}`, { id, task, isInside });
}

export function closeTerminal(key: number): void {
  useTerminals.setState(({ tabs, current, isShown, isFull }) => {
    const at = tabs.findIndex((tab) => tab.key === key);
    const left = tabs.filter((tab) => tab.key !== key);
    return {
      tabs: left,
      current: current === key ? ((left[at] ?? left.at(-1))?.key ?? null) : current,
      isShown: isShown && left.length > 0,
      isFull: isFull && left.length > 0,
    };
  });
}

/** The first terminal is on the cluster in view, or else on the first one. */
export function toggleTerminals(): void {
  const { tabs, isShown } = useTerminals.getState();
  if (tabs.length > 0) return useTerminals.setState({ isShown: !isShown });
  openTerminal(clusterOrFirst(useClusters.getState().clusters, useNavigation.getState().cluster).name);
}
