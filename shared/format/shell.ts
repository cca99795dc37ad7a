/** Makes any text one literal shell word. Every value sent to a shell goes through here. */
export function quote(value: string | number): string {
  const text = String(value);
  if (text.includes('\0')) throw new Error('A shell word cannot hold a NUL character.');
  // A first word such as `a=b` would be an assignment, so `=` stays bare only in options.
  if (/^(-[\w-]+=)?[\w@%+:,./-]+$/.test(text)) return text;
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export function commandLine(words: readonly (string | number)[]): string {
  return words.map(quote).join(' ');
}

/** As `quote`, but the shell fills in `*`, `?` and `[ab]`. */
export function globWord(pattern: string): string {
  return pattern
    .split(/([*?]|\[[\w!.-]+\])/)
    .map((part, position) => (position % 2 === 1 || part === '' ? part : quote(part)))
    .join('');
}

export interface Command {
  /** What it is for, as the Activity view shows it. */
  purpose: string;
  script: string;
  /** What the Activity view shows of a script that holds a secret. */
  shownScript?: string;
  timeoutSeconds?: number;
  maxBytes?: number;
  /** How many of the scheduler's own programs it runs. */
  schedulerCalls?: number;
  /** The same once it has answered, for a command that may stop short. */
  callsMade?(output: Output): number;
}

export interface Output {
  status: number;
  stdout: string;
  stderr: string;
}

/** A command and the reader of its reply. `parse` throws when the reply is not an answer. */
export interface Query<T> extends Command {
  parse(output: Output): T;
}

export function nonEmptyLines(text: string): string[] {
  return text.split('\n').filter((line) => line.trim() !== '');
}

/** The end of what a command complained of, short enough for a message. */
export function complaint({ status, stdout, stderr }: Output): string {
  const lines = nonEmptyLines(stderr.trim() || stdout).slice(-3);
  return lines.join(' ').slice(-600) || `exit status ${status}`;
}

/** Lets the functions of a .sh file call commands that differ from job to job. */
export function shellFunction(name: string, commands: string[]): string {
  return [`${name}() {`, ...commands, '}'].join('\n');
}

/** Removes the comment lines of our own shell code, which is sent often and read byte by byte. */
export function withoutComments(source: string): string {
  return source.replace(/^[ \t]*(#.*)?\n/gm, '');
}
