import { ActionIcon, Button, Menu } from '@mantine/core';
import {
  Ban,
  CirclePause,
  Ellipsis,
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
import { createContext, type ReactElement, useContext } from 'react';
import type { JobAction, SchedulerInfo } from '../../shared/model/cluster.ts';
import { countTasks, isFinal, type Job, type JobState } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { showComparison } from '../navigation/navigation-store.ts';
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
  /** A job's details keep it in a menu, away from a slip of the mouse. */
  isRare?: true;
}

export interface WiderCancel {
  label: string;
  onClick: () => void;
}

/** A list whose rows may stand for more than their jobs says here what Cancel does to a selection. */
export const WiderCancelContext = createContext<(selected: Job[]) => WiderCancel | null>(() => null);

export const canCancel = (job: Job): boolean => !isFinal(job.state) && !job.cancelRequested;

/** One that has not started can be submitted again at no loss. */
function cancel(ids: string[], [job]: Job[]): void {
  const action = (): Promise<unknown> => api.cancelJobs({ ids });
  if (ids.length === 1 && job!.startedAt === null) return attempt(action());
  const jobs = plural(ids.length, 'job');
  confirmFirst({
    title: `Cancel ${ids.length === 1 ? job!.name : jobs}?`,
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
    appliesTo: canCancel,
    run: cancel,
  },
  control('hold', 'Hold', Pause, ['queued']),
  control('release', 'Release', Play, ['held']),
  control('suspend', 'Suspend', CirclePause, ['running']),
  control('resume', 'Resume', Play, ['suspended']),
  { ...control('requeue', 'Requeue', ListRestart, ['running', 'suspended']), isRare: true },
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
  { label: 'Delete', Icon: Trash2, appliesTo: () => true, run: remove, isRare: true },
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
  const widerCancelOf = useContext(WiderCancelContext);
  const offered = ACTIONS.filter(({ isForSelection }) => isSelection || !isForSelection).flatMap((action) => {
    const wider = isSelection && action.run === cancel && widerCancelOf(jobs);
    if (wider) return { ...action, ...wider };
    const fitting = jobs.filter((job) => action.appliesTo(job, schedulers.get(job.cluster)));
    const ids = fitting.map(({ id }) => id);
    const label = jobs.length > 1 ? `${action.label} ${ids.length.toLocaleString()}` : action.label;
    return ids.length > 0 ? { ...action, label, onClick: () => action.run(ids, fitting) } : [];
  });
  const { buttons = [], menu } = Object.groupBy(offered, ({ isRare }) =>
    isRare && !isSelection ? 'menu' : 'buttons',
  );
  return (
    <>
      {isSelection && (jobs.length > 1 || countTasks(jobs[0]!) > 1) && (
        <ActionButton Icon={GitCompare} onClick={() => showComparison({ ids: jobs.map(({ id }) => id) })}>
          Compare
        </ActionButton>
      )}
      {buttons.map(({ label, Icon, onClick }) => (
        <ActionButton key={label} Icon={Icon} onClick={onClick}>
          {label}
        </ActionButton>
      ))}
      {menu && (
        <Menu position="bottom-start" shadow="md" withInitialFocusPlaceholder={false}>
          <Menu.Target>
            <ActionIcon variant="default" size={26} aria-label="More actions">
              <Ellipsis size={14} aria-hidden />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            {menu.map(({ label, Icon, onClick }) => (
              <Menu.Item key={label} leftSection={<Icon size={14} aria-hidden />} onClick={onClick}>
                {label}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
    </>
  );
}
