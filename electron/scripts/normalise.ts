// Undoes what editors, web pages and Windows do to a script, where that cannot change what was meant.
import { withUnixLineEndings } from '../../shared/model/script-text.ts';
import {
  CURLY_QUOTE,
  INVISIBLE,
  ODD_DASH,
  ODD_SPACE,
  OPTION_DASHES,
  straightQuote,
  STRAY_INVISIBLE,
} from './lookalikes.ts';
import { replaceInCode, type ScriptLine, scriptLines } from './shell-lines.ts';

export interface Mend {
  line: number;
  message: string;
}

const ODD_SPACES = new RegExp(ODD_SPACE, 'g');
const ODD_INDENT = new RegExp(`^(?:[ \\t]|${ODD_SPACE}|${INVISIBLE})+`, 'g');
const ODD_TAIL = new RegExp(`(?<![\\\\\\s])[ \\t]*${ODD_SPACE}\\s*$`, 'g');
const INNER_HYPHEN = /(?<=\w)[\u2010\u2011](?=\w)/g;
/** A pair around an option's whole value. An apostrophe within it is meant. */
const QUOTED_VALUE = new RegExp(
  `(?<=[\\s=])(${CURLY_QUOTE})([^"'\\u201C-\\u201F]*?)${CURLY_QUOTE}(?=\\s|$)`,
  'g',
);

/** A comment such as `#SBATCH -p gpu` or `#$ -cwd`, however its blanks and dashes are spelt. */
export const DIRECTIVE_LIKE = new RegExp(`^\\s*#(?:[A-Z]{2,}|\\$)\\s*(?:-|${ODD_DASH})\\S`);

const SPACES = 'Non-breaking spaces were changed to plain ones in the submitted copy.';
const INVISIBLES = 'Invisible characters were removed in the submitted copy.';
const DASHES = 'Typographic dashes were changed to plain ones in the submitted copy.';
const QUOTES = 'Curly quotes were changed to straight ones in the submitted copy.';

/** A long dash stands for either `-` or `--`; where the option does not tell which, it stays and is flagged. */
function plainDashes(dashes: string, option: string, usesLongOptions: boolean): string {
  if (dashes.length > 1) return '--';
  if (/^[\u2010\u2011\u2212]$/.test(dashes) || /^[A-Za-z](?![A-Za-z-])/.test(option)) return '-';
  // qsub's -l may be written without its space, as in -lselect=1.
  return usesLongOptions || /^(?!l)[a-z-]+=/.test(option) ? '--' : dashes;
}

function normaliseLine(line: ScriptLine, usesLongOptions: boolean, note: (message: string) => void): string {
  let { text } = line;
  const mend = (mended: string, message: string): void => {
    if (mended !== text) note(message);
    text = mended;
  };
  if (!line.isComment) {
    // Between two words a non-breaking space may be part of a file's name, so only those at the ends go.
    const isWhole = !/[ \t]$/.test(line.code) || /[ \t]$/.test(text);
    mend(
      replaceInCode(line, ODD_INDENT, (found) => found.replace(ODD_SPACES, ' ')),
      SPACES,
    );
    if (isWhole)
      mend(
        replaceInCode({ ...line, text }, ODD_TAIL, (found) => ' '.repeat(found.length)),
        SPACES,
      );
    mend(
      replaceInCode({ ...line, text }, STRAY_INVISIBLE, () => ''),
      INVISIBLES,
    );
    return text;
  }
  const plain = text.replace(new RegExp(INVISIBLE, 'g'), '');
  if (!DIRECTIVE_LIKE.test(plain) && !/^\s*#!/.test(plain)) {
    // Before the #, any of these would make a command of the comment.
    mend(
      text.replace(ODD_INDENT, (found) => found.replace(ODD_SPACES, ' ')),
      SPACES,
    );
    mend(
      text.replace(/^[^#]+/, (found) => found.replace(new RegExp(INVISIBLE, 'g'), '')),
      INVISIBLES,
    );
    return text;
  }
  mend(text.replace(ODD_SPACES, ' '), SPACES);
  mend(text.replace(STRAY_INVISIBLE, ''), INVISIBLES);
  mend(
    text
      .replace(INNER_HYPHEN, '-')
      .replace(OPTION_DASHES, (dashes, at: number, whole: string) =>
        plainDashes(dashes, whole.slice(at + dashes.length), usesLongOptions),
      ),
    DASHES,
  );
  if (!/["']/.test(text))
    mend(
      text.replace(
        QUOTED_VALUE,
        (_, opening: string, value: string) => straightQuote(opening) + value + straightQuote(opening),
      ),
      QUOTES,
    );
  return text;
}

/** Every line keeps its number. */
export function normalise(original: string): { text: string; mends: Mend[] } {
  const mends: Mend[] = [];
  let text = original;
  const mend = (mended: string, at: number, message: string): void => {
    if (mended !== text) mends.push({ line: text.slice(0, at).split('\n').length, message });
    text = mended;
  };
  mend(text.replace(/^\uFEFF+/, ''), 0, 'The byte-order mark was removed in the submitted copy.');
  mend(
    withUnixLineEndings(text),
    text.search(/\r\n|\r[^\n]*$/),
    'Windows or old Mac line endings (CRLF, CR) were changed to LF in the submitted copy.',
  );
  // oxlint-disable-next-line no-control-regex
  mend(text.replace(/\x1A\n?$/, ''), -1, 'The end-of-file mark (Ctrl-Z) was removed in the submitted copy.');
  if (!/[\u0080-\uFFFF]/.test(text)) return { text, mends };
  const usesLongOptions = /^#[A-Z]+\s+--\w/m.test(text);
  const lines = scriptLines(text).map((line) =>
    normaliseLine(line, usesLongOptions, (message) => {
      const last = mends.at(-1);
      if (last?.line !== line.number || last.message !== message) mends.push({ line: line.number, message });
    }),
  );
  return { text: lines.join('\n'), mends };
}
