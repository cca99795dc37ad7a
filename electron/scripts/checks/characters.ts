// What editors and web pages have done to a script that cannot be undone without asking.
import type { Problem, Severity } from '../../../shared/model/script-check.ts';
import {
  codePoint,
  CURLY_QUOTE,
  ODD_DASH,
  ODD_SPACE,
  OPTION_DASHES,
  straightQuote,
  STRAY_INVISIBLE,
} from '../lookalikes.ts';
import { replaceInCode, type ScriptLine } from '../shell-lines.ts';
import { DIRECTIVE_LIKE } from '../normalise.ts';

interface Rule {
  pattern: RegExp;
  severity: Severity;
  describe: (found: string) => string;
  plain?: (found: string) => string;
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', nbsp: ' ', apos: "'" };

const CURLY_QUOTES: Rule = {
  // An apostrophe within a word does no harm.
  pattern: new RegExp(`(?!(?<=\\p{L})\\u2019\\p{L})${CURLY_QUOTE}`, 'gu'),
  severity: 'error',
  describe: (found) =>
    `The curly quote ${found} does not quote anything. Use ${straightQuote(found)} instead.`,
  plain: straightQuote,
};

const dashMessage = (found: string): string =>
  `${found} is a typographic dash, so this is not read as an option. Type - or -- instead.`;

const IN_DIRECTIVES: Rule[] = [
  { pattern: OPTION_DASHES, severity: 'error', describe: dashMessage },
  {
    pattern: new RegExp(`(?<=\\d)${ODD_DASH}(?=\\d)`, 'g'),
    severity: 'error',
    describe: (found) => `${found} is a typographic dash. Type - instead.`,
    plain: () => '-',
  },
  CURLY_QUOTES,
];

const IN_CODE: Rule[] = [
  {
    // oxlint-disable-next-line no-control-regex
    pattern: /\x1B\[[\d;]*m/g,
    severity: 'error',
    describe: () => 'The line holds a terminal’s colour codes, which the shell would take for a command.',
    plain: () => '',
  },
  CURLY_QUOTES,
  {
    pattern: new RegExp(`${OPTION_DASHES.source}[\\w-]+`, 'g'),
    severity: 'error',
    describe: (found) => dashMessage(found.replace(/\w.*/, '')),
    // Both -np and --name are common, so the length of the word is only a guess.
    plain: (found) => found.replace(/^\W+/, (dashes) => (dashes.length > 1 || found.length > 4 ? '--' : '-')),
  },
  {
    pattern: new RegExp(ODD_SPACE, 'g'),
    severity: 'error',
    describe: (found) =>
      `A non-breaking or wide space (${codePoint(found)}) joins two words into one. Type a plain space.`,
    plain: () => ' ',
  },
  {
    pattern: /[\uFF01-\uFF5E]/g,
    severity: 'warning',
    describe: (found) => `The shell does not read the full-width ${found} as ${found.normalize('NFKC')}.`,
    plain: (found) => found.normalize('NFKC'),
  },
  {
    pattern: /[\r\u0085\u2028\u2029]/g,
    severity: 'error',
    describe: (found) => `The shell does not end a line at ${codePoint(found)}. Use a plain line break.`,
    plain: () => '\n',
  },
  {
    pattern: /\\\s+$/g,
    severity: 'error',
    describe: () => 'There is a space after the \\, so the command does not continue on the next line.',
    plain: () => '\\',
  },
  {
    pattern: /&(amp|lt|gt|quot|nbsp|apos);/g,
    severity: 'error',
    describe: (found) => `${found} is how a web page spells “${ENTITIES[found.slice(1, -1)]}”.`,
    plain: (found) => ENTITIES[found.slice(1, -1)]!,
  },
  {
    pattern: /^\$ (?=\S)/g,
    severity: 'error',
    describe: () => 'The line starts with a copied prompt, $.',
    plain: () => '',
  },
  {
    pattern: /^```\w*\s*$/g,
    severity: 'error',
    describe: () => 'This line is a Markdown fence, copied along with the script.',
    plain: () => '',
  },
];

/** These are slips inside quotes too. */
const ANYWHERE: Rule[] = [
  {
    pattern: STRAY_INVISIBLE,
    severity: 'warning',
    describe: (found) => `The text holds an invisible character (${codePoint(found)}).`,
    plain: () => '',
  },
  {
    pattern: /\uFFFD/g,
    severity: 'warning',
    describe: () => 'A character was lost (\uFFFD) when the file was saved in another encoding.',
  },
  {
    pattern: /(?<=^|[\s="'])[A-Z]:\\{1,2}[A-Za-z][\w .-]*\\/g,
    severity: 'warning',
    describe: (found) => `${found}… is a Windows path, which a cluster does not have.`,
  },
];

function findings(rules: Rule[], line: ScriptLine): Problem[] {
  return rules.flatMap(({ pattern, severity, describe, plain }) => {
    const [match] = line.code.matchAll(pattern);
    if (!match) return [];
    const fix = plain && replaceInCode(line, pattern, plain);
    return { line: line.number, severity, message: describe(match[0]), topic: 'text', ...(plain && { fix }) };
  });
}

function interpreterProblems({ number, text }: ScriptLine, isFirst: boolean): Problem[] {
  const found = (severity: Severity, message: string, fix?: string): Problem[] => [
    { line: number, severity, message, topic: 'text', ...(fix && { fix }) },
  ];
  const [, mark, path] = /^\s*(# +!|!#|!|#|#! *)(\/?(?:usr\/)?bin\/(?:env )?\w+)\s*$/.exec(text) ?? [];
  if (!mark || !path) return [];
  const fix = `#!/${path.replace(/^\//, '')}`;
  if (!mark.startsWith('#!'))
    return isFirst
      ? found(mark.startsWith('!') ? 'error' : 'warning', `This is not a #! line. Write ${fix}.`, fix)
      : [];
  if (!isFirst) return found('warning', 'A #! line counts only as the first line.');
  return path.startsWith('/')
    ? []
    : found('error', `The interpreter’s path lacks its first /. Write ${fix}.`, fix);
}

export function characterProblems(lines: ScriptLine[]): Problem[] {
  const first = lines.find(({ text }) => text.trim() !== '');
  return lines.flatMap((line) => {
    const { text, isComment } = line;
    const interpreter = isComment || line === first ? interpreterProblems(line, line === first) : [];
    if (!isComment)
      return [...interpreter, ...findings(IN_CODE, line), ...findings(ANYWHERE, { ...line, code: text })];
    if (!DIRECTIVE_LIKE.test(text)) return interpreter;
    // Neither a quoted value nor a comment after the options is at fault.
    const code = text.replace(/"[^"]*"|'[^']*'|(?<=\S\s+)#.*/g, (part) => '_'.repeat(part.length));
    return findings([...IN_DIRECTIVES, ...ANYWHERE], { ...line, code });
  });
}
