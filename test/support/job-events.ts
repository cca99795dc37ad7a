// Events for `advance`, as drivers and the wrapper produce them. These are values of our own types, not recordings.
import { advance } from '../../electron/jobs/advance.ts';
import { newSubmission } from '../../electron/jobs/submission-facts.ts';
import { newDescription } from '../../electron/schedulers/rows.ts';
import { tokenOf } from '../../shared/model/scheduler-status.ts';
import { requestSchema } from '../../shared/model/request.ts';

export const KEY = '00000000000000aa';
export const ID = '41000';
export const T0 = Date.parse('2030-01-01T12:00:00Z');
export const at = (seconds) => T0 + seconds * 1000;

export const DESCRIPTION = newDescription({ name: 'job', workdir: '/home/ada' });

export function waitingJob({ indexes = null, request = {} } = {}) {
  return {
    id: 1,
    cluster: 'lab',
    createdAt: T0,
    own: { key: KEY, folder: '/home/ada/job', request: requestSchema.parse({ script: 'true', ...request }) },
    submissions: [newSubmission({ number: 1, token: tokenOf(KEY, 1), description: DESCRIPTION, indexes })],
    stop: null,
    taskStop: null,
    finished: null,
    results: null,
    dismissed: false,
    deletion: null,
  };
}

export const handed = (event, submission = 1) => ({ kind: 'submit', submission, event });
export const SENDING = { kind: 'sending', command: 'sbatch', wrapper: '' };
export const answer = (outcome) => ({ kind: 'answered', outcome, clusterTime: T0 });
export const ACCEPTED = answer({ kind: 'accepted', schedulerId: ID, server: null });

export const after = (job, events, now = T0) => events.reduce((next, item) => advance(next, item, now), job);
export const acceptedJob = (options) => after(waitingJob(options), [handed(SENDING), handed(ACCEPTED)]);

export function row(source, state, { indexes = null, token = null, description = {}, ...status } = {}) {
  return {
    schedulerId: ID,
    token,
    indexes,
    description: { ...DESCRIPTION, ...description },
    status: {
      source,
      state,
      reason: null,
      exitCode: state === 'succeeded' ? 0 : null,
      signal: null,
      interruption: null,
      restarts: source === 'queue' ? 0 : null,
      queuedAt: T0,
      startedAt: null,
      endedAt: null,
      elapsedSeconds: null,
      hosts: null,
      taskId: null,
      cpuSeconds: null,
      peakMemoryMb: null,
      warning: null,
      ...status,
    },
  };
}

const seen = (observation) => ({ kind: 'observation', submission: 1, observation });
/** A good listing of the queue: whatever it leaves out has left. */
export const listed = (...rows) => seen({ kind: 'sighted', rows, complete: true });
export const accounted = (...rows) => seen({ kind: 'sighted', rows, complete: false });
export const inspected = (logVerdict = null, indexes = null) =>
  seen({ kind: 'inspected', tasks: [{ indexes, logVerdict }] });
export const searched = (accounting = 'answered', lagSeconds = 0) =>
  seen({ kind: 'searched', patience: { accounting, lagSeconds } });

/** `end` is null for the note at the start. */
export function reported(end, { indexes = null, restarts = 0, startedAt = T0 } = {}) {
  const ending = end && { at: startedAt + 1000, exitCode: null, signal: null, stoppedBy: null, ...end };
  const report = { restarts, host: 'node1', startedAt, end: ending };
  return seen({ kind: 'reported', reports: [{ schedulerId: ID, indexes, report }], clusterNow: startedAt });
}
