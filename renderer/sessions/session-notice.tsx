import { Button } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactElement, ReactNode } from 'react';
import { problem } from '../../shared/model/failure.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { api } from '../engine/engine-store.ts';
import { useTimeLeft } from '../jobs/walltime.tsx';
import { openJobTerminal } from '../terminal/terminals-store.ts';
import { Notice, showFailure } from '../ui/notice.tsx';

async function openInBrowser({ id }: Job): Promise<void> {
  const { url } = await api.connectSession({ id });
  const tab = window.open(url);
  if (tab) tab.opener = null;
  // The desktop app hands the address to the system's browser, and opens no tab of its own.
  else if (!window.jobdeck)
    throw problem(
      'refused',
      'Your browser blocked the new tab.',
      'Choose Connect again, or allow pop-ups here.',
    );
}

function Ready({ job }: { job: Job }): ReactElement {
  const { mutate, isPending } = useMutation({ mutationFn: openInBrowser, onError: showFailure });
  const left = useTimeLeft(job);
  const connect = (): void => (job.session?.opens === 'shell' ? openJobTerminal(job, true) : mutate(job));
  return (
    <Notice
      tone="active"
      title={job.hosts ? `Ready on ${job.hosts}` : 'Ready'}
      action={
        <Button size="xs" loading={isPending} onClick={connect}>
          Connect
        </Button>
      }
    >
      {left && <span className="numeric">{left} left. </span>}Cancel it when you are done.
    </Notice>
  );
}

export function SessionNotice({ job }: { job: Job }): ReactNode {
  const { session, state, cancelRequested } = job;
  if (!session || cancelRequested || isFinal(state) || state === 'finishing') return null;
  if (session.isReady) return <Ready job={job} />;
  return (
    <p className="muted">
      {state === 'running' && 'The session is starting, and its log shows how far it is. '}You will be told
      when it is ready.
    </p>
  );
}
