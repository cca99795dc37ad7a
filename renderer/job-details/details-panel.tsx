import './details.css';
import { Group, Tabs } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Maximize2, Minimize2, Pencil, RotateCw, X } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { SENDING_CODE_REASON } from '../../shared/model/code.ts';
import { UPLOADING_REASON } from '../../shared/model/files.ts';
import { hasFailures, hasWaiting, isFinal, type Job } from '../../shared/model/job.ts';
import { WhyFailed } from '../diagnosis/why-failed.tsx';
import { WhyWaiting } from '../diagnosis/why-waiting.tsx';
import { engineQuery, useRefetchOnChange } from '../engine/queries.ts';
import { JobFilesView } from '../files/job-files-view.tsx';
import { openDialog } from '../jobs/dialog-store.ts';
import { ActionButton, JobActions } from '../jobs/job-actions.tsx';
import { JobNotes } from '../jobs/job-notes.tsx';
import { JobStateBadge } from '../jobs/job-status.tsx';
import { openJob } from '../navigation/navigation-store.ts';
import { openAsDraft } from '../submit/opening.ts';
import { ALL_TASKS, TasksView } from '../tasks/tasks-view.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { attempt } from '../ui/notice.tsx';
import { CodePage } from './code-page.tsx';
import { JobFacts } from './job-facts.tsx';
import { JobNotices } from './job-notices.tsx';
import { LogView } from '../logs/log-view.tsx';
import { PortsView } from './ports-view.tsx';

function closeUnlessInDialog(event: KeyboardEvent): void {
  if (!(event.target instanceof Element && event.target.closest('[role=dialog]'))) openJob(null);
}

/** An array may raise both. A refusal is explained in the header. */
function questionsOf(job: Job): string[] {
  return [
    ...(hasFailures(job) && job.schedulerId !== null ? ['why-failed'] : []),
    ...(hasWaiting(job) ? ['why-waiting'] : []),
  ];
}

export function DetailsPanel({ job }: { job: Job }): ReactElement {
  const questions = questionsOf(job);
  const mainTab = job.taskCounts ? 'tasks' : 'log';
  // Someone who is reading a live log stays there when the job fails.
  const [chosenTab, setTab] = useState<string | null>(
    job.reason === UPLOADING_REASON || job.reason === SENDING_CODE_REASON
      ? 'files'
      : questions[0] && (!job.taskCounts || isFinal(job.state))
        ? questions[0]
        : mainTab,
  );
  const tab = chosenTab?.startsWith('why') && !questions.includes(chosenTab) ? mainTab : chosenTab;
  const [taskQuery, setTaskQuery] = useState(ALL_TASKS);
  const [isWide, setWide] = useState(false);
  const [task, setTask] = useState<number>();
  const [earlierAttempt, setEarlierAttempt] = useState<number>();
  const query = useQuery(engineQuery('showJob', { id: job.id }));
  useRefetchOnChange(query, job);
  const details = query.data ?? null;
  useHotkeys([['Escape', closeUnlessInDialog]]);
  const logTask = task ?? details?.tasks.find(({ index }) => index !== null)?.index ?? undefined;
  const showLog = (index?: number): void => {
    setTask(index);
    setEarlierAttempt(undefined);
    setTab('log');
  };
  const showAttempt = (number: number): void => {
    setEarlierAttempt(number);
    setTab('log');
  };
  const chooseTab = (chosen: string | null): void => {
    if (chosen !== 'log') setEarlierAttempt(undefined);
    setTab(chosen);
  };
  const logOf = earlierAttempt ? `attempt ${earlierAttempt}` : logTask !== undefined && `task ${logTask}`;
  const showTasks = (tasks: string): void => {
    setTaskQuery({ ...ALL_TASKS, layout: taskQuery.layout, tasks });
    setTab('tasks');
  };
  return (
    <section className="card details" aria-label="Job details" data-wide={isWide || undefined}>
      <header>
        <div className="details-title">
          <h2 className="clipped" title={job.name}>
            {job.name}
          </h2>
          <JobStateBadge job={job} />
          <IconButton
            Icon={isWide ? Minimize2 : Maximize2}
            label={isWide ? 'Show the table too' : 'Fill the window'}
            onClick={() => setWide(!isWide)}
          />
          <IconButton Icon={X} label="Close details" onClick={() => openJob(null)} />
        </div>
        <p className="muted numeric">
          {[job.id, clusterLabel(job.cluster), job.schedulerId && `job id ${job.schedulerIds.join(', ')}`]
            .filter(Boolean)
            .join(' · ')}
        </p>
        <JobNotices job={job} refusal={details?.refusal ?? null} repeatsReason={tab !== 'why-waiting'} />
        <Group gap={6} mt={2}>
          {job.origin === 'jobdeck' && (isFinal(job.state) || hasFailures(job)) && (
            <ActionButton Icon={RotateCw} onClick={() => openDialog({ kind: 'rerun', jobs: [job] })}>
              Rerun…
            </ActionButton>
          )}
          <JobActions jobs={[job]} />
          <ActionButton Icon={Pencil} onClick={() => attempt(openAsDraft(job))}>
            Edit a copy
          </ActionButton>
        </Group>
      </header>
      <Tabs value={tab} onChange={chooseTab} keepMounted={false}>
        <Tabs.List>
          {questions.includes('why-failed') && <Tabs.Tab value="why-failed">Why failed</Tabs.Tab>}
          {questions.includes('why-waiting') && <Tabs.Tab value="why-waiting">Why waiting</Tabs.Tab>}
          {job.taskCounts && <Tabs.Tab value="tasks">Tasks</Tabs.Tab>}
          <Tabs.Tab value="log">{logOf ? `Log of ${logOf}` : 'Log'}</Tabs.Tab>
          <Tabs.Tab value="facts">Details</Tabs.Tab>
          <Tabs.Tab value="files">Files</Tabs.Tab>
          {job.origin === 'jobdeck' && <Tabs.Tab value="script">{job.code ? 'Code' : 'Script'}</Tabs.Tab>}
          {(job.state === 'running' || tab === 'ports') && <Tabs.Tab value="ports">Ports</Tabs.Tab>}
        </Tabs.List>
        <Tabs.Panel value="why-waiting" className="scrolls details-page" tabIndex={0}>
          <WhyWaiting key={`${job.state} ${job.reason}`} job={job} />
        </Tabs.Panel>
        <Tabs.Panel value="why-failed" className="scrolls details-page" tabIndex={0}>
          <WhyFailed job={job} showLog={showLog} showTasks={showTasks} />
        </Tabs.Panel>
        <Tabs.Panel value="tasks">
          <TasksView job={job} query={taskQuery} setQuery={setTaskQuery} showLog={showLog} />
        </Tabs.Panel>
        <Tabs.Panel value="log">
          <LogView
            key={`${logTask} ${earlierAttempt}`}
            job={job}
            task={logTask}
            attempt={earlierAttempt}
            hasSeparateStderr={details?.hasSeparateStderr ?? false}
          />
        </Tabs.Panel>
        <Tabs.Panel value="facts" className="scrolls details-page" tabIndex={0}>
          <JobNotes job={job} />
          <JobFacts job={job} details={details} showLog={showAttempt} />
        </Tabs.Panel>
        <Tabs.Panel value="files" className="scrolls details-page">
          {details && <JobFilesView job={job} request={details.request} />}
        </Tabs.Panel>
        <Tabs.Panel value="script" className="scrolls details-page">
          {details && <CodePage details={details} />}
        </Tabs.Panel>
        <Tabs.Panel value="ports" className="scrolls details-page">
          <PortsView key={job.state} id={job.id} />
        </Tabs.Panel>
      </Tabs>
    </section>
  );
}
