import { spotlight } from '@mantine/spotlight';
import {
  Activity,
  Archive,
  Bell,
  ChartColumn,
  ClipboardCopy,
  FolderOpen,
  Keyboard,
  Layers,
  Gauge,
  type LucideIcon,
  Plus,
  RefreshCw,
  Search,
  Server,
  Settings,
  Workflow,
} from 'lucide-react';
import type { CommandName, PageRequest } from '../../shared/commands.ts';
import { openClusterDialog } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { revealJob, useJobs } from '../jobs/jobs-store.ts';
import { showJobs, showView, useNavigation } from '../shell/navigation-store.ts';
import { startNewJob } from '../submit/draft-store.ts';
import { copyDiagnostics } from '../support/diagnostics.ts';
import { attempt } from '../ui/notice.tsx';
import { closeDesk, useDesk } from './desk-store.ts';

export const ACTIONS: Record<CommandName, [LucideIcon, () => void]> = {
  'new-job': [Plus, () => startNewJob(useNavigation.getState().cluster)],
  'add-cluster': [Server, () => openClusterDialog(null)],
  settings: [Settings, () => useDesk.setState({ open: 'settings' })],
  palette: [Search, spotlight.open],
  refresh: [
    RefreshCw,
    () => attempt(api.refresh({ cluster: useNavigation.getState().cluster ?? undefined })),
  ],
  notifications: [Bell, () => useDesk.setState({ open: 'notifications' })],
  overview: [Gauge, () => showView('overview')],
  jobs: [Layers, () => showJobs(null)],
  history: [Archive, () => showView('history')],
  charts: [ChartColumn, () => showView('charts')],
  workflows: [Workflow, () => showView('workflows')],
  files: [FolderOpen, () => showView('files')],
  activity: [Activity, () => showView('activity')],
  shortcuts: [Keyboard, () => useDesk.setState({ open: 'shortcuts' })],
  diagnostics: [ClipboardCopy, copyDiagnostics],
};

async function showJob(id: string): Promise<void> {
  revealJob(useJobs.getState().jobs.get(id) ?? (await api.showJob({ id })));
}

export function carryOut(request: PageRequest): void {
  closeDesk();
  spotlight.close();
  if ('jobId' in request) attempt(showJob(request.jobId));
  else ACTIONS[request.command][1]();
}

export const IS_MAC = navigator.userAgent.includes('Macintosh');

export function keysText(keys: string): string {
  return keys.replace('mod+', IS_MAC ? '⌘' : 'Ctrl+');
}
