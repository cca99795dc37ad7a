import './log-colours.css';
import { memo, type ReactElement, type ReactNode } from 'react';
import type { Line, Span } from './log-screen.ts';

/** Lines are drawn in blocks of about this much of the file, so that new text redraws only the last. */
const BLOCK_BYTES = 8 * 1024;
const MAX_MARKS = 500;

/** Folds as the search does, and keeps every position. */
const folded = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

export function Marked({ text, sought }: { text: string; sought: string }): ReactNode {
  if (!sought) return text;
  const gaps = folded(text).split(folded(sought), MAX_MARKS);
  let at = 0;
  return gaps.flatMap((gap, position) => {
    if (position === gaps.length - 1) return [text.slice(at)];
    const [from, start] = [at, at + gap.length];
    at = start + sought.length;
    return [text.slice(from, start), <mark key={start}>{text.slice(start, at)}</mark>];
  });
}

function joinedSpans(lines: Line[]): Span[] {
  const joined: Span[] = [];
  for (const span of lines.flatMap(({ spans }) => [...spans, { text: '\n', className: '' }])) {
    const last = joined.at(-1);
    if (last?.className === span.className) last.text += span.text;
    else joined.push({ ...span });
  }
  return joined;
}

interface BlockProps {
  lines: Line[];
  sought: string;
  isSpot: boolean;
}

const Block = memo(
  ({ lines, sought, isSpot }: BlockProps): ReactElement => (
    <div data-spot={isSpot || undefined}>
      {joinedSpans(lines).map(({ text, className }, position) => (
        <span key={position} className={className || undefined}>
          <Marked text={text} sought={sought} />
        </span>
      ))}
    </div>
  ),
  (a, b) =>
    a.sought === b.sought &&
    a.isSpot === b.isSpot &&
    a.lines.length === b.lines.length &&
    a.lines.every((line, at) => line === b.lines[at]),
);

/** The line that holds the byte `spot` is an element of its own. */
export function LogLines({
  lines,
  sought,
  spot,
}: {
  lines: Line[];
  sought: string;
  spot?: number;
}): ReactNode {
  const written = lines.at(-1)?.spans.length === 0 ? lines.slice(0, -1) : lines;
  const spotLine = spot === undefined ? undefined : written.findLast(({ offset }) => offset <= spot);
  const blocks = Map.groupBy(written, (line) =>
    line === spotLine
      ? 'spot'
      : `${Math.floor(line.offset / BLOCK_BYTES)} ${line.offset > (spotLine?.offset ?? Infinity)}`,
  );
  return [...blocks].map(([key, block]) => (
    <Block key={key} lines={block} sought={sought} isSpot={key === 'spot'} />
  ));
}
