// Reads HTCondor's submit description language.

export interface Statement {
  /** From 1. */
  line: number;
  /** As written, with the lines that continue it. */
  text: string;
  kind: 'setting' | 'queue' | 'control' | 'unknown';
  /** In lower case, as HTCondor ignores it; `+Name` is `my.name`. */
  key: string;
  value: string;
}

const SETTING = /^(\+?[A-Za-z_][\w.]*)\s*(@?=)\s*(.*)$/s;
const MAX_MACRO_DEPTH = 10;
const MAX_EXPANDED_LENGTH = 262_144;

function classify(joined: string): Pick<Statement, 'kind' | 'key' | 'value'> {
  const [, key, , value = ''] = SETTING.exec(joined) ?? [];
  if (key) return { kind: 'setting', key: key.toLowerCase().replace('+', 'my.'), value };
  if (/^queue(\s|$)/i.test(joined)) return { kind: 'queue', key: 'queue', value: joined.slice(5).trim() };
  const isControl = /^((if|elif)\s|(else|endif)$|(include|use|error|warning)\b[^=]*:)/i.test(joined);
  return { kind: isControl ? 'control' : 'unknown', key: '', value: joined };
}

/** What ends a value or a list of items that runs over several lines, if this line opens one. */
function closerOf(line: string): string | null {
  const [, , operator, tag] = SETTING.exec(line) ?? [];
  if (operator === '@=') return `@${tag}`;
  return !operator && /^queue\s/i.test(line) && line.lastIndexOf('(') > line.lastIndexOf(')') ? ')' : null;
}

export function statementsIn(text: string): Statement[] {
  const lines = text.split('\n').map((line) => line.trim());
  const statements: Statement[] = [];
  for (let at = 0; at < lines.length; at++) {
    const first = at;
    let joined = lines[at]!;
    if (joined === '' || joined.startsWith('#')) continue;
    const closer = closerOf(joined);
    if (closer) while (at + 1 < lines.length && !lines[at]!.startsWith(closer)) joined += `\n${lines[++at]}`;
    else {
      const parts = [joined];
      while (parts.at(-1)!.endsWith('\\') && at + 1 < lines.length)
        if (!lines[++at]!.startsWith('#')) parts.push(lines[at]!);
      joined = parts.map((part) => part.replace(/\\$/, '')).join('');
    }
    const written = closer ? joined : joined.trim();
    statements.push({ line: first + 1, text: written, ...classify(written) });
  }
  return statements;
}

/** Null for a script, also one that writes a description. One with a faulty line must still never be run as a script. */
export function descriptionIn(text: string): Statement[] | null {
  if (/^#!(?!.*(\bbash|condor_submit))/.test(text) || !/^\s*(executable|universe)\s*=/im.test(text))
    return null;
  const statements = statementsIn(text);
  const unknown = statements.filter(({ kind }) => kind === 'unknown');
  const isNoShell = statements.some(
    (statement) => statement.kind === 'queue' || /^(executable|universe)\s+=/i.test(statement.text),
  );
  const isMostlyRead =
    unknown.length <= statements.length / 3 && !statements.some((statement) => statement.text.includes('<<'));
  return isNoShell && isMostlyRead ? statements : null;
}

/** The last value of each key, with the macros that the description itself defines filled in. */
export function settingsOf(statements: Statement[]): Map<string, string> {
  const macro = /(?<!\$)\$\(([\w.]+)(?::([^()]*))?\)/g;
  const written = new Map<string, string>();
  // Macros can double each other, so past this much they are left as they are.
  let room = MAX_EXPANDED_LENGTH;
  const fill = (value: string, lookUp: (name: string, fallback?: string) => string | undefined): string =>
    value.replace(macro, (whole, name: string, fallback?: string) => {
      const filled = lookUp(name.toLowerCase(), fallback);
      return filled !== undefined && (room -= filled.length + 1) > 0 ? filled : whole;
    });
  for (const { key, value } of statements.filter(({ kind }) => kind === 'setting'))
    written.set(
      key,
      fill(value, (name, fallback = '') => (name === key ? (written.get(key) ?? fallback) : undefined)),
    );
  const expand = (value: string): string => {
    for (let depth = 0; depth < MAX_MACRO_DEPTH && room > 0 && value.includes('$('); depth++)
      value = fill(value, (name) => written.get(name));
    return value;
  };
  return new Map(
    [...written].filter(([, value]) => value !== '').map(([key, value]) => [key, expand(value)] as const),
  );
}

export function hasMacros(value: string): boolean {
  return /\$\w*\(/.test(value);
}

/** How many jobs a queue statement makes; null where that depends on files, or takes condor_submit to work out. */
export function jobsIn(queue: string, settings: Map<string, string>): number | null {
  const filled = queue.replace(
    /^\$\((\w+)\)/,
    (whole, name: string) => settings.get(name.toLowerCase()) ?? whole,
  );
  const [, times = '1', rest = ''] = /^(\d+\b)?\s*(.*)$/s.exec(filled) ?? [];
  if (rest === '') return Number(times);
  const [, how, list = ''] = /^(?:[A-Za-z_][\w\s,.]*?\s)?(in|from)\s*\((.*)\)$/is.exec(rest) ?? [];
  if (!how) return null;
  const lines = list.split('\n').filter((line) => !/^\s*(#|$)/.test(line));
  const items = how.toLowerCase() === 'in' ? (lines.join(' ').match(/[^\s,]+/g) ?? []) : lines;
  return Number(times) * items.length;
}

/** Makes any one line of text a value in which nothing is expanded. */
export function literal(text: string): string {
  // An undefined macro is empty, and keeps a last backslash from continuing the line.
  return text.replaceAll('$', '$(DOLLAR)').replace(/\\$/, '\\$(jobdeck_nothing)');
}
