import { type ReactElement, useMemo, useState } from 'react';
import type { FileChange, FileDiff } from '../../shared/model/code.ts';

const MAX_OPEN_LINES = 400;

export const CHANGE_LABELS: Record<FileChange['status'], string> = {
  added: 'Added',
  changed: 'Changed',
  removed: 'Removed',
};

interface Line {
  sign: string;
  text: string;
  before?: number;
  after?: number;
}

function linesIn(hunks: string): Line[] {
  let [before, after] = [0, 0];
  return hunks
    .split('\n')
    .slice(0, -1)
    .map((line) => {
      const [sign, text] = [line.charAt(0), line.slice(1)];
      if (sign === '@')
        [before = 0, after = 0] = Array.from(line.matchAll(/[-+](\d+)/g), ([, number]) => Number(number));
      if (sign === '@' || sign === '\\') return { sign: '', text: line };
      return {
        sign,
        text,
        before: sign === '+' ? undefined : before++,
        after: sign === '-' ? undefined : after++,
      };
    });
}

const KINDS: Record<string, string> = {
  '100644': 'a plain file',
  '100755': 'an executable file',
  '120000': 'a symbolic link',
};

function describeModes({ modes: [before, after], hunks, note }: FileDiff): string | null {
  if (before && after && before !== after) return `It was ${KINDS[before]}, and is ${KINDS[after]}.`;
  if ((before ?? after) === '120000') return 'It is a symbolic link, shown by where it leads.';
  return hunks || note ? null : before && after ? 'Only its permissions differ.' : 'It is empty.';
}

/** One file of a diff. */
export function FileLines({ file, startsOpen }: { file: FileDiff; startsOpen: boolean }): ReactElement {
  const lines = useMemo(() => linesIn(file.hunks), [file]);
  const [isOpen, setOpen] = useState(startsOpen && lines.length <= MAX_OPEN_LINES);
  const remark = [describeModes(file), file.note].filter(Boolean).join(' ');
  const count = (wanted: string): string =>
    lines.filter(({ sign }) => sign === wanted).length.toLocaleString('en');
  return (
    <details
      className="diff-file"
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <code>{file.path}</code>
        <span className="muted numeric">
          {CHANGE_LABELS[file.status]}
          {lines.length > 0 && `, +${count('+')} −${count('-')}`}
        </span>
      </summary>
      {remark && <p className="muted">{remark}</p>}
      {isOpen &&
        lines.map(({ sign, text, before, after }, at) => (
          <div key={at} className="diff-line" data-sign={sign}>
            <span>{before}</span>
            <span>{after}</span>
            <span>{sign}</span>
            <code>{text}</code>
          </div>
        ))}
    </details>
  );
}
