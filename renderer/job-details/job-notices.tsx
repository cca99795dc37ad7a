import { Button, Group } from '@mantine/core';
import type { ReactElement } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import type { Failure } from '../../shared/model/failure.ts';
import type { Job } from '../../shared/model/job.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { changesOf } from '../jobs/job-changes.ts';
import { SessionNotice } from '../sessions/session-notice.tsx';
import { attempt, FailureNotice, Notice } from '../ui/notice.tsx';

function Decision({ job }: { job: Job }): ReactElement {
  const decide = (sendAgain: boolean): void => attempt(api.decideUnconfirmed({ id: job.id, sendAgain }));
  return (
    <Notice tone="warn" title="Jobdeck cannot tell what became of this submission.">
      {job.reason}
      <Group gap="xs" mt="xs">
        <Button size="xs" variant="default" onClick={() => decide(false)}>
          Give up on it
        </Button>
        <Button size="xs" variant="default" onClick={() => decide(true)}>
          Send it again
        </Button>
      </Group>
    </Notice>
  );
}

function remedyFor(job: Job, scheduler: SchedulerInfo | undefined): string {
  if (scheduler?.actions.includes('clear')) return 'Put that right and choose Clear error, or cancel it.';
  const asksTooLong =
    job.reason?.startsWith('Asks for more time') && changesOf(job, scheduler).includes('walltimeSeconds');
  return asksTooLong
    ? 'Give it less time with Change limits, or cancel it.'
    : 'Cancel it, and submit it again with that put right.';
}

interface JobNoticesProps {
  job: Job;
  refusal: Failure | null;
  /** False where the reason stands right below. */
  repeatsReason: boolean;
}

/** Why the job is as it is, and what to do about it. */
export function JobNotices({ job, refusal, repeatsReason }: JobNoticesProps): ReactElement {
  const scheduler = useCluster(job.cluster)?.scheduler;
  if (job.needsDecision) return <Decision job={job} />;
  if (refusal) return <FailureNotice failure={refusal} />;
  if (job.state === 'blocked') {
    return (
      <Notice tone="warn" title={job.reason ?? undefined}>
        It will not start by itself. {remedyFor(job, scheduler)}
      </Notice>
    );
  }
  return (
    <>
      {repeatsReason && job.reason && <p>{job.reason}</p>}
      <SessionNotice job={job} />
      {job.cancelRequested && (
        <p className="muted">
          Cancelling. If the cluster is out of reach, the cancel goes as soon as it is back.
        </p>
      )}
      {job.state === 'waiting' && (
        <p className="muted">It has not been submitted yet, so it starts only while Jobdeck is open.</p>
      )}
      {job.state === 'unconfirmed' && (
        <p className="muted">Jobdeck is finding out whether it arrived, and will not let it run twice.</p>
      )}
      {[...job.alerts.map(({ message }) => `${message}.`), ...job.warnings].map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
    </>
  );
}
