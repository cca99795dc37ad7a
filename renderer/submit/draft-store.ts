import { notifications } from '@mantine/notifications';
import { create } from 'zustand';
import { LOCAL_CLUSTER, type SchedulerInfo } from '../../shared/cluster.ts';
import { type Failure, toFailure } from '../../shared/failure.ts';
import type { Job } from '../../shared/job.ts';
import { type JobRequest, randomKey } from '../../shared/request.ts';
import { decodeScript, refuseLargeScript } from '../../shared/script-text.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { revealJob } from '../jobs/jobs-store.ts';
import { useNavigation } from '../shell/navigation-store.ts';
import { type Draft, draftOf, requestOf } from './draft.ts';

interface DraftState {
  draft: Draft;
  /** Changes only once the engine has answered, so sending twice cannot make two jobs. */
  key: string;
  failure: Failure | null;
  isSubmitting: boolean;
  /** The user has chosen a cluster or submitted to one. */
  hasCluster: boolean;
}

export const useDraft = create<DraftState>(() => ({
  draft: draftOf(LOCAL_CLUSTER, {
    script: '#!/bin/bash\nset -euo pipefail\n\necho "Running on $(hostname)"\n',
  }),
  key: randomKey(),
  failure: null,
  isSubmitting: false,
  hasCluster: false,
}));

export function changeDraft(change: Partial<Draft>): void {
  useDraft.setState(({ draft, hasCluster }) => ({
    draft: { ...draft, ...change },
    hasCluster: hasCluster || 'cluster' in change,
  }));
}

/** Opens the form with what was last typed. Without a cluster in view, the one added last is the likeliest. */
export function startNewJob(cluster: string | null): void {
  const likeliest = useDraft.getState().hasCluster ? undefined : useClusters.getState().clusters.at(-1)?.name;
  const chosen = cluster ?? likeliest;
  if (chosen) useDraft.setState(({ draft }) => ({ draft: { ...draft, cluster: chosen } }));
  useNavigation.setState({ view: 'submit' });
}

export function editCopyOf(job: Job, request: JobRequest): void {
  useDraft.setState({
    draft: draftOf(job.cluster, request),
    key: randomKey(),
    failure: null,
    hasCluster: true,
  });
  useNavigation.setState({ view: 'submit' });
}

export async function loadScriptFile(file: File): Promise<void> {
  try {
    refuseLargeScript(file.size);
    changeDraft({
      script: decodeScript(new Uint8Array(await file.arrayBuffer()), file.name),
      fileName: file.name,
      source: undefined,
    });
    useDraft.setState({ failure: null });
  } catch (error) {
    useDraft.setState({ failure: toFailure(error) });
  }
}

export async function submitDraft(scheduler: SchedulerInfo, createWorkdir = false): Promise<void> {
  const { draft, key, isSubmitting } = useDraft.getState();
  if (isSubmitting) return;
  useDraft.setState({ isSubmitting: true, failure: null, hasCluster: true });
  try {
    const { job, refusal, notes } = await api.submit({
      cluster: draft.cluster,
      key,
      request: { ...requestOf(draft, scheduler), createWorkdir },
    });
    useDraft.setState({ key: randomKey(), failure: refusal });
    if (refusal) return;
    revealJob(job);
    for (const message of notes)
      notifications.show({ message, autoClose: 10_000, closeButtonProps: { 'aria-label': 'Close' } });
  } catch (error) {
    useDraft.setState({ failure: toFailure(error) });
  } finally {
    useDraft.setState({ isSubmitting: false });
  }
}
