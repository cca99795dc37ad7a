import { Button, Group, Modal } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import stripAnsi from 'strip-ansi';
import { plural } from '../../shared/format/words.ts';
import { type RunTask, taskTitle } from '../../shared/model/workflow.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
import { LogView } from '../job-details/log-view.tsx';
import { useJobs } from '../jobs/jobs-store.ts';
import { openJob } from '../navigation/navigation-store.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { Badge } from './task-looks.tsx';

const LOG_LINES_SHOWN = 15;

function LogDialog({ task, id, onClose }: { task: RunTask; id: string; onClose: () => void }): ReactElement {
  const { jobTask } = task.reusedFrom ?? task;
  const query = useQuery(engineQuery('showJob', { id }));
  const details = query.data;
  const failure = failureOf(query);
  const job = useJobs(({ jobs }) => jobs.get(id)) ?? details;
  return (
    <Modal opened size="min(1100px, 90vw)" title={`Log of ${taskTitle(task)}`} onClose={onClose}>
      <div className="card task-log">
        {failure && <FailureNotice failure={failure} />}
        {job && details && (
          <LogView job={job} task={jobTask ?? undefined} hasSeparateStderr={details.hasSeparateStderr} />
        )}
      </div>
    </Modal>
  );
}

/** How one task stands: for a failure, its command, host, exit and the end of its log. */
export function TaskReport({ task }: { task: RunTask }): ReactElement {
  const { state, cached, reason, host, attempts, command, outputs, logTail, reusedFrom } = task;
  const { job } = reusedFrom ?? task;
  const [isLogOpen, setLogOpen] = useState(false);
  const facts = [
    reusedFrom && `From run ${reusedFrom.run}`,
    reason,
    host && `on ${host}`,
    attempts > 1 && plural(attempts, 'attempt'),
  ]
    .filter(Boolean)
    .join(' · ');
  return (
    <article className="task-report" aria-label={taskTitle(task)}>
      <div className="step-title">
        <h3 className="clipped" title={taskTitle(task)}>
          {taskTitle(task)}
        </h3>
        <Badge state={state} isReused={cached} />
      </div>
      {facts && <p>{facts}</p>}
      {command && <CodeBlock title="Command" text={command} />}
      {outputs.length > 0 && <CodeBlock title="Outputs" text={outputs.join('\n')} />}
      {logTail?.trim() && (
        <CodeBlock
          title="End of the log"
          text={stripAnsi(logTail)
            .trimEnd()
            .split(/\r*\n|\r/)
            .slice(-LOG_LINES_SHOWN)
            .join('\n')}
        />
      )}
      {job && (
        <Group gap={6}>
          <Button size="compact-sm" variant="default" onClick={() => setLogOpen(true)}>
            Open the log
          </Button>
          <Button size="compact-sm" variant="default" onClick={() => openJob(job)}>
            Show job {job}
          </Button>
        </Group>
      )}
      {job && isLogOpen && <LogDialog task={task} id={job} onClose={() => setLogOpen(false)} />}
    </article>
  );
}
