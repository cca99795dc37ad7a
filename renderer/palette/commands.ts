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
  MonitorPlay,
  Plus,
  RefreshCw,
  Search,
  Server,
  Settings,
  SquareTerminal,
  Workflow,
} from 'lucide-react';
import type { CommandName, PageRequest } from '../../shared/api/commands.ts';
import type { Job } from '../../shared/model/job.ts';
import { openClusterDialog } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { revealJob, useJobs } from '../jobs/jobs-store.ts';
import { closeAppDialog, showJobs, showView, useNavigation } from '../navigation/navigation-store.ts';
import { revealPipeline } from '../pipelines/pipelines-store.ts';
import { startNewJob } from '../submit/draft-store.ts';
import { copyDiagnostics } from '../support/diagnostics.ts';
import { toggleTerminals } from '../terminal/terminals-store.ts';
import { attempt } from '../ui/notice.tsx';

export const ACTIONS: Record<CommandName, [LucideIcon, () => void]> = {
  'new-job': [Plus, () => startNewJob(useNavigation.getState().cluster)],
  'new-session': [MonitorPlay, () => useNavigation.setState({ dialog: 'session' })],
  'add-cluster': [Server, () => openClusterDialog(null)],
  settings: [Settings, () => useNavigation.setState({ dialog: 'settings' })],
  palette: [Search, spotlight.open],
  refresh: [
    RefreshCw,
    () => attempt(api.refresh({ cluster: useNavigation.getState().cluster ?? undefined })),
  ],
  notifications: [Bell, () => useNavigation.setState({ dialog: 'notifications' })],
  terminal: [SquareTerminal, toggleTerminals],
  overview: [Gauge, () => showView('overview')],
  jobs: [Layers, () => showJobs(null)],
  history: [Archive, () => showView('history')],
  charts: [ChartColumn, () => showView('charts')],
  workflows: [Workflow, () => showView('workflows')],
  files: [FolderOpen, () => showView('files')],
  activity: [Activity, () => showView('activity')],
  shortcuts: [Keyboard, () => useNavigation.setState({ dialog: 'shortcuts' })],
  diagnostics: [ClipboardCopy, copyDiagnostics],
};

async function showJob(id: string): Promise<void> {
  revealJob(useJobs.getState().jobs.get(id) ?? (await api.showJob({ id })));
}

export async function showTask(array: Job, taskId: string): Promise<void> {
  revealJob(array, await api.findTask({ id: array.id, taskId }));
}

export function runCommand(request: PageRequest): void {
  closeAppDialog();
  spotlight.close();
  if ('jobId' in request) attempt(showJob(request.jobId));
  else if ('pipelineId' in request) revealPipeline(request.pipelineId);
  else ACTIONS[request.command][1]();
}
