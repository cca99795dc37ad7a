import './diagnosis.css';
import { Badge, Button, Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { FastForward, HardDrive, ListFilter, Pencil, RotateCw, ScrollText } from 'lucide-react';
import { type ReactElement } from 'react';
import { describeFix, excerptsOf, type FailureCause } from '../../shared/api/diagnosis.ts';
import type { Job } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { showStanding } from '../allocations/standing.ts';
import { engineQuery, failureOf, useRefetchOnChange } from '../engine/queries.ts';
import { ActionButton } from '../jobs/job-actions.tsx';
import { rerunWith } from '../jobs/rerunning.ts';
import { openAsDraft } from '../submit/opening.ts';
import { attempt, FailureNotice, Notice, WithCode } from '../ui/notice.tsx';

interface WhyFailedProps {
  job: Job;
  showLog: (index?: number) => void;
  showTasks: (tasks: string) => void;
}

function Cause({ job, cause, showLog, showTasks }: WhyFailedProps & { cause: FailureCause }): ReactElement {
  const { title, isGuess, advice, lines, exampleTask, tasks, count, fix, maxParts, isAboutDisk } = cause;
  return (
    <section className="diagnosis" aria-label={title}>
      <div className="diagnosis-title">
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
      {excerptsOf(cause).map((excerpt) => (
        <figure key={excerpt.label}>
          <figcaption className="muted">{excerpt.label}</figcaption>
          <pre>{excerpt.lines.join('\n')}</pre>
        </figure>
      ))}
      <Group gap={6}>
        {fix && job.origin === 'outside' && (
          <ActionButton Icon={Pencil} onClick={() => attempt(openAsDraft(job, fix, tasks ?? undefined))}>
            {`Edit a copy ${tasks ? `of ${plural(count, 'task')} ` : ''}with ${describeFix(fix)}`}
          </ActionButton>
        )}
        {fix && job.origin === 'jobdeck' && (
          <Button
            size="compact-sm"
            fw={500}
            leftSection={<RotateCw size={13} aria-hidden />}
            onClick={() => attempt(rerunWith(job, fix, tasks ?? undefined))}
          >
            Rerun {tasks ? `${count.toLocaleString()} ` : ''}with {describeFix(fix)}
          </Button>
        )}
        {maxParts && (
          <ActionButton
            Icon={FastForward}
            onClick={() =>
              attempt(
                (job.origin === 'outside' ? openAsDraft : rerunWith)(job, { maxParts }, tasks ?? undefined),
              )
            }
          >
            {`Continue, in up to ${maxParts} parts`}
          </ActionButton>
        )}
        {isAboutDisk && (
          <ActionButton Icon={HardDrive} onClick={() => showStanding(job.cluster, 'disk')}>
            Show disk quotas
          </ActionButton>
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
  const query = useQuery(engineQuery('whyFailed', { id: job.id }));
  useRefetchOnChange(query, job);
  const diagnosis = query.data;
  const failure = failureOf(query);
  if (failure) return <FailureNotice failure={failure} />;
  if (!diagnosis) return <p className="muted">Reading the log…</p>;
  return (
    <>
      {diagnosis.notice && <Notice tone="warn">{diagnosis.notice}</Notice>}
      {diagnosis.causes.map((cause) => (
        <Cause key={`${cause.isGuess} ${cause.title}`} cause={cause} {...props} />
      ))}
    </>
  );
}
