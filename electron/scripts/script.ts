import { posix } from 'node:path';
import { problem } from '../../shared/model/failure.ts';
import type { ScriptReading } from '../../shared/model/script-reading.ts';
import { refuseLargeScript } from '../../shared/model/script-text.ts';
import type { Scheduler } from '../schedulers/scheduler.ts';
import { type Mend, normalise } from './normalise.ts';

const NOT_SCRIPTS: [sign: RegExp, message: string, nextStep: string][] = [
  [
    // oxlint-disable-next-line no-control-regex
    /\0/,
    'The script holds NUL bytes, so it is a program or was saved as UTF-16.',
    'Save it as UTF-8 text, or call the program from a script.',
  ],
  [/^\s*\{\\rtf/, 'The script was saved as rich text (RTF).', 'Save it as plain text.'],
  [/^\s*<(!doctype html|html)\b/i, 'This is a web page, not a script.', 'Download the raw file instead.'],
];

/** By a file name's extension. */
const INTERPRETERS = new Map([
  ['py', 'python3'],
  ['r', 'Rscript'],
  ['jl', 'julia'],
  ['pl', 'perl'],
  ['rb', 'ruby'],
  ['js', 'node'],
  ['lua', 'lua'],
  ['m', 'octave'],
  ['csh', 'csh'],
  ['tcsh', 'tcsh'],
  ['zsh', 'zsh'],
  ['fish', 'fish'],
]);

/** Bash would run some lines of another language, and which Python or R is meant only the user knows. */
function refuseOtherLanguage(text: string, fileName: string): void {
  const interpreter = INTERPRETERS.get(posix.extname(fileName).slice(1).toLowerCase());
  // qsub's -S names the interpreter.
  if (!interpreter || /^#(\$|PBS).*\s-S\s/m.test(text)) return;
  throw problem(
    'invalid',
    `${fileName} has no #! line, and by its name it is not a bash script.`,
    `Start it with a line such as #!/usr/bin/env ${interpreter}, or call it from a shell script.`,
    'script',
  );
}

/** Whether the scheduler reads more than comments in it, as in an HTCondor submit description. */
export function isDescription(text: string, reading: ScriptReading | null | undefined): boolean {
  const lines = text.split('\n');
  return Boolean(
    reading?.directives.some(
      ({ line, ignoredBecause }) => !ignoredBecause && /^\s*[^#\s]/.test(lines[line - 1] ?? ''),
    ),
  );
}

type Reader = Pick<Scheduler, 'readScript'>;

/** The script with its lines still in place, and all that the submitted copy changes. Throws for what is no script. */
export function examineScript(
  original: string,
  readers: readonly Reader[],
  fileName = '',
): { text: string; script: string; mends: Mend[] } {
  refuseLargeScript(Buffer.byteLength(original));
  for (const [sign, message, nextStep] of NOT_SCRIPTS)
    if (sign.test(original)) throw problem('invalid', message, nextStep, 'script');
  const { text, mends } = normalise(original);
  if (/^(#!.*)?$/.test(text.trim()))
    throw problem('invalid', 'The script is empty.', 'Write the commands that the job should run.', 'script');

  let script = text.replace(/^\s+(?=#!)/, '');
  if (script !== text)
    mends.push({ line: 1, message: 'Blank space before #! was removed in the submitted copy.' });
  if (!/^#![ \t]*\S/.test(script)) {
    refuseOtherLanguage(text, fileName);
    script = `#!/bin/bash\n${script}`;
    // To a submit description the line is a comment.
    if (!readers.some((reader) => isDescription(text, reader.readScript?.(text))))
      mends.push({
        line: 1,
        message: 'The script has no #! line, so the submitted copy starts with #!/bin/bash.',
      });
  }
  return { text, script: script.endsWith('\n') ? script : `${script}\n`, mends };
}

/** The copy to submit, with notes on what was changed in it. */
export function mendScript(
  original: string,
  scheduler: Reader = {},
  fileName?: string,
): { script: string; notes: string[] } {
  const { script, mends } = examineScript(original, [scheduler], fileName);
  return { script, notes: [...new Set(mends.map(({ message }) => message))] };
}

/** The program and its one optional argument, split as Linux does. Naming them works where home is mounted noexec. */
export function interpreterOf(script: string): string[] {
  const [, program = '', argument] = /^#![ \t]*(\S+)[ \t]*(.*?)[ \t]*\n/.exec(script) ?? [];
  return argument ? [program, argument] : [program];
}
