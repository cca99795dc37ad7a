// The lines that differ between two versions of a file.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { formatBytes } from '../../shared/format/size.ts';
import type { FileDiff } from '../../shared/model/code.ts';
import { type Change, contentOf, modeOf } from './manifest.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_CHANGED_LINES = 5000;
const MAX_TOTAL_CHARACTERS = 8 * 1024 * 1024;

type Lines = Pick<FileDiff, 'hunks' | 'note'>;
type Side = Change['before'];

const withoutLines = (note: string): Lines => ({ hunks: '', note });

export function diffTexts(before: string, after: string): Lines {
  const patch = structuredPatch('', '', before, after, '', '', {
    context: 3,
    maxEditLength: MAX_CHANGED_LINES,
  });
  if (!patch) return withoutLines(`More than ${MAX_CHANGED_LINES.toLocaleString('en')} lines differ.`);
  return { hunks: patch.hunks.length > 0 ? formatPatch(patch, OMIT_HEADERS) : '', note: null };
}

const filesOf = ({ before, after }: Change): { object: string; bytes: number }[] =>
  [before, after].flatMap((side) => (side && 'object' in side ? side : []));
const isLarge = (change: Change): boolean => filesOf(change).some(({ bytes }) => bytes > MAX_FILE_BYTES);

/** Those whose content `diffFiles` reads. */
export function objectsToDiff(changes: Change[], side: 'before' | 'after'): string[] {
  return changes.flatMap((change) => {
    const entry = change[side];
    return entry && 'object' in entry && !isLarge(change) ? entry.object : [];
  });
}

function gitMode(side: Side): string | null {
  if (!side) return null;
  return 'object' in side ? (modeOf(side.object) & 0o100 ? '100755' : '100644') : '120000';
}

function diffFile(change: Change, objects: string): Lines {
  const [old, current] = filesOf(change).map(({ object }) => contentOf(object));
  if (old && old === current) return { hunks: '', note: null };
  if (isLarge(change)) return withoutLines(`It is larger than ${formatBytes(MAX_FILE_BYTES)}.`);
  const read = (side: Side): Buffer =>
    side && 'object' in side ? readFileSync(join(objects, side.object)) : Buffer.from(side?.target ?? '');
  const [before, after] = [read(change.before), read(change.after)];
  return [before, after].every((bytes) => isUtf8(bytes) && !bytes.includes(0))
    ? diffTexts(before.toString(), after.toString())
    : withoutLines('It is not UTF-8 text.');
}

/** `objects` is the folder of the store. */
export function diffFiles(changes: Change[], objects: string): FileDiff[] {
  let characters = 0;
  return changes.map((change) => {
    const lines =
      characters > MAX_TOTAL_CHARACTERS
        ? withoutLines('The diff is too long to show it.')
        : diffFile(change, objects);
    characters += lines.hunks.length;
    return {
      path: change.path,
      status: change.status,
      modes: [gitMode(change.before), gitMode(change.after)],
      ...lines,
    };
  });
}
