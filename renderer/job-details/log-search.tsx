import { Button, Loader, TextInput } from '@mantine/core';
import { ChevronDown, ChevronUp, Search, X } from 'lucide-react';
import { type KeyboardEvent, type ReactElement, useEffect, useRef, useState } from 'react';
import { type Failure, toFailure } from '../../shared/failure.ts';
import type { LogSearch, LogSource } from '../../shared/logs.ts';
import { plural } from '../../shared/words.ts';
import { api } from '../engine/engine-store.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { Marked } from './log-lines.tsx';
import { plainText } from './log-screen.ts';

/** A search pauses once it has found this many more. */
const PAGE_MATCHES = 300;

interface Found extends LogSearch {
  text: string;
  isSearching: boolean;
  failure: Failure | null;
}

const NOTHING: Found = { text: '', matches: [], next: null, size: 0, isSearching: false, failure: null };

function describeSearch({ matches, next, size }: Found): string {
  const lines = matches.length === 0 ? 'No line' : plural(matches.length, 'line');
  return next === null ? lines : `${lines} in the first ${size && Math.floor((100 * next) / size)}%`;
}

function takeFocus(input: HTMLInputElement | null): void {
  input?.focus();
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

interface SearchProps {
  source: LogSource;
  onSought: (text: string) => void;
  onChosen: (offset: number) => void;
  onClose: () => void;
}

export function LogSearchBar({ source, onSought, onChosen, onClose }: SearchProps): ReactElement {
  const [typed, setTyped] = useState('');
  const [found, setFound] = useState(NOTHING);
  const [current, setCurrent] = useState(0);
  /** Changing it ends the search under way. */
  const round = useRef(0);
  const endRound = (): number => ++round.current;
  useEffect(() => () => void endRound(), []);

  const searchOn = async (from: Found): Promise<void> => {
    const mine = endRound();
    let now: Found = { ...from, isSearching: true, failure: null };
    setFound(now);
    while (now.isSearching) {
      const { text, next, matches } = now;
      const answer = await api.searchLog({ ...source, text, offset: next! }).catch(toFailure);
      if (mine !== round.current) return;
      if ('matches' in answer) {
        const all = [...matches, ...answer.matches];
        const isSearching = answer.next !== null && all.length < from.matches.length + PAGE_MATCHES;
        now = { ...now, ...answer, matches: all, isSearching };
        if (matches.length === 0 && all[0]) onChosen(all[0].offset);
      } else now = { ...now, isSearching: false, failure: answer };
      setFound(now);
    }
  };
  const stop = (): void => {
    endRound();
    setFound({ ...found, isSearching: false });
  };
  const { matches, text, next, isSearching, failure } = found;
  const choose = (position: number): void => {
    const wrapped = (position + matches.length) % matches.length;
    if (!matches[wrapped]) return;
    setCurrent(wrapped);
    onChosen(matches[wrapped].offset);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') return onClose();
    const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !typed) return;
    event.preventDefault();
    if (typed === text && matches.length > 0) return choose(current + step);
    setCurrent(0);
    onSought(typed);
    void searchOn({ ...NOTHING, text: typed, next: 0 });
  };

  return (
    <search className="log-search" aria-label="Log">
      <div className="log-search-bar">
        <TextInput
          size="xs"
          aria-label="Search the whole log"
          placeholder="Search the whole log, with Enter"
          maxLength={200}
          spellCheck={false}
          ref={takeFocus}
          leftSection={isSearching ? <Loader size={12} /> : <Search size={13} aria-hidden />}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <output className="muted numeric">{text && describeSearch(found)}</output>
        {next !== null && (
          <Button
            size="compact-xs"
            variant="default"
            onClick={isSearching ? stop : () => void searchOn(found)}
          >
            {isSearching ? 'Stop' : 'Go on'}
          </Button>
        )}
        <IconButton Icon={ChevronUp} label="Previous match" onClick={() => choose(current - 1)} />
        <IconButton Icon={ChevronDown} label="Next match" onClick={() => choose(current + 1)} />
        <IconButton Icon={X} label="Close search" onClick={onClose} />
      </div>
      {failure && <FailureNotice failure={failure} />}
      {matches.length > 0 && (
        <div className="scrolls log-matches">
          {matches.map(({ offset, excerpt }, position) => (
            <button
              key={offset}
              type="button"
              className="plain-button clipped"
              aria-current={position === current}
              tabIndex={position === current ? 0 : -1}
              ref={position === current ? reveal : undefined}
              onClick={() => choose(position)}
            >
              <Marked text={plainText(excerpt)} sought={text} />
            </button>
          ))}
        </div>
      )}
    </search>
  );
}
