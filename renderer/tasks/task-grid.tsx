import { type KeyboardEvent, type ReactElement, useState } from 'react';
import type { SweepTask } from '../../shared/api/tasks.ts';
import { STATE_LOOKS } from '../ui/states.ts';
import type { TaskListProps } from './task-table.tsx';

function describe({ index, state, cells, reason }: SweepTask, columns: string[]): string {
  const parameters = columns.map((name, column) => `${name}=${cells[column]}`).join(' ');
  return [`Task ${index}`, STATE_LOOKS[state].label, parameters, reason].filter(Boolean).join(' · ');
}

/** The grid is one stop for the Tab key; arrows move within it. */
function moveFocus(event: KeyboardEvent<HTMLButtonElement>, position: number): void {
  const grid = event.currentTarget.parentElement!;
  const perRow = getComputedStyle(grid).gridTemplateColumns.split(' ').length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -perRow, ArrowDown: perRow }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  grid.querySelectorAll('button')[position + step]?.focus();
}

export function TaskGrid({ columns, tasks, showLog }: TaskListProps): ReactElement {
  const [pointed, point] = useState<number | null>(null);
  const current = tasks.find(({ index }) => index === pointed);
  return (
    <>
      <div className="scrolls">
        <fieldset className="task-grid" aria-label="Tasks">
          {tasks.map((task, position) => {
            const { tone, Icon } = STATE_LOOKS[task.state];
            return (
              <button
                key={task.index}
                type="button"
                className="plain-button"
                data-tone={tone}
                aria-label={describe(task, columns)}
                tabIndex={task === (current ?? tasks[0]) ? 0 : -1}
                onFocus={() => point(task.index)}
                onPointerEnter={() => point(task.index)}
                onKeyDown={(event) => moveFocus(event, position)}
                onClick={() => showLog(task.index)}
              >
                <Icon size={13} strokeWidth={2.6} aria-hidden />
              </button>
            );
          })}
        </fieldset>
      </div>
      <p className="task-caption clipped numeric" aria-hidden>
        {current ? describe(current, columns) : 'Point at a task to see it; click for its log.'}
      </p>
    </>
  );
}
