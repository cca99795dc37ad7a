import { notifications } from '@mantine/notifications';
import { create } from 'zustand';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import { formatRanges, sliceRanges } from '../../shared/format/ranges.ts';
import type { JobRequestInput } from '../../shared/model/request.ts';
import { rowsToRun } from '../../shared/model/sweep.ts';
import { plural } from '../../shared/format/words.ts';
import { api } from '../engine/engine-store.ts';
import { revealJob } from '../jobs/jobs-store.ts';
import { refuseChangedFiles } from './changed-files.ts';
import { checkDraft, currentRequest } from './checks-store.ts';
import {
  changeDraft,
  followSubmitted,
  inForm,
  saveDraftNow,
  startBlankDraft,
  useDraft,
} from './draft-store.ts';
import { titleOf } from './draft.ts';

export const TRIAL_ROWS = 3;
/** The `field` of the failure that the user may overrule. */
export const CHECKS = 'checks';

interface SubmitOptions {
  /** Only the first few rows of the sweep, keeping the draft. */
  isTrial?: boolean;
  despiteErrors?: boolean;
  createWorkdir?: boolean;
}

/** `options` are those of the last attempt, which a failure's own button adds to. */
export const useSubmitting = create<{ isBusy: boolean; options: SubmitOptions }>(() => ({
  isBusy: false,
  options: {},
}));

function firstRowsOf(request: JobRequestInput): JobRequestInput {
  const { sweep } = request;
  return sweep
    ? { ...request, sweep: { ...sweep, only: formatRanges(sliceRanges(rowsToRun(sweep), 0, TRIAL_ROWS)) } }
    : request;
}

async function refuseErrors(scheduler: SchedulerInfo): Promise<void> {
  const errors = (await checkDraft(scheduler)).filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return;
  const message = `Not submitted: the checks found ${plural(errors.length, 'error')}.`;
  throw problem('invalid', message, 'See the list under Checks.', CHECKS);
}

async function send(
  scheduler: SchedulerInfo,
  { isTrial, despiteErrors, createWorkdir }: SubmitOptions,
): Promise<void> {
  await refuseChangedFiles();
  const { id, draft } = useDraft.getState();
  const { request } = await currentRequest(draft, scheduler);
  if (!despiteErrors) await refuseErrors(scheduler);
  // Also one that was not changed: it is what comes back if the job is refused later.
  if (useDraft.getState().id === id) useDraft.setState({ saving: 'pending' });
  await saveDraftNow();
  const { job, refusal, notes } = await api.submit({
    cluster: draft.cluster,
    // A test run whose answer was lost must not be taken for the whole sweep.
    key: isTrial ? draft.key.slice(8) + draft.key.slice(0, 8) : draft.key,
    request: {
      ...(isTrial ? firstRowsOf(request) : request),
      createWorkdir: createWorkdir ?? request.createWorkdir,
    },
  });
  const now = useDraft.getState();
  if (now.id === id) {
    if (!refusal && !isTrial && now.draft === draft) startBlankDraft();
    // The key is spent.
    else changeDraft({});
  }
  if (refusal) throw new JobdeckError(refusal);
  followSubmitted({ id, title: titleOf(draft) }, job.id);
  revealJob(job);
  for (const message of [...notes, ...(isTrial ? ['The whole sweep is still under “New job”.'] : [])])
    notifications.show({ message, autoClose: 10_000, closeButtonProps: { 'aria-label': 'Close' } });
}

export async function submitDraft(scheduler: SchedulerInfo, options: SubmitOptions = {}): Promise<void> {
  if (useSubmitting.getState().isBusy) return;
  useSubmitting.setState({ isBusy: true, options });
  await inForm(() => send(scheduler, options));
  useSubmitting.setState({ isBusy: false });
}
