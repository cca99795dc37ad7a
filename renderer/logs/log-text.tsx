import { Button } from '@mantine/core';
import { ArrowDown } from 'lucide-react';
import { type MouseEvent, type ReactElement, useLayoutEffect, useRef, useState } from 'react';
import { formatBytes } from '../../shared/format/size.ts';
import { LogLines } from './log-lines.tsx';
import type { LogState, LogWindow } from './log-window.ts';

const NEAR_END_PIXELS = 24;

function Step({ label, onClick }: { label: string; onClick: () => Promise<void> }): ReactElement {
  const step = ({ currentTarget }: MouseEvent): void => {
    // The button moves out of sight or goes, and the keys should scroll the text.
    currentTarget.closest<HTMLElement>('.log-scroller')!.focus();
    void onClick();
  };
  return (
    <Button size="compact-xs" variant="default" onClick={step}>
      {label}
    </Button>
  );
}

/** Sticks to the end until the user scrolls away from it. */
export function LogText({
  state,
  log,
  sought,
  label = 'Job log',
}: {
  state: LogState;
  log: LogWindow;
  sought: string;
  label?: string;
}): ReactElement {
  const { lines, start, end, follows, spot, part } = state;
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [isScrolledUp, setScrolledUp] = useState(false);

  const noteScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement, isMeant: boolean): void => {
    const isAway = scrollHeight - scrollTop - clientHeight > NEAR_END_PIXELS;
    // Text that arrives before its scroll is reported also leaves the end, and the user has not moved.
    if (isMeant || !isAway || scrollTop < lastTop.current) setScrolledUp(log.noteScroll(isAway));
    lastTop.current = scrollTop;
  };
  useLayoutEffect(() => {
    const element = scroller.current!;
    if (spot) element.querySelector('[data-spot]')?.scrollIntoView({ block: spot.place });
    else element.scrollTop = element.scrollHeight;
    noteScroll(element, true);
    // oxlint-disable-next-line react/exhaustive-deps -- only a new spot moves the text
  }, [spot]);
  useLayoutEffect(() => {
    const element = scroller.current!;
    if (follows && !log.isScrolledUp && lines.length > 0) element.scrollTop = element.scrollHeight;
    lastTop.current = element.scrollTop;
  }, [lines, follows, log]);

  const jumpToEnd = async (): Promise<void> => {
    setScrolledUp(log.noteScroll(false));
    await log.showEnd();
    scroller.current?.focus();
  };
  const later = (part?.size ?? 0) - end;
  return (
    <div className="log-frame">
      <div
        ref={scroller}
        className="scrolls log-scroller"
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={({ currentTarget }) => noteScroll(currentTarget, false)}
      >
        {start > 0 && (
          <div className="log-steps muted">
            {formatBytes(start)} before this
            <Step label="Show earlier" onClick={() => log.showEarlier()} />
            <Step label="Go to start" onClick={() => log.showAround(0, 'start')} />
          </div>
        )}
        <div className="log-text" role="log" aria-label={label} aria-live="off" data-place={spot?.place}>
          <LogLines lines={lines} sought={sought} spot={spot?.offset} />
        </div>
        {!follows && later > 0 && (
          <div className="log-steps muted">
            {formatBytes(later)} after this
            <Step label="Show later" onClick={() => log.showLater()} />
          </div>
        )}
      </div>
      {(isScrolledUp || !follows) && (
        <Button
          className="log-jump"
          size="compact-sm"
          leftSection={<ArrowDown size={13} aria-hidden />}
          onClick={() => void jumpToEnd()}
        >
          Jump to end
        </Button>
      )}
    </div>
  );
}
