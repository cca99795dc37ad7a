// The words of a command, script or configuration that could be paths. It errs towards too many, and follows no grammar.

/** In a word, these stand around the number of a column. */
export const CELL = '\u0001';

const VARIABLE = /\$\{(\w+)\}|\$(\w+)/g;
const REDIRECTION = /(?<![-=<])>[>|]?[ \t]*((?:"[^"\n]*"|'[^'\n]*'|[^\s;|&<>()"'`])+)/g;
/** As in `$HERE/lib.sh` and `$(dirname "$0")/lib.sh`. */
const UNKNOWN_FOLDER = /(?:\$\w+|[)}`])["']?\//g;
const MAX_WORD_LENGTH = 1000;

export interface Words {
  /** All but those that are only written to. */
  read: Set<string>;
  /** After `>` or `>>`. */
  written: string[];
  /** After `source`, `.` or a shell's name, so they are scripts whatever they are called. */
  run: Set<string>;
  /** After `cd`. */
  folders: string[];
}

const unquoted = (text: string): string => text.replace(/["']/g, '');

function wordsAfter(command: RegExp, text: string): string[] {
  const pattern = new RegExp(String.raw`(?:^|[\s;|&(])(?:${command.source})[ \t]+([^\s;|&<>()]+)`, 'g');
  return Array.from(text.matchAll(pattern), ([, word]) => word!);
}

/** `valueOf` gives what stands for a variable, if that is known. */
export function wordsIn(
  source: string,
  isShell: boolean,
  valueOf: (name: string) => string | undefined,
): Words {
  const filled = source
    .replace(/^[ \t]*#.*/gm, '')
    .replace(VARIABLE, (_, braced?: string, bare?: string) => valueOf((braced ?? bare)!) ?? '$_');
  const written = isShell ? Array.from(filled.matchAll(REDIRECTION), ([, word]) => unquoted(word!)) : [];
  const text = isShell ? filled.replace(REDIRECTION, ' ') : filled;
  const plain = unquoted(text.replace(UNKNOWN_FOLDER, ' ./'));
  const all = [
    ...plain.split(/[\s;|&<>()`]/),
    ...plain.split(/[\s;|&<>()`=,:@[\]{}\\]/),
    // These may hold blanks. Which quote opens and which closes does not matter here.
    ...text.replace(UNKNOWN_FOLDER, '"./').split(/["'\n]/),
    ...plain.split(/(?<!\\) |[\t\n;|&<>()`=]/).map((word) => word.replaceAll('\\ ', ' ')),
  ].filter((word) => word !== '' && word.length <= MAX_WORD_LENGTH);
  // As in -cconfig.yaml and ${CONFIG:-config.yaml}.
  const afterOptions = all.flatMap((word) => (word.startsWith('-') ? [word.slice(1), word.slice(2)] : []));
  return {
    read: new Set([...all, ...afterOptions]),
    written,
    run: new Set(wordsAfter(/source|\.|(?:ba|z)?sh/, plain)),
    folders: wordsAfter(/cd|pushd/, plain),
  };
}

/** Takes `*`, `?` and `[ab]`. */
export function globExpression(pattern: string): RegExp {
  const source = pattern.replace(/\[!?(?:\w|0-9|a-z|A-Z)+\]|\*+|[^\w/]/g, (part) => {
    if (part.startsWith('*')) return '[^/]*';
    if (part === '?') return '[^/]';
    return part.length > 1 ? part.replace('!', '^') : `\\${part}`;
  });
  return new RegExp(`^${source}$`);
}
