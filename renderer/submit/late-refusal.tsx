// A job that waits in Jobdeck may be refused long after the form has been left.
import { Button } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { Failure } from '../../shared/model/failure.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { api } from '../engine/engine-store.ts';
import { useJobs } from '../jobs/jobs-store.ts';

const hasAnswer = ({ schedulerId, state }: Job): boolean => schedulerId !== null || isFinal(state);

/** Resolves once the job has reached its scheduler, or ended without. */
export async function lateRefusalOf(id: string): Promise<Failure | null> {
  await new Promise<void>((resolve) => {
    const look = ({ jobs, deletedIds } = useJobs.getState()): void => {
      const job = jobs.get(id);
      if (!deletedIds.has(id) && !(job && hasAnswer(job))) return;
      stop();
      resolve();
    };
    const stop = useJobs.subscribe((state) => look(state));
    look();
  });
  return (await api.showJob({ id })).refusal;
}

export function tellOfRefusal(title: string, showDraft: () => void): void {
  const show = (): void => {
    notifications.hide(id);
    showDraft();
  };
  const id = notifications.show({
    color: 'red',
    title: `${title} was not submitted. Its draft is kept.`,
    message: (
      <Button size="xs" variant="default" mt={6} onClick={show}>
        Back to the form
      </Button>
    ),
    autoClose: 30_000,
    closeButtonProps: { 'aria-label': 'Close' },
  });
}
