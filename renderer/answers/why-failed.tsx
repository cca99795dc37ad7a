import './answers.css';
import { Badge, Button, Group } from '@mantine/core';
import { ListFilter, Pencil, RotateCw, ScrollText } from 'lucide-react';
import { type ReactElement, useCallback } from 'react';
import { describeFix, type FailureCause } from '../../shared/answers.ts';
import { isFinal, type Job } from '../../shared/job.ts';
import { plural } from '../../shared/words.ts';
import { api } from '../engine/engine-store.ts';
import { useAnswer } from '../engine/use-answer.ts';
import { ActionButton } from '../jobs/job-actions.tsx';
import { openAsDraft } from '../submit/opening.ts';
import { attempt, FailureNotice, Notice, WithCode } from '../ui/notice.tsx';
import { rerun } from './rerun-dialog.tsx';

interface WhyFailedProps {
  job: Job;
  showLog: (index?: number) => void;
  showTasks: (tasks: string) => void;
}

function Cause({ job, cause, showLog, showTasks }: WhyFailedProps & { cause: FailureCause }): ReactElement {
  const { title, isGuess, advice, lines, exampleTask, tasks, count, fix } = cause;
  return (
    <section className="answer" aria-label={title}>
      <div className="answer-title">
        <h3>{title}</h3>
        {isGuess && (
          <Badge size="sm" variant="default" tt="none" fw={500}>
            A guess
          </Badge>
        )}
        {tasks && <span className="muted numeric">{plural(count, 'task')}</span>}
      </div>
      {advice && (
        <p>
          <WithCode text={advice} />
        </p>
      )}
      {lines.length > 0 && <pre>{lines.join('\n')}</pre>}
      <Group gap={6}>
        {fix && job.origin === 'outside' && (
          <ActionButton Icon={Pencil} onClick={() => attempt(openAsDraft(job, fix))}>
            {`Edit a copy with ${describeFix(fix)}`}
          </ActionButton>
        )}
        {fix && job.origin === 'jobdeck' && isFinal(job.state) && (
          <Button
            size="compact-sm"
            fw={500}
            leftSection={<RotateCw size={13} aria-hidden />}
            onClick={() => attempt(rerun({ id: job.id, tasks: tasks ?? undefined, resources: fix }))}
          >
            Rerun {tasks ? `${count.toLocaleString()} ` : ''}with {describeFix(fix)}
          </Button>
        )}
        {lines.length > 0 && (
          <ActionButton Icon={ScrollText} onClick={() => showLog(exampleTask ?? undefined)}>
            {exampleTask === null ? 'Whole log' : `Log of task ${exampleTask}`}
          </ActionButton>
        )}
        {tasks && (
          <ActionButton Icon={ListFilter} onClick={() => showTasks(tasks)}>
            Show tasks
          </ActionButton>
        )}
      </Group>
    </section>
  );
}

export function WhyFailed(props: WhyFailedProps): ReactElement {
  const { job } = props;
  const { value, failure } = useAnswer(useCallback(() => api.whyFailed({ id: job.id }), [job]));
  if (failure) return <FailureNotice failure={failure} />;
  if (!value) return <p className="muted">Reading the log…</p>;
  return (
    <>
      {value.notice && <Notice tone="warn">{value.notice}</Notice>}
      {value.causes.map((cause) => (
        <Cause key={`${cause.isGuess} ${cause.title}`} cause={cause} {...props} />
      ))}
    </>
  );
}
