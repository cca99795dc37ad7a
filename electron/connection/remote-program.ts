import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import pTimeout from 'p-timeout';
import type { ShellOutput, TerminalSize } from '../../shared/api/shells.ts';
import { commandLine, complaint, quote, withoutComments } from '../../shared/format/shell.ts';
import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import { AfterMark } from './after-mark.ts';
import endWithLogin from './end-with-login.sh?raw';
import launcher from './launcher.sh?raw';
import type { Link } from './link.ts';
import { noTerminal, sessionRefused } from './ssh-failures.ts';
import setUp from './terminal.sh?raw';
import type { Channel } from './transport.ts';

const START_SECONDS = 60;

export interface Launch {
  purpose: string;
  /** Null for plain pipes. */
  terminal: TerminalSize | null;
  /** Whether it gets the environment of Jobdeck's own shell, which jobs get too. */
  hasEnvironment: boolean;
  /** Must run the shell line `ready` once nothing stands between the user and the program. */
  script: (ready: string) => string;
  schedulerCalls?: number;
  /** For a script that ended before it was ready. */
  explain: (said: string) => JobdeckError;
}

type Line = Pick<Link, 'run' | 'runUnlisted' | 'openChannel' | 'typedAt'>;

function launcherScript({ terminal, script }: Launch, mark: string): string {
  // Both marks stand at a far end of SSH: the login node, and perhaps a job's node.
  const say = (words: string): string =>
    terminal ? `echo "${words}"` : `${withoutComments(endWithLogin)}echo "${words}"; echo "${words}" >&2`;
  return [
    say(`${mark} started $$ $(tty)`),
    ...(terminal
      ? [`${withoutComments(setUp)}jd_set_up_terminal ${terminal.rows} ${terminal.columns} || exit`]
      : []),
    script(say(`${mark} ready`)),
  ].join('\n');
}

/** A program on a channel of its own, so that neither its traffic nor its silence holds up the login's other work. */
export class RemoteProgram {
  readonly #link: Line;
  readonly #launch: Launch;
  readonly #mark: string;
  readonly #channel: Channel;
  readonly #stdout: AfterMark;
  readonly #stderr: AfterMark;
  #hasEnded = false;

  private constructor(link: Line, launch: Launch, mark: string, channel: Channel) {
    this.#link = link;
    this.#launch = launch;
    this.#mark = mark;
    this.#channel = channel;
    this.#stdout = new AfterMark(channel.stdout, `${mark} ready`);
    this.#stderr = new AfterMark(channel.stderr, `${mark} ready`);
    void channel.ended.then(() => (this.#hasEnded = true));
  }

  static async start(link: Line, launch: Launch): Promise<RemoteProgram> {
    const mark = `jd${randomBytes(6).toString('hex')}`;
    const { purpose, schedulerCalls, hasEnvironment, terminal } = launch;
    const words = ['jd_write_launcher', hasEnvironment ? 'with' : 'without', launcherScript(launch, mark)];
    const written = await link.run({
      purpose,
      schedulerCalls,
      script: withoutComments(launcher) + commandLine(words),
    });
    if (written.status !== 0)
      throw problem(
        'storage',
        `A temporary file could not be written: ${complaint(written)}`,
        'Free some space there, or set TMPDIR in the cluster’s setup line.',
      );
    const file = quote(written.stdout.trim());
    try {
      const channel = await link.openChannel(`exec bash ${file}`, terminal !== null);
      const program = new RemoteProgram(link, launch, mark, channel);
      await program.#awaitReady();
      return program;
    } catch (error) {
      await link.runUnlisted({ purpose, script: `rm -f ${file}` }).catch(() => {});
      throw error;
    }
  }

  /** Waits for output or the end. The program is held back while nobody reads. */
  async read(): Promise<ShellOutput> {
    const streams = [this.#stdout, this.#stderr];
    for (;;) {
      const [stdout = '', stderr = ''] = streams.map((stream) =>
        (stream.read() as Buffer | null)?.toString('base64'),
      );
      if (stdout || stderr) return { stdout, stderr };
      const open = streams.filter(({ readable }) => readable);
      if (open.length === 0) return { stdout, stderr, status: await this.#channel.ended };
      const heard = new AbortController();
      await Promise.race(
        open.flatMap((stream) => ['readable', 'close'].map((event) => once(stream, event, heard))),
      );
      heard.abort();
    }
  }

  /** Resolves once there is room for more. */
  async write(bytes: Buffer): Promise<void> {
    const { stdin, ended } = this.#channel;
    if (this.#launch.terminal) this.#link.typedAt = performance.now();
    if (stdin.writable) await Promise.race([new Promise((resolve) => stdin.write(bytes, resolve)), ended]);
  }

  endInput(): void {
    this.#channel.stdin.end();
  }

  /** From the outside, as OpenSSH passes on only the size of a terminal of its own. */
  async resize({ rows, columns }: TerminalSize): Promise<void> {
    const { tty } = this.#started;
    if (!tty || this.#hasEnded) return;
    const script = `stty rows ${rows} cols ${columns} <${quote(tty)}`;
    await this.#link.runUnlisted({ purpose: 'Resize a terminal', script });
  }

  close(): void {
    const { pid, tty } = this.#started;
    // Losing its terminal ends a program. Losing its pipes does not.
    if (pid && !tty && !this.#hasEnded)
      this.#link.runUnlisted({ purpose: 'End a command', script: `kill -TERM -- -${pid}` }).catch(() => {});
    this.#channel.close();
    for (const stream of [this.#stdout, this.#stderr]) stream.end();
  }

  get #started(): { pid?: string; tty?: string } {
    const [, pid, tty] =
      new RegExp(`${this.#mark} started (\\d+) (/\\S+)?`).exec(this.#stdout.preamble) ?? [];
    return { pid, tty };
  }

  async #awaitReady(): Promise<void> {
    const isReady = await pTimeout(this.#stdout.found, {
      milliseconds: START_SECONDS * 1000,
      message: false,
    });
    if (isReady) return;
    if (isReady === false) await pTimeout(this.#stderr.found, { milliseconds: 1000, message: false });
    this.close();
    const { pid, tty } = this.#started;
    const [stdout = '', stderr = ''] = [this.#stdout, this.#stderr].map(({ preamble }) =>
      preamble.split(new RegExp(`${this.#mark} started.*\n`)).at(-1),
    );
    // On a terminal, all that the other end says is on stdout, and stderr is ssh's.
    const said = complaint({ status: 1, stdout: tty ? stdout : `${stdout}\n${stderr}`, stderr: '' });
    if (isReady === undefined) throw this.#launch.explain(`no answer came in ${START_SECONDS} s`);
    if (stderr.includes('Session open refused by peer')) throw sessionRefused();
    if (stderr.includes('PTY allocation request failed') || (this.#launch.terminal && pid && !tty))
      throw noTerminal();
    throw this.#launch.explain(said);
  }
}
