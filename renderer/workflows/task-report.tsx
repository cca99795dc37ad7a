import { Button, Group, Modal } from '@mantine/core';
import { type ReactElement, useCallback, useState } from 'react';
import stripAnsi from 'strip-ansi';
import { plural } from '../../shared/words.ts';
import { type RunTask, taskTitle } from '../../shared/workflow.ts';
import { api } from '../engine/engine-store.ts';
import { useAnswer } from '../engine/use-answer.ts';
import { LogView } from '../job-details/log-view.tsx';
import { useJobs } from '../jobs/jobs-store.ts';
import { openJob } from '../shell/navigation-store.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { Badge } from './task-looks.tsx';

const LOG_LINES_SHOWN = 15;

function LogDialog({ task, id, onClose }: { task: RunTask; id: string; onClose: () => void }): ReactElement {
  const { value: details, failure } = useAnswer(useCallback(() => api.showJob({ id }), [id]));
  const job = useJobs(({ jobs }) => jobs.get(id)) ?? details;
  return (
    <Modal opened size="min(1100px, 90vw)" title={`Log of ${taskTitle(task)}`} onClose={onClose}>
      <div className="card task-log">
        {failure && <FailureNotice failure={failure} />}
        {job && details && (
          <LogView job={job} task={task.jobTask ?? undefined} hasSeparateStderr={details.hasSeparateStderr} />
        )}
      </div>
    </Modal>
  );
}

/** How one task stands: for a failure, its command, host, exit and the end of its log. */
export function TaskReport({ task }: { task: RunTask }): ReactElement {
  const { state, cached, reason, host, attempts, command, logTail, job } = task;
  const [isLogOpen, setLogOpen] = useState(false);
  const facts = [reason, host && `on ${host}`, attempts > 1 && plural(attempts, 'attempt')]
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
