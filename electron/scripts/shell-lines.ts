// Tells a shell script's code from its comments, strings and here-documents, where any character may be meant.

export interface ScriptLine {
  /** From 1. */
  number: number;
  text: string;
  /** As long as `text`, with `_` for each quoted character and a space for each one of a comment. */
  code: string;
  /** The whole line is a comment. */
  isComment: boolean;
}

const SHELL = /^\s*#!.*\b(ba|da|z|k|a)?sh\b/;

/** A script without a #! line is run by bash. */
export function isShellScript(script: string): boolean {
  return SHELL.test(script) || !/^\s*#![ \t]*\S/.test(script);
}

const HERE_DOCUMENT = /<<-?[ \t]*(?:'([^']+)'|"([^"]+)"|\\?([A-Za-z_][\w.-]*))/y;

/** `open` holds the quotes and brackets that are open, innermost last, and is carried from line to line. */
function maskLine(text: string, open: string[], documentEnds: string[]): string {
  let code = '';
  while (code.length < text.length) {
    const at = code.length;
    const [character, inside] = [text[at]!, open.at(-1)];
    const isQuoted = inside === "'" || inside === '"' || inside === "$'";
    const take = (count: number, isShown: boolean): void => {
      const taken = text.slice(at, at + count);
      code += isShown ? taken : '_'.repeat(taken.length);
    };
    if (character === '\\' && inside !== "'") {
      // Blanks after a backslash that ends a line stay in view, as they are a slip.
      take(2, !isQuoted && /^[\s\p{Cf}]*$/u.test(text.slice(at + 1)));
    } else if (inside === '"' && text.startsWith('$(', at)) {
      open.push('(');
      take(2, true);
    } else if (isQuoted) {
      if (character === inside.at(-1)) open.pop();
      take(1, false);
    } else if (character === "'" || character === '"') {
      open.push(character === "'" && text[at - 1] === '$' ? "$'" : character);
      take(1, false);
    } else if (character === '#' && /^[\s;&|]?$/.test(text[at - 1] ?? '')) {
      code = code.padEnd(text.length);
    } else {
      if (character === '(') open.push('(');
      if (character === ')') open.pop();
      HERE_DOCUMENT.lastIndex = at;
      const word = character === '<' && text[at - 1] !== '<' ? HERE_DOCUMENT.exec(text) : null;
      // Inside (( )) it is a shift.
      if (word && open.slice(-2).join('') !== '((') documentEnds.push(word[1] ?? word[2] ?? word[3]!);
      take(1, true);
    }
  }
  return code;
}

/** In another language's script only the comments at the top are told apart; the rest counts as quoted. */
export function scriptLines(script: string): ScriptLine[] {
  const isShell = isShellScript(script);
  const open: string[] = [];
  const documentEnds: string[] = [];
  let isHeader = true;
  return script.split('\n').map((text, position) => {
    const number = position + 1;
    const looksLikeComment = /^[\s\p{Cf}]*#/u.test(text);
    isHeader &&= looksLikeComment || /^[\s\p{Cf}]*$/u.test(text);
    if (isShell ? documentEnds.length > 0 : !isHeader) {
      if (text.trim() === documentEnds[0]) documentEnds.shift();
      return { number, text, code: '_'.repeat(text.length), isComment: false };
    }
    if (looksLikeComment && (open.at(-1) ?? '(') === '(')
      return { number, text, code: ' '.repeat(text.length), isComment: true };
    return { number, text, code: maskLine(text, open, documentEnds), isComment: false };
  });
}

/** Replaces the matches of a global `pattern` that lie in code. */
export function replaceInCode(
  { text, code }: Pick<ScriptLine, 'text' | 'code'>,
  pattern: RegExp,
  replacement: (found: string) => string,
): string {
  let [result, done] = ['', 0];
  for (const { 0: found, index } of code.matchAll(pattern)) {
    result += text.slice(done, index) + replacement(found);
    done = index + found.length;
  }
  return result + text.slice(done);
}
