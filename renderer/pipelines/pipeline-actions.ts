import { notifications } from '@mantine/notifications';
import { plural, someOf } from '../../shared/format/words.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import {
  adviceAfterCancel,
  type Pipeline,
  type PipelineDetails,
  titleOf,
} from '../../shared/model/pipeline.ts';
import { api } from '../engine/engine-store.ts';
import { canCancel, type WiderCancel } from '../jobs/job-actions.tsx';
import { useJobs } from '../jobs/jobs-store.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { attempt } from '../ui/notice.tsx';
import type { Membership } from './membership.ts';

function namesOf(ids: string[]): string {
  const { jobs } = useJobs.getState();
  return someOf(ids.map((job) => `${jobs.get(job)?.name} (${jobs.get(job)?.schedulerId})`));
}

function planCancel(pipeline: PipelineDetails): { what: string; asked: string[]; optional: string[] } {
  const { known, guessed } = pipeline.live;
  const hasHead = known.includes(pipeline.head?.id ?? '');
  // The button cancels the jobs of a guessed run, as it has no others. A guessed head always needs the tick.
  const asked = pipeline.isGuess ? guessed.filter((job) => job !== pipeline.head?.id) : [];
  const optional = pipeline.isGuess ? guessed.filter((job) => job === pipeline.head?.id) : guessed;
  const what = pipeline.isGuess
    ? `${plural(asked.length, 'live job')} that Jobdeck only guesses to be one run${asked.length > 0 ? `: ${namesOf(asked)}` : ''}`
    : `${hasHead ? 'its head job and ' : ''}${plural(known.length - Number(hasHead), 'live job')}`;
  return { what, asked, optional };
}

const describeChoice = (runs: number, jobs: number): string =>
  `${plural(runs, 'run')}${jobs > 0 ? ` and ${plural(jobs, 'job')}` : ''}`;

/** Names what is only guessed to be the runs', and cancels no other guess than those. `others` are jobs chosen with them. */
export async function askToCancel(ids: string[], others: string[] = []): Promise<void> {
  const pipelines = await Promise.all(ids.map((id) => api.showPipeline({ id })));
  const plans = pipelines.map((pipeline) => ({ pipeline, ...planCancel(pipeline) }));
  const optional = plans.flatMap((plan) => plan.optional).filter((job) => !others.includes(job));
  const isAlone = ids.length + others.length === 1;
  const choice = describeChoice(ids.length, others.length);
  const sentences = [
    ...plans.map(
      ({ pipeline, what }) => `${isAlone ? 'This' : `For ${titleOf(pipeline)}, this`} cancels ${what}.`,
    ),
    others.length > 0 && `It also cancels ${namesOf(others)}.`,
    ...new Set(pipelines.map(adviceAfterCancel)),
  ];
  confirmFirst({
    title: `Cancel ${isAlone ? titleOf(pipelines[0]!) : choice}?`,
    text: sentences.filter(Boolean).join(' '),
    option:
      optional.length > 0
        ? `Also cancel ${namesOf(optional)}, only guessed to belong to ${ids.length > 1 ? 'them' : 'it'}`
        : undefined,
    confirmLabel: `Cancel ${isAlone ? 'the run' : choice}`,
    action: (isTicked) =>
      Promise.all([
        ...plans.map(({ pipeline: { id, live }, asked }) =>
          api.cancelPipeline({ id, guessed: isTicked ? live.guessed : asked }),
        ),
        others.length > 0 && api.cancelJobs({ ids: others }),
      ]),
  });
}

/** A run's row is ticked when all of its jobs that are `shown` are. Null if no live run's is. */
export function cancelWithRuns(selected: Job[], shown: Job[], members: Membership): WiderCancel | null {
  const runOf = ({ id }: Job): Pipeline | undefined => members.get(id)?.pipeline;
  const ticked = new Set(selected.map(({ id }) => id));
  const runs = [...Map.groupBy(shown, runOf)].flatMap(([run, jobs]) =>
    run && !isFinal(run.state) && jobs.every(({ id }) => ticked.has(id)) ? run : [],
  );
  if (runs.length === 0) return null;
  const others = selected.filter((job) => canCancel(job) && !runs.includes(runOf(job)!));
  return {
    label: `Cancel ${describeChoice(runs.length, others.length)}`,
    onClick: () =>
      attempt(
        askToCancel(
          runs.map(({ id }) => id),
          others.map(({ id }) => id),
        ),
      ),
  };
}

export async function setGrouped(pipeline: Pipeline, isGrouped: boolean): Promise<void> {
  await api.groupPipeline({ id: pipeline.id, isGrouped });
  if (!isGrouped)
    notifications.show({
      title: `The jobs of ${titleOf(pipeline)} now stand apart.`,
      message: 'The More menu of the job list can group them again.',
      closeButtonProps: { 'aria-label': 'Close' },
    });
}
