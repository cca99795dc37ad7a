import './details.css';
import { Tabs } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, useEffect, useRef, useState } from 'react';
import { SENDING_CODE_REASON } from '../../shared/model/code.ts';
import { UPLOADING_REASON } from '../../shared/model/files.ts';
import { countTasks, hasFailures, hasWaiting, type Job } from '../../shared/model/job.ts';
import { WhyFailed } from '../diagnosis/why-failed.tsx';
import { WhyWaiting } from '../diagnosis/why-waiting.tsx';
import { engineQuery, useRefetchOnChange } from '../engine/queries.ts';
import { JobFilesView } from '../files/job-files-view.tsx';
import { jobOfTask } from '../jobs/job-groups.ts';
import { openJob, useNavigation } from '../navigation/navigation-store.ts';
import { ALL_TASKS, TasksView } from '../tasks/tasks-view.tsx';
import { ArrayProgress, ArraySummary } from './array-summary.tsx';
import { ChartsPage } from './charts-page.tsx';
import { DetailsHeader } from './details-header.tsx';
import { FactsPage } from './facts-page.tsx';
import { LogView } from './log-view.tsx';
import { RunSummary } from './run-summary.tsx';
import type { Tab } from './tabs.ts';
import { TaskHeading } from './task-heading.tsx';

function closeUnlessInDialog(event: KeyboardEvent): void {
  if (!(event.target instanceof Element && event.target.closest('[role=dialog], [role=menu]'))) openJob(null);
}

/** The task with this number, as if it were a job, and its parameters. An address that names none leads to the array. */
function useTask(job: Job, index: number | undefined): { run: Job; parameters: string } | null {
  const query = useQuery({
    ...engineQuery('listTasks', { id: job.id, filter: { tasks: String(index) } }),
    enabled: index !== undefined,
  });
  useRefetchOnChange(query, index === undefined ? null : job);
  const { columns = [], tasks: [task] = [] } = (index !== undefined && query.data) || {};
  const isAbsent = index !== undefined && query.isSuccess && !task;
  useEffect(() => {
    if (isAbsent) openJob(job.id);
  }, [isAbsent, job.id]);
  if (!task) return null;
  return {
    run: jobOfTask(job, task),
    parameters: columns.map((name, at) => `${name}=${task.cells[at]}`).join(' '),
  };
}

export function DetailsPanel({ job }: { job: Job }): ReactElement {
  const { openTask, isJobPage, wantsFocus } = useNavigation();
  const [tab, setTab] = useState<Tab>('summary');
  const [taskQuery, setTaskQuery] = useState(ALL_TASKS);
  const [earlierAttempt, setEarlierAttempt] = useState<number>();
  const query = useQuery(engineQuery('showJob', { id: job.id }));
  useRefetchOnChange(query, job);
  const details = query.data ?? null;
  useHotkeys([['Escape', closeUnlessInDialog]]);
  const tabList = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!wantsFocus) return;
    tabList.current?.querySelector<HTMLElement>('[aria-selected=true]')?.focus();
    useNavigation.setState({ wantsFocus: false });
  }, [wantsFocus]);

  const isArray = countTasks(job) > 1;
  const task = openTask ?? details?.tasks.find(({ index }) => index !== null)?.index ?? undefined;
  const chosen = useTask(job, isArray ? task : undefined);
  const run = isArray ? chosen?.run : job;
  const isAboutTask = isArray && openTask !== null;
  const showTab = (next: Tab): void => {
    setEarlierAttempt(undefined);
    setTab(next);
  };
  const showLog = (index?: number): void => {
    openJob(job.id, index);
    showTab('log');
  };
  const showAttempt = (number: number): void => {
    setEarlierAttempt(number);
    setTab('log');
  };
  const showTasks = (tasks: string): void => {
    setTaskQuery({ ...ALL_TASKS, layout: taskQuery.layout, tasks });
    showTab('tasks');
  };
  const logOf = earlierAttempt ? `attempt ${earlierAttempt}` : task !== undefined && `task ${task}`;
  const hasSeparateStderr = details?.hasSeparateStderr ?? false;
  const isSending = job.reason === UPLOADING_REASON || job.reason === SENDING_CODE_REASON;
  const hasRun =
    run !== undefined &&
    ((run.startedAt ?? run.runningSince ?? run.elapsedSeconds) !== null || (run.continuation?.part ?? 1) > 1);
  return (
    <section className="card details" aria-label="Job details" data-wide={isJobPage || undefined}>
      <DetailsHeader
        job={job}
        refusal={details?.refusal ?? null}
        repeatsReason={tab !== 'summary' || !hasWaiting(job)}
      />
      <Tabs value={tab} onChange={(next) => showTab(next as Tab)} keepMounted={false}>
        <Tabs.List ref={tabList}>
          <Tabs.Tab value="summary">Summary</Tabs.Tab>
          {job.taskCounts && <Tabs.Tab value="tasks">Tasks</Tabs.Tab>}
          <Tabs.Tab value="charts">Charts</Tabs.Tab>
          <Tabs.Tab value="log">{logOf ? `Log of ${logOf}` : 'Log'}</Tabs.Tab>
          <Tabs.Tab value="details">Details</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="summary" className="scrolls details-page" tabIndex={0}>
          {isAboutTask && chosen && <TaskHeading {...chosen} />}
          {isArray && !isAboutTask && <ArrayProgress job={job} />}
          {/* A refusal is explained in the header. */}
          {!isAboutTask && hasFailures(job) && job.schedulerId !== null && (
            <WhyFailed job={job} showLog={showLog} showTasks={showTasks} />
          )}
          {isArray && !isAboutTask && <ArraySummary job={job} />}
          {!isAboutTask && hasWaiting(job) && <WhyWaiting key={`${job.state} ${job.reason}`} job={job} />}
          {isSending && details && <JobFilesView job={job} request={details.request} />}
          {hasRun && (isAboutTask || !isArray) && (
            <RunSummary {...{ job, run, task, hasSeparateStderr, showTab }} key={task} isWide={isJobPage} />
          )}
        </Tabs.Panel>
        <Tabs.Panel value="tasks">
          <TasksView job={job} query={taskQuery} setQuery={setTaskQuery} showLog={showLog} />
        </Tabs.Panel>
        <Tabs.Panel value="charts" className="scrolls details-page" tabIndex={0}>
          <ChartsPage key={task} job={job} run={run ?? job} task={task} />
        </Tabs.Panel>
        <Tabs.Panel value="log">
          <LogView
            key={`${task} ${earlierAttempt}`}
            job={job}
            task={task}
            attempt={earlierAttempt}
            hasSeparateStderr={hasSeparateStderr}
          />
        </Tabs.Panel>
        <Tabs.Panel value="details" className="scrolls details-page">
          <FactsPage job={job} details={details} showAttempt={showAttempt} />
        </Tabs.Panel>
      </Tabs>
    </section>
  );
}
