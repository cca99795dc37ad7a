import { create } from 'zustand';
import type { Job } from '../../shared/model/job.ts';
import type { Resources } from '../../shared/model/request.ts';

export type JobsDialog =
  | { kind: 'change' | 'tags'; jobs: Job[] }
  | { kind: 'rerun'; jobs: Job[]; tasks?: string; resources?: Resources }
  | { kind: 'follow'; cluster: string }
  | { kind: 'others'; cluster: string; queue: string | null };

export const useJobsDialog = create<{ dialog: JobsDialog | null }>(() => ({ dialog: null }));

export function openDialog(dialog: JobsDialog): void {
  useJobsDialog.setState({ dialog });
}

export function closeDialog(): void {
  useJobsDialog.setState({ dialog: null });
}
