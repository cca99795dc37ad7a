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
  const names = someOf(guessed.map((job) => `${jobs.get(job)?.name} (${jobs.get(job)?.schedulerId})`));
  const hasHead = known.includes(pipeline.head?.id ?? '');
  const isAllGuessed = known.length === 0 && guessed.length > 0;
  const what = isAllGuessed
    ? `Jobdeck only guesses that ${plural(guessed.length, 'live job')} ${guessed.length > 1 ? 'belong' : 'belongs'} to this run: ${names}.`
    : `This cancels ${hasHead ? 'its head job and ' : ''}${plural(known.length - Number(hasHead), 'live job')}.`;
  confirmFirst({
    title: `Cancel ${titleOf(pipeline)}?`,
    text: [what, adviceAfterCancel(pipeline)].filter(Boolean).join(' '),
    option:
      guessed.length > 0 && !isAllGuessed
        ? `Also cancel what is only guessed to belong to it: ${names}`
        : undefined,
    confirmLabel: isAllGuessed ? `Cancel ${plural(guessed.length, 'job')}` : 'Cancel the run',
    action: (isTicked) => api.cancelPipeline({ id, guessed: isTicked || isAllGuessed ? guessed : [] }),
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
