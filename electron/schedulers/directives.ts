// Finds and splits the directive lines of a script, for the schedulers that have such lines.

export interface DirectiveLine {
  /** From 1. */
  line: number;
  text: string;
  words: string[];
  /** It comes after the script's first command. */
  isLate: boolean;
}

/** As a shell would, without expanding anything; a comment ends the line. */
export function splitWords(text: string): string[] {
  const words: string[] = [];
  for (const [word] of text.matchAll(/(?:"[^"]*"|'[^']*'|\\.|[^\s"'#\\])+|#.*/g)) {
    if (word.startsWith('#')) break;
    words.push(word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3'));
  }
  return words;
}

export function directiveLines(script: string, prefix: string): DirectiveLine[] {
  let isLate = false;
  return script.split('\n').flatMap((text, position) => {
    isLate ||= !/^\s*(#|$)/.test(text);
    return text.startsWith(prefix)
      ? [{ line: position + 1, text, words: splitWords(text.slice(prefix.length)), isLate }]
      : [];
  });
}

/** The request's `options` as directive lines, whether or not they were typed with the prefix. */
export function optionLines(options: string | undefined, prefix: string): string[] {
  return (options ?? '')
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '')
    .map((line) => (line.startsWith(prefix) ? line : `${prefix} ${line}`));
}
