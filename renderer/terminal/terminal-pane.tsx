import { Button, useComputedColorScheme } from '@mantine/core';
import type { Terminal } from '@xterm/xterm';
import { type ReactElement, use, useEffect, useRef, useState } from 'react';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { createTerminal, loadFont, setColors } from './create-terminal.ts';
import { runShell } from './run-shell.ts';
import { closeTerminal, type TerminalTab, useTerminals } from './terminals-store.ts';

type Progress =
  | { state: 'opening' }
  | { state: 'open'; note: string | null }
  | { state: 'ended'; status: number | null }
  | { state: 'failed'; failure: Failure };

const font = loadFont().catch(() => {});

export function TerminalPane({ tab, isInView }: { tab: TerminalTab; isInView: boolean }): ReactElement {
  use(font);
  const box = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<{ terminal: Terminal; closed: AbortSignal } | null>(null);
  const [progress, setProgress] = useState<Progress>({ state: 'opening' });
  const isFull = useTerminals((state) => state.isFull);
  const scheme = useComputedColorScheme();

  useEffect(() => {
    const closing = new AbortController();
    setScreen({ terminal: createTerminal(box.current!, closing.signal), closed: closing.signal });
    return () => closing.abort();
  }, []);
  useEffect(() => {
    if (!screen) return;
    runShell(screen.terminal, tab.place, screen.closed, (note) => setProgress({ state: 'open', note })).then(
      (status) => (status === 0 ? closeTerminal(tab.key) : setProgress({ state: 'ended', status })),
      (error: unknown) => setProgress({ state: 'failed', failure: toFailure(error) }),
    );
  }, [screen, tab]);
  useEffect(() => {
    if (screen) setColors(screen.terminal, scheme);
  }, [screen, scheme]);
  useEffect(() => {
    if (isInView) screen?.terminal.focus();
  }, [screen, isInView, isFull]);

  const reopen = (): void => {
    // A program that was cut off may have left its modes on.
    screen!.terminal.reset();
    setProgress({ state: 'opening' });
    setScreen({ ...screen! });
  };
  const again = (
    <Button size="xs" variant="default" onClick={reopen}>
      Open again
    </Button>
  );
  return (
    <div className="terminal-pane" hidden={!isInView}>
      {progress.state === 'opening' && <output className="muted terminal-opening">Opening…</output>}
      {progress.state === 'open' && progress.note && <p className="muted">{progress.note}</p>}
      {progress.state === 'failed' && <FailureNotice failure={progress.failure} action={again} />}
      {progress.state === 'ended' && (
        <Notice tone="warn" action={again} isCompact>
          {progress.status === null
            ? 'The connection was lost, or the job has ended.'
            : `The shell ended with status ${progress.status}.`}
        </Notice>
      )}
      <div ref={box} className="terminal-screen" />
    </div>
  );
}
