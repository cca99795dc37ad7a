import { Button } from '@mantine/core';
import {
  Ban,
  CirclePause,
  Eraser,
  Eye,
  EyeOff,
  ListRestart,
  type LucideIcon,
  Pause,
  Play,
  Trash2,
} from 'lucide-react';
import type { ReactElement } from 'react';
import type { JobAction } from '../../shared/cluster.ts';
import { isFinal, type Job, type JobState } from '../../shared/job.ts';
import { plural } from '../../shared/words.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { attempt } from '../ui/notice.tsx';

interface Action {
  label: string;
  Icon: LucideIcon;
  appliesTo: (job: Job, offered: JobAction[]) => boolean;
  run: (ids: string[]) => void;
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
    appliesTo: (job, offered) =>
      offered.includes(action) &&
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
export function JobActions({ jobs }: { jobs: Job[] }): ReactElement {
  const clusters = useClusters((state) => state.clusters);
  const offered = new Map(clusters.map(({ name, scheduler }) => [name, scheduler.actions]));
  return (
    <>
      {ACTIONS.map(({ label, Icon, appliesTo, run }) => {
        const ids = jobs.filter((job) => appliesTo(job, offered.get(job.cluster) ?? [])).map(({ id }) => id);
        return (
          ids.length > 0 && (
            <ActionButton key={label} Icon={Icon} onClick={() => run(ids)}>
              {jobs.length > 1 ? `${label} ${ids.length.toLocaleString()}` : label}
            </ActionButton>
          )
        );
      })}
    </>
  );
}
