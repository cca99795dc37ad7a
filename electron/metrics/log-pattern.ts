// The user's own patterns. They are no regular expressions, so that none can make a search take for ever.
import { type LogLine, NUMBER, numberIn, type Pair, withCounters } from './log-line.ts';

const PLACEHOLDER = /\{([^{}]+)\}/;
/** Never a part of one. */
const WHOLE_NUMBER = String.raw` ?(?<![\d.](?=[\d.]))(${NUMBER})(?!\.?\d)`;

/** What stands between two stars. */
interface Piece {
  search: RegExp;
  names: string[];
  skipsWord: boolean;
}

function pieceOf(text: string, at: number, all: string[]): Piece {
  const parts = text.trim().split(PLACEHOLDER);
  const source = parts.map((part, position) =>
    position % 2 === 1 ? WHOLE_NUMBER : part.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replace(/\s+/g, ' ?'),
  );
  return {
    search: new RegExp(source.join(''), 'i'),
    names: parts.filter((_, position) => position % 2 === 1),
    skipsWord: at > 0 && all[at - 1]!.endsWith(' ') && text.startsWith(' '),
  };
}

function pairsIn(line: string, pieces: Piece[]): Pair[] {
  const pairs: Pair[] = [];
  let rest = line;
  for (const { search, names, skipsWord } of pieces) {
    if (skipsWord) rest = rest.replace(/^ ?\S+/, '');
    const match = search.exec(rest);
    if (!match) return [];
    pairs.push(...names.map((name, at): Pair => [name.trim(), numberIn(match[at + 1]!)]));
    rest = rest.slice(match.index + match[0].length);
  }
  return pairs;
}

/** `patterns` has one on each line. */
export function patternReader(patterns: string): (line: string) => LogLine | null {
  const all = patterns.split('\n').map((pattern) => pattern.split('*').map(pieceOf));
  return (line) => {
    const text = line.replace(/\s+/g, ' ');
    const pairs = all.flatMap((pieces) => pairsIn(text, pieces));
    return pairs.length > 0 ? withCounters(pairs) : null;
  };
}
