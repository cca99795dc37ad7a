import { withoutComments } from '../../shared/format/shell.ts';

/** Shell text: a word from `quote`, a command from `commandLine`, or more code. Null leaves out the whole line. */
type Values = Record<string, string | number | null>;

/** An ordinary word to the shell, so that ShellCheck can read a template as it stands. */
const PLACEHOLDER = /@([a-z]\w*)@/g;

/**
 * Fills in the `@name@` placeholders of a driver's .sh file, and drops its comments.
 * Only the template is searched, so a user's text may hold anything that looks like a placeholder or a comment.
 */
export function fillShell(template: string, values: Values = {}): string {
  const valueOf = (name: string): Values[string] => {
    if (Object.hasOwn(values, name)) return values[name] as Values[string];
    throw new Error(`A shell template was given no value for @${name}@.`);
  };
  return withoutComments(template)
    .trimEnd()
    .split('\n')
    .filter((line) => [...line.matchAll(PLACEHOLDER)].every(([, name]) => valueOf(name!) !== null))
    .join('\n')
    .replace(PLACEHOLDER, (_, name: string) => String(valueOf(name)));
}
