import { Button, Loader, TextInput } from '@mantine/core';
import { ChevronDown, ChevronUp, Search, X } from 'lucide-react';
import { type KeyboardEvent, type ReactElement, useEffect, useRef, useState } from 'react';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import type { LogSearch } from '../../shared/api/logs.ts';
import { plural } from '../../shared/format/words.ts';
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
  if (element?.parentElement!.contains(document.activeElement)) element.focus();
}

/** Where a search goes on. A finished one starts just far enough back to find a match that was half written. */
function resumeAt({ next, size, text }: Found): number {
  return next ?? Math.max(0, size - new TextEncoder().encode(text).length + 1);
}

interface SearchProps {
  search: (query: { text: string; offset: number }) => Promise<LogSearch>;
  what: 'log' | 'file';
  onSought: (text: string) => void;
  onChosen: (offset: number) => void;
  onClose: () => void;
}

export function LogSearchBar({ search, what, onSought, onChosen, onClose }: SearchProps): ReactElement {
  const [typed, setTyped] = useState('');
  const [found, setFound] = useState(NOTHING);
  const [current, setCurrent] = useState(0);
  /** Changing it ends the search under way. */
  const round = useRef(0);
  const endRound = (): number => ++round.current;
  useEffect(() => () => void endRound(), []);

  const show = ({ matches }: Found, position: number): void => {
    const wrapped = (position + matches.length) % matches.length;
    if (!matches[wrapped]) return;
    setCurrent(wrapped);
    onChosen(matches[wrapped].offset);
  };
  /** With `isStep`, it goes to the first new match, or else round to the very first. */
  const searchOn = async (from: Found, isStep: boolean): Promise<void> => {
    const mine = endRound();
    const known = from.matches.length;
    let now: Found = { ...from, isSearching: true, failure: null };
    setFound(now);
    while (now.isSearching) {
      const { text, matches, size } = now;
      const answer = await search({ text, offset: resumeAt(now) }).catch(toFailure);
      if (mine !== round.current) return;
      if ('matches' in answer) {
        // The file was cut short, so what was found is no longer there.
        if (answer.size < size) return searchOn({ ...NOTHING, text, next: 0 }, true);
        const last = matches.at(-1)?.offset ?? -1;
        const all = [...matches, ...answer.matches.filter(({ offset }) => offset > last)];
        const isSearching = answer.next !== null && all.length < known + PAGE_MATCHES;
        now = { ...now, ...answer, matches: all, isSearching };
        if (isStep && matches.length === known && (all.length > known || !isSearching)) show(now, known);
      } else now = { ...now, isSearching: false, failure: answer };
      setFound(now);
    }
  };
  const stop = (): void => {
    endRound();
    setFound({ ...found, isSearching: false });
  };
  const { matches, text, next, isSearching, failure } = found;
  const step = (by: number): void => {
    if (!typed) return;
    if (typed !== text || matches.length === 0) {
      setCurrent(0);
      onSought(typed);
      void searchOn({ ...NOTHING, text: typed, next: 0 }, true);
    }
    // More may lie further on, or have been written since.
    else if (current + by === matches.length && !isSearching) void searchOn(found, true);
    else show(found, current + by);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') {
      // Or the job's details would close too.
      event.stopPropagation();
      return onClose();
    }
    const enter = event.target instanceof HTMLInputElement && (event.shiftKey ? -1 : 1);
    const by = { Enter: enter, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    step(by);
  };

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions, jsx-a11y/no-static-element-interactions -- the keys arrive from its controls
    <search className="log-search" aria-label={what === 'log' ? 'Log' : 'File'} onKeyDown={onKeyDown}>
      <div className="log-search-bar">
        <TextInput
          size="xs"
          aria-label={`Search the whole ${what}`}
          placeholder={`Search the whole ${what}, with Enter`}
          // Escape ends the search, and not a dialog around it.
          data-mantine-stop-propagation
          maxLength={200}
          spellCheck={false}
          ref={takeFocus}
          leftSection={isSearching ? <Loader size={12} /> : <Search size={13} aria-hidden />}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
        />
        <output className="muted numeric">{text && describeSearch(found)}</output>
        {next !== null && (
          <Button
            size="compact-xs"
            variant="default"
            onClick={isSearching ? stop : () => void searchOn(found, matches.length === 0)}
          >
            {isSearching ? 'Stop' : 'Go on'}
          </Button>
        )}
        <IconButton Icon={ChevronUp} label="Previous match" onClick={() => step(-1)} />
        <IconButton Icon={ChevronDown} label="Next match" onClick={() => step(1)} />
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
              onClick={() => show(found, position)}
            >
              <Marked text={plainText(excerpt)} sought={text} />
            </button>
          ))}
        </div>
      )}
    </search>
  );
}
