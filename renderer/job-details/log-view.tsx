import { Button, SegmentedControl } from '@mantine/core';
import { ArrowDown, FileText } from 'lucide-react';
import { type ReactElement, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { Job } from '../../shared/job.ts';
import { formatBytes } from '../../shared/size.ts';
import { CopyIconButton } from '../ui/icon-button.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { displayable } from './log-text.ts';
import { type LogSource, useLog } from './use-log.ts';

const STREAMS: { value: LogSource['stream']; label: string }[] = [
  { value: 'stdout', label: 'Output' },
  { value: 'stderr', label: 'Errors' },
];

/** Sticks to the end until the user scrolls away from it. */
function LogText({ text, preamble }: { text: string; preamble: string | null }): ReactElement {
  const scroller = useRef<HTMLPreElement>(null);
  const [isAtEnd, setAtEnd] = useState(true);
  const shown = useMemo(() => displayable(text), [text]);
  useLayoutEffect(() => {
    if (isAtEnd && shown) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [shown, isAtEnd]);
  return (
    <>
      <pre
        ref={scroller}
        className="scrolls log-text"
        role="log"
        aria-label="Job log"
        aria-live="off"
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) =>
          setAtEnd(scrollHeight - scrollTop - clientHeight < 24)
        }
      >
        {preamble && <span className="muted">{preamble}</span>}
        {shown}
      </pre>
      {!isAtEnd && (
        <Button
          className="log-jump"
          size="compact-sm"
          leftSection={<ArrowDown size={13} aria-hidden />}
          onClick={() => setAtEnd(true)}
        >
          Jump to end
        </Button>
      )}
    </>
  );
}

export function LogView({
  job,
  task,
  hasSeparateStderr,
}: {
  job: Job;
  task: number | undefined;
  hasSeparateStderr: boolean;
}): ReactElement {
  const [stream, setStream] = useState<LogSource['stream']>('stdout');
  const { chunk, text, isPartial, failure } = useLog({ id: job.id, task, stream }, job.startedAt);
  const hasFile = chunk !== null && chunk.notice === null;
  return (
    <div className="log-view">
      {failure && <FailureNotice failure={failure} />}
      {text !== '' ? (
        <LogText
          text={text}
          preamble={
            isPartial
              ? `Only the end is shown. For all of it: jobdeck logs ${job.id}${task === undefined ? '' : ` --task ${task}`}\n\n`
              : null
          }
        />
      ) : (
        <Placeholder
          Icon={chunk || failure ? FileText : undefined}
          text={
            chunk?.notice ??
            (hasFile ? (chunk.ended ? 'It printed nothing.' : 'It has printed nothing yet.') : undefined)
          }
        />
      )}
      {(hasFile || hasSeparateStderr) && (
        <footer>
          {hasSeparateStderr && (
            <SegmentedControl
              size="xs"
              aria-label="Stream"
              data={STREAMS}
              value={stream}
              onChange={setStream}
            />
          )}
          {hasFile && (
            <>
              {!chunk.ended && !failure && <span className="log-live">Live</span>}
              <span className="log-path clipped muted" title={chunk.path ?? undefined}>
                <bdi>{chunk.path}</bdi>
              </span>
              <span className="muted numeric">{formatBytes(chunk.size)}</span>
              <CopyIconButton text={chunk.path ?? ''} what="path" />
            </>
          )}
        </footer>
      )}
    </div>
  );
}
