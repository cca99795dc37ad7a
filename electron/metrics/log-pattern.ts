// The user's own pattern. It is no regular expression, so that none can make a search take for ever.
import { type LogLine, NUMBER, numberIn, type Pair, withCounters } from './log-line.ts';

const PLACEHOLDER = /\{([^{}]+)\}/;

function pieceOf(text: string): { search: RegExp; names: string[] } {
  const parts = text.split(PLACEHOLDER);
  const source = parts.map((part, at) =>
    at % 2 === 1 ? ` ?(${NUMBER})` : part.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replace(/\s+/g, ' ?'),
  );
  return { search: new RegExp(source.join(''), 'i'), names: parts.filter((_, at) => at % 2 === 1) };
}

export function patternReader(pattern: string): (line: string) => LogLine | null {
  const pieces = pattern.split('*').map((text) => pieceOf(text.trim()));
  return (line) => {
    const pairs: Pair[] = [];
    let rest = line.replace(/\s+/g, ' ');
    for (const { search, names } of pieces) {
      const match = search.exec(rest);
      if (!match) return null;
      pairs.push(...names.map((name, at): Pair => [name.trim(), numberIn(match[at + 1]!)]));
      rest = rest.slice(match.index + match[0].length);
    }
    return withCounters(pairs);
  };
}
