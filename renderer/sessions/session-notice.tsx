import { Button } from '@mantine/core';
import { type ReactElement, type ReactNode, useState } from 'react';
import { problem } from '../../shared/model/failure.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { api } from '../engine/engine-store.ts';
import { useTimeLeft } from '../jobs/walltime.tsx';
import { openJobTerminal } from '../terminal/terminals-store.ts';
import { attempt, Notice } from '../ui/notice.tsx';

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
  const [isBusy, setBusy] = useState(false);
  const left = useTimeLeft(job);
  const connect = (): void => {
    if (job.session?.opens === 'shell') return openJobTerminal(job, true);
    setBusy(true);
    attempt(openInBrowser(job).finally(() => setBusy(false)));
  };
  return (
    <Notice
      tone="active"
      title={job.hosts ? `Ready on ${job.hosts}` : 'Ready'}
      action={
        <Button size="xs" loading={isBusy} onClick={connect}>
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
