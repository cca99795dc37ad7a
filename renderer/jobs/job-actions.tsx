import { Button } from '@mantine/core';
import {
  Ban,
  CirclePause,
  Eraser,
  Eye,
  EyeOff,
  GitCompare,
  ListRestart,
  type LucideIcon,
  Pause,
  Play,
  RotateCw,
  Tag,
  Timer,
  Trash2,
} from 'lucide-react';
import type { ReactElement } from 'react';
import type { JobAction, SchedulerInfo } from '../../shared/model/cluster.ts';
import { isFinal, type Job, type JobState } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { showDiff } from '../code/diff-dialog.tsx';
import { api } from '../engine/engine-store.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { attempt } from '../ui/notice.tsx';
import { openDialog } from './dialog-store.ts';
import { changesOf } from './job-changes.ts';

interface Action {
  label: string;
  Icon: LucideIcon;
  appliesTo: (job: Job, scheduler: SchedulerInfo | undefined) => boolean;
  run: (ids: string[], jobs: Job[]) => void;
  /** The details of a job have their own, fuller way to do this. */
  isForSelection?: true;
}

function cancel(ids: string[]): void {
  const action = (): Promise<unknown> => api.cancelJobs({ ids });
  if (ids.length === 1) return attempt(action());
  const jobs = plural(ids.length, 'job');
  confirmFirst({
    title: `Cancel ${jobs}?`,
    text: 'Running jobs are stopped and waiting ones never start. This cannot be undone.',
    confirmLabel: `Cancel ${jobs}`,
    action,
  });
}

function remove(ids: string[]): void {
  const jobs = plural(ids.length, 'job');
  confirmFirst({
    title: `Delete ${jobs}?`,
    text: 'A live job is cancelled. Jobdeck’s own folder for it goes, with the script copy, results.json and any log kept there. Files in your working folder stay.',
    confirmLabel: `Delete ${jobs}`,
    action: () => api.deleteJobs({ ids }),
  });
}

function control(action: JobAction, label: string, Icon: LucideIcon, states: JobState[]): Action {
  const send = (ids: string[]): Promise<unknown> => api.controlJobs({ ids, action });
  return {
    label,
    Icon,
    appliesTo: (job, scheduler) =>
      scheduler?.actions.includes(action) === true &&
      job.schedulerId !== null &&
      states.some((state) => job.state === state || job.taskCounts?.[state]),
    run: (ids) =>
      action === 'requeue'
        ? confirmFirst({
            title: `Requeue ${plural(ids.length, 'job')}?`,
            text: 'A running job is stopped, and later starts again from the beginning.',
            confirmLabel: 'Requeue',
            action: () => send(ids),
          })
        : attempt(send(ids)),
  };
}

const ACTIONS: Action[] = [
  {
    label: 'Cancel',
    Icon: Ban,
    appliesTo: (job) => !isFinal(job.state) && !job.cancelRequested,
    run: cancel,
  },
  control('hold', 'Hold', Pause, ['queued']),
  control('release', 'Release', Play, ['held']),
  control('suspend', 'Suspend', CirclePause, ['running']),
  control('resume', 'Resume', Play, ['suspended']),
  control('requeue', 'Requeue', ListRestart, ['running', 'suspended']),
  control('clear', 'Clear error', Eraser, ['blocked']),
  {
    label: 'Change limits',
    Icon: Timer,
    appliesTo: (job, scheduler) => changesOf(job, scheduler).length > 0,
    run: (_ids, jobs) => openDialog({ kind: 'change', jobs }),
  },
  {
    label: 'Rerun',
    Icon: RotateCw,
    // One whose end nobody saw may still be running.
    appliesTo: (job) => job.origin === 'jobdeck' && isFinal(job.state) && job.state !== 'unknown',
    run: (_ids, jobs) => openDialog({ kind: 'rerun', jobs }),
    isForSelection: true,
  },
  {
    label: 'Tag',
    Icon: Tag,
    appliesTo: () => true,
    run: (_ids, jobs) => openDialog({ kind: 'tags', jobs }),
    isForSelection: true,
  },
  {
    label: 'Dismiss',
    Icon: EyeOff,
    appliesTo: (job) => isFinal(job.state) && !job.dismissed,
    run: (ids) => attempt(api.dismissJobs({ ids, dismissed: true })),
  },
  {
    label: 'Restore',
    Icon: Eye,
    appliesTo: (job) => job.dismissed,
    run: (ids) => attempt(api.dismissJobs({ ids, dismissed: false })),
  },
  { label: 'Delete', Icon: Trash2, appliesTo: () => true, run: remove },
];

export function ActionButton({
  Icon,
  onClick,
  children,
}: {
  Icon: LucideIcon;
  onClick: () => void;
  children: string;
}): ReactElement {
  return (
    <Button
      size="compact-sm"
      fw={500}
      variant="default"
      leftSection={<Icon size={13} aria-hidden />}
      styles={{ section: { marginRight: 6 } }}
      onClick={onClick}
    >
      {children}
    </Button>
  );
}

/** Each action is offered if it fits some of the jobs, and acts on those alone. */
export function JobActions({
  jobs,
  isSelection = false,
}: {
  jobs: Job[];
  isSelection?: boolean;
}): ReactElement {
  const clusters = useClusters((state) => state.clusters);
  const schedulers = new Map(clusters.map(({ name, scheduler }) => [name, scheduler]));
  const pair =
    jobs.length === 2 && jobs.every(({ origin }) => origin === 'jobdeck') ? jobs.map(({ id }) => id) : [];
  const [from, to] = pair.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return (
    <>
      {from && (
        <ActionButton Icon={GitCompare} onClick={() => showDiff({ from, to })}>
          Compare code
        </ActionButton>
      )}
      {ACTIONS.filter(({ isForSelection }) => isSelection || !isForSelection).map(
        ({ label, Icon, appliesTo, run }) => {
          const fitting = jobs.filter((job) => appliesTo(job, schedulers.get(job.cluster)));
          const ids = fitting.map(({ id }) => id);
          return (
            ids.length > 0 && (
              <ActionButton key={label} Icon={Icon} onClick={() => run(ids, fitting)}>
                {jobs.length > 1 ? `${label} ${ids.length.toLocaleString()}` : label}
              </ActionButton>
            )
          );
        },
      )}
    </>
  );
}
