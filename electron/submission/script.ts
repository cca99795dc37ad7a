import { problem } from '../../shared/failure.ts';
import { refuseLargeScript } from '../../shared/script-text.ts';

/** The copy to submit, with notes on what was changed in it. */
export function mendScript(original: string): { script: string; notes: string[] } {
  refuseLargeScript(Buffer.byteLength(original));
  if (original.includes('\0')) {
    throw problem(
      'invalid',
      'The script holds NUL bytes, so it is a program or was saved as UTF-16.',
      'Save it as UTF-8 text, or call the program from a script.',
      'script',
    );
  }
  let script = original.replace(/^\uFEFF/, '');
  if (/^\s*(#!.*)?\s*$/.test(script))
    throw problem('invalid', 'The script is empty.', 'Write the commands that the job should run.', 'script');

  const notes: string[] = [];
  const mend = (mended: string, note: string): void => {
    if (mended !== script) notes.push(note);
    script = mended;
  };
  // A lone CR inside an otherwise Unix file is the script's own business, such as a progress bar.
  mend(
    script.replace(script.includes('\n') ? /\r+\n/g : /\r/g, '\n'),
    'Line endings were changed to LF in the submitted copy.',
  );
  mend(script.replace(/^\s+(?=#!)/, ''), 'Blank space before #! was removed in the submitted copy.');
  mend(
    /^#![ \t]*\S/.test(script) ? script : `#!/bin/bash\n${script}`,
    'The script has no #! line, so the submitted copy starts with #!/bin/bash.',
  );
  return { script: script.endsWith('\n') ? script : `${script}\n`, notes };
}

/** The program and its one optional argument, split as Linux does. Naming them works where home is mounted noexec. */
export function interpreterOf(script: string): string[] {
  const [, program = '', argument] = /^#![ \t]*(\S+)[ \t]*(.*?)[ \t]*\n/.exec(script) ?? [];
  return argument ? [program, argument] : [program];
}
