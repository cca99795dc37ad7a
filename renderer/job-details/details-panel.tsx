import './details.css';
import { Group, Tabs } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { Pencil, X } from 'lucide-react';
import { type ReactElement, useCallback, useState } from 'react';
import { clusterLabel } from '../../shared/cluster.ts';
import type { Job } from '../../shared/job.ts';
import { api } from '../engine/engine-store.ts';
import { useAnswer } from '../engine/use-answer.ts';
import { ActionButton, JobActions } from '../jobs/job-actions.tsx';
import { JobStateBadge } from '../jobs/job-status.tsx';
import { openJob } from '../shell/navigation-store.ts';
import { editCopyOf } from '../submit/draft-store.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { JobFacts } from './job-facts.tsx';
import { JobNotices } from './job-notices.tsx';
import { LogView } from './log-view.tsx';
import { PortsView } from './ports-view.tsx';
import { TaskTable } from './task-table.tsx';

function closeUnlessInDialog(event: KeyboardEvent): void {
  if (!(event.target instanceof Element && event.target.closest('[role=dialog]'))) openJob(null);
}

export function DetailsPanel({ job }: { job: Job }): ReactElement {
  const [tab, setTab] = useState<string | null>(job.taskCounts ? 'tasks' : 'log');
  const [task, setTask] = useState<number>();
  // Asked again whenever the job changes.
  const { value: details } = useAnswer(useCallback(() => api.showJob({ id: job.id }), [job]));
  useHotkeys([['Escape', closeUnlessInDialog]]);
  const request = details?.request;
  const logTask = task ?? details?.tasks.find(({ index }) => index !== null)?.index ?? undefined;
  const showLog = (index: number): void => {
    setTask(index);
    setTab('log');
  };
  return (
    <section className="card details" aria-label="Job details">
      <header>
        <div className="details-title">
          <h2 className="clipped" title={job.name}>
            {job.name}
          </h2>
          <JobStateBadge job={job} />
          <IconButton Icon={X} label="Close details" onClick={() => openJob(null)} />
        </div>
        <p className="muted numeric">
          {[job.id, clusterLabel(job.cluster), job.schedulerId && `job id ${job.schedulerIds.join(', ')}`]
            .filter(Boolean)
            .join(' · ')}
        </p>
        <JobNotices job={job} refusal={details?.refusal ?? null} />
        <Group gap={6} mt={2}>
          <JobActions jobs={[job]} />
          {request && (
            <ActionButton Icon={Pencil} onClick={() => editCopyOf(job, request)}>
              Edit a copy
            </ActionButton>
          )}
        </Group>
      </header>
      <Tabs value={tab} onChange={setTab} keepMounted={false}>
        <Tabs.List>
          {job.taskCounts && <Tabs.Tab value="tasks">Tasks</Tabs.Tab>}
          <Tabs.Tab value="log">{logTask === undefined ? 'Log' : `Log of task ${logTask}`}</Tabs.Tab>
          <Tabs.Tab value="facts">Details</Tabs.Tab>
          {job.origin === 'jobdeck' && <Tabs.Tab value="script">Script</Tabs.Tab>}
          {(job.state === 'running' || tab === 'ports') && <Tabs.Tab value="ports">Ports</Tabs.Tab>}
        </Tabs.List>
        <Tabs.Panel value="tasks">
          {details && <TaskTable job={job} tasks={details.tasks} showLog={showLog} />}
        </Tabs.Panel>
        <Tabs.Panel value="log">
          <LogView
            key={logTask}
            job={job}
            task={logTask}
            hasSeparateStderr={details?.hasSeparateStderr ?? false}
          />
        </Tabs.Panel>
        <Tabs.Panel value="facts" className="scrolls details-page" tabIndex={0}>
          <JobFacts job={job} details={details} />
        </Tabs.Panel>
        <Tabs.Panel value="script" className="scrolls details-page">
          {request && <CodeBlock title="Script" text={request.script} />}
          {details?.command && <CodeBlock title="Submit command" text={details.command} />}
          {details?.wrapper && <CodeBlock title="Wrapper" text={details.wrapper} />}
        </Tabs.Panel>
        <Tabs.Panel value="ports" className="scrolls details-page">
          <PortsView key={job.state} id={job.id} />
        </Tabs.Panel>
      </Tabs>
    </section>
  );
}
