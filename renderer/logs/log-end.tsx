import './log-view.css';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, useMemo } from 'react';
import { WRITTEN_LATER } from '../../shared/api/logs.ts';
import { fromBase64 } from '../../shared/format/base64.ts';
import { engineQuery, failureOf, useRefetchOnChange } from '../engine/queries.ts';
import { LogLines } from './log-lines.tsx';
import { LogScreen } from './log-screen.ts';

const LINES = 6;
const END_BYTES = 4096;
const FOLLOW_MS = 2000;
/** For a log that only the scheduler can read, until the job ends. */
const PEEK_MS = 20_000;

interface LogEndProps {
  id: string;
  task: number | undefined;
  state: string;
  stream: 'stdout' | 'stderr';
}

/** The last lines of a log, followed while its job runs. */
export function LogEnd({ id, task, state, stream }: LogEndProps): ReactElement {
  const query = useQuery({
    ...engineQuery('readLog', { id, task, stream, offset: -END_BYTES }),
    refetchInterval: ({ state: { data } }) =>
      data?.ended ? false : data?.origin === 'scheduler' ? PEEK_MS : FOLLOW_MS,
  });
  useRefetchOnChange(query, state);
  const { data: part } = query;
  const lines = useMemo(() => {
    const screen = new LogScreen(part?.start ?? 0);
    if (part) screen.feed(fromBase64(part.base64));
    return screen.lines.filter(({ spans }) => spans.length > 0).slice(-LINES);
  }, [part]);
  const absence =
    failureOf(query)?.message ?? part?.notice ?? (part?.origin === 'later' ? WRITTEN_LATER : null);
  if (absence ?? lines.length === 0)
    return (
      <p className="muted">
        {absence ?? (part ? `It ${part.ended ? 'printed nothing' : 'has printed nothing yet'}.` : 'Reading…')}
      </p>
    );
  return (
    <div
      className="log-text log-end"
      role="log"
      aria-label={stream === 'stdout' ? 'End of the log' : 'End of the error log'}
      aria-live="off"
    >
      <LogLines lines={lines} sought="" />
    </div>
  );
}
