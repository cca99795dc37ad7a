import { notifications } from '@mantine/notifications';
import { plural } from '../../shared/format/words.ts';
import { adviceAfterCancel, type Pipeline, titleOf } from '../../shared/model/pipeline.ts';
import { api } from '../engine/engine-store.ts';
import { useJobs } from '../jobs/jobs-store.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { someOf } from '../../shared/model/files.ts';

/** Names what is only guessed to be the run's, and cancels no other guess than those. */
export async function askToCancel(id: string): Promise<void> {
  const pipeline = await api.showPipeline({ id });
  const { known, guessed } = pipeline.live;
  const { jobs } = useJobs.getState();
  const namesOf = (ids: string[]): string =>
    someOf(ids.map((job) => `${jobs.get(job)?.name} (${jobs.get(job)?.schedulerId})`));
  const hasHead = known.includes(pipeline.head?.id ?? '');
  // The button cancels the jobs of a guessed run, as it has no others. A guessed head always needs the tick.
  const asked = pipeline.isGuess ? guessed.filter((job) => job !== pipeline.head?.id) : [];
  const optional = pipeline.isGuess ? guessed.filter((job) => job === pipeline.head?.id) : guessed;
  const what = pipeline.isGuess
    ? `This cancels ${plural(asked.length, 'live job')} that Jobdeck only guesses to be one run${asked.length > 0 ? `: ${namesOf(asked)}` : ''}.`
    : `This cancels ${hasHead ? 'its head job and ' : ''}${plural(known.length - Number(hasHead), 'live job')}.`;
  confirmFirst({
    title: `Cancel ${titleOf(pipeline)}?`,
    text: [what, adviceAfterCancel(pipeline)].filter(Boolean).join(' '),
    option:
      optional.length > 0 ? `Also cancel ${namesOf(optional)}, only guessed to belong to it` : undefined,
    confirmLabel: 'Cancel the run',
    action: (isTicked) => api.cancelPipeline({ id, guessed: isTicked ? guessed : asked }),
  });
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
