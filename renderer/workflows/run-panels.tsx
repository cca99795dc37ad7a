// What stands beside a run's graph: its summary, or one step.
import { Button, Group, NativeSelect } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { ArrowLeft, MousePointerClick, X } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { plural } from '../../shared/format/words.ts';
import {
  describeCounts,
  describeReasons,
  describeSkipped,
  type Run,
  type RunStep,
  TASK_STATES,
  type TaskState,
} from '../../shared/model/workflow.ts';
import { engineQuery, failureOf, keepPreviousOf, useRefetchOnChange } from '../engine/queries.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { Badge, LOOKS } from './task-looks.tsx';
import { TaskReport } from './task-report.tsx';

const PAGE = 100;

export function SummaryPanel({ run }: { run: Run }): ReactElement {
  const { failures, counts, steps, notices, folder } = run;
  const skipped = steps.filter((step) => step.counts.skipped > 0);
  return (
    <section className="card run-panel" aria-label="Summary">
      <header>
        <h2>{counts.failed > 0 ? `${plural(counts.failed, 'task')} failed` : 'Summary'}</h2>
      </header>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a scrolling region */}
      <div className="scrolls panel-body" tabIndex={0}>
        {skipped.length > 0 && (
          <ul>
            {skipped.map((step) => (
              <li key={step.name}>{describeSkipped(step)}.</li>
            ))}
          </ul>
        )}
        {failures.map((task) => (
          <TaskReport key={`${task.step} ${task.row}`} task={task} />
        ))}
        {counts.failed > failures.length && (
          <p className="muted">Choose a step to see all of its failures.</p>
        )}
        {failures.length + skipped.length === 0 && (
          <Placeholder
            Icon={MousePointerClick}
            title="Nothing has failed"
            text="Choose a step to see its tasks, jobs and logs."
          />
        )}
        <div className="muted panel-notes">
          {notices.map((notice) => (
            <p key={notice}>{notice}</p>
          ))}
          <p>
            Working folder: <code>{folder}</code>
          </p>
        </div>
      </div>
    </section>
  );
}

export function StepPanel({
  run,
  step,
  onClose,
}: {
  run: Run;
  step: RunStep;
  onClose: () => void;
}): ReactElement {
  const { name, counts, reused, isFanOut, tasks: size } = step;
  const [query, setQuery] = useState<{ state?: TaskState; offset: number }>({ offset: 0 });
  const [row, setRow] = useState<number | null>(null);
  const hasRows = isFanOut && size !== null;
  const range = row === null ? { ...query, limit: PAGE } : { offset: row - 1, limit: 1 };
  const listing = useQuery({
    ...engineQuery('listRunTasks', { id: run.id, step: name, ...range }),
    ...keepPreviousOf(`${run.id} ${name}`),
  });
  useRefetchOnChange(listing, run);
  const failure = failureOf(listing);
  const { tasks = [], total = 0 } = listing.data ?? {};
  const single = hasRows ? tasks.find((task) => task.row === row) : tasks[0];
  const states = TASK_STATES.filter((state) => counts[state] > 0 || state === query.state);
  return (
    <section className="card run-panel" aria-label={`Step ${name}`}>
      <header>
        <div className="step-title">
          {row !== null && <IconButton Icon={ArrowLeft} label="All rows" onClick={() => setRow(null)} />}
          <h2 className="clipped">{name}</h2>
          <IconButton Icon={X} label="Close step" onClick={onClose} />
        </div>
        {hasRows && <p className="numeric">{describeCounts(counts, reused)}</p>}
        <p className="muted">{`Why it ${step.cached ? 'is reused' : 'runs'}: ${describeReasons(step)}.`}</p>
      </header>
      {failure && <FailureNotice failure={failure} />}
      {!hasRows || row !== null ? (
        <div className="scrolls panel-body">{single && <TaskReport task={single} />}</div>
      ) : (
        <>
          <div className="scrolls">
            <table className="data-table" aria-label="Rows">
              <thead>
                <tr>
                  <th style={{ width: 64 }}>Row</th>
                  <th>Parameters</th>
                  <th style={{ width: 124 }}>State</th>
                </tr>
              </thead>
              <tbody>
                {tasks.map((task) => (
                  <tr key={task.row} onClick={() => setRow(task.row)}>
                    <td className="muted numeric">{task.row}</td>
                    <td title={task.label}>
                      <button type="button" className="plain-button">
                        {task.label}
                      </button>
                    </td>
                    <td>
                      <Badge state={task.state} isReused={task.cached} />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
          <Group className="panel-footer" gap={6} wrap="nowrap">
            <NativeSelect
              size="xs"
              mr="auto"
              aria-label="Show rows"
              data={[
                { value: '', label: 'All rows' },
                ...states.map((state) => ({ value: state, label: LOOKS[state].label })),
              ]}
              value={query.state ?? ''}
              onChange={({ target }) =>
                setQuery({ state: TASK_STATES.find((state) => state === target.value), offset: 0 })
              }
            />
            {(total > PAGE || query.offset > 0) && (
              <>
                <Button
                  size="compact-sm"
                  variant="default"
                  disabled={query.offset === 0}
                  onClick={() => setQuery({ ...query, offset: query.offset - PAGE })}
                >
                  Previous
                </Button>
                <Button
                  size="compact-sm"
                  variant="default"
                  disabled={query.offset + PAGE >= total}
                  onClick={() => setQuery({ ...query, offset: query.offset + PAGE })}
                >
                  Next
                </Button>
              </>
            )}
          </Group>
        </>
      )}
    </section>
  );
}
