// How the tasks of an array are going, together.
import type { ReactElement, ReactNode } from 'react';
import { formatNumber } from '../../shared/format/number.ts';
import { plural } from '../../shared/format/words.ts';
import { numberIn, ranked } from '../../shared/model/comparison.ts';
import { countTasks, isFinal, type Job } from '../../shared/model/job.ts';
import { rankingOf, useComparison } from '../curves/use-comparison.ts';
import { describeTasks } from '../jobs/job-status.tsx';
import { TaskBar, useTimeLeftOfTasks } from '../jobs/task-progress.tsx';
import { openJob, showComparison } from '../navigation/navigation-store.ts';
import { StateBadge } from '../ui/state-badge.tsx';
import { UsageFigures } from '../usage/usage-figures.tsx';
import { SummarySection } from './summary-section.tsx';

const BEST_SHOWN = 5;
/** The logs of a larger array are read only when its tasks are listed or compared. */
const MAX_TASKS_RANKED = 200;

function BestTasks({ job }: { job: Job }): ReactNode {
  const { query, choices } = useComparison({ ids: [job.id] });
  const { name, goal } = rankingOf(query.data, choices);
  if (!query.data || name === undefined) return null;
  const { runs, parameters } = query.data;
  const best = ranked(runs, name, goal).filter(({ values }) => numberIn(values, name) !== null);
  return (
    <SummarySection
      title={`${goal === 'lowest' ? 'Lowest' : 'Highest'} ${name}${isFinal(job.state) ? '' : ' so far'}`}
      link={['Compare all', () => showComparison({ ids: [job.id] })]}
    >
      <ol className="line-list best-tasks">
        {best.slice(0, BEST_SHOWN).map(({ task, label, parameters: cells, values, state }) => (
          <li key={label}>
            <button type="button" className="plain-button line numeric" onClick={() => openJob(job.id, task)}>
              <b>{formatNumber(numberIn(values, name))}</b> <span>{label}</span>{' '}
              <span className="muted clipped">
                {cells.map((cell, at) => `${parameters[at]}=${cell}`).join(' ')}
              </span>{' '}
              <StateBadge state={state} />
            </button>
          </li>
        ))}
      </ol>
    </SummarySection>
  );
}

export function ArrayProgress({ job }: { job: Job }): ReactElement {
  const left = useTimeLeftOfTasks(job);
  return (
    <section className="summary-progress numeric" aria-label="Progress">
      <p>
        <b>
          {countTasks(job, isFinal).toLocaleString()} of {plural(countTasks(job), 'task')} ended
        </b>
        {left && <span className="muted">about {left} to go</span>}
      </p>
      <TaskBar job={job} />
      <p className="muted">{describeTasks(job)}</p>
    </section>
  );
}

export function ArraySummary({ job }: { job: Job }): ReactElement {
  return (
    <>
      {job.startedAt !== null && countTasks(job) <= MAX_TASKS_RANKED && <BestTasks job={job} />}
      {(job.cpuSeconds ?? job.peakMemoryMb) !== null && (
        <SummarySection title="Usage of its ended tasks">
          <dl className="figure-tiles">
            <UsageFigures job={job} />
          </dl>
        </SummarySection>
      )}
    </>
  );
}
