// Where a file waits until it has been verified.
import { hash } from 'node:crypto';
import { posix } from 'node:path';

const HIDDEN = /(^|\/)\.jobdeck-[\da-f]{16}\.part(\/|$)/;

const hiddenName = (words: string): string => `.jobdeck-${hash('sha256', words).slice(0, 16)}.part`;
const looksHidden = (path: string): boolean => posix.basename(path).startsWith('.jobdeck-');

/** Beside the file, and the same for each try with this key. Gathered files share a hidden folder. */
export function partialName(key: string, name: string, isGathered: boolean): string {
  const { dir, base } = posix.parse(name);
  return isGathered && !looksHidden(name)
    ? posix.join(dir, hiddenName(key), base)
    : posix.join(dir, hiddenName(`${key}/${name}`));
}

export const isPartial = (name: string): boolean => HIDDEN.test(name);

/** The partial file itself, or the hidden folder in which it waits. */
export function hiddenPart(partial: string): string {
  const folder = posix.dirname(partial);
  return isPartial(posix.basename(folder)) && !looksHidden(partial) ? folder : partial;
}
