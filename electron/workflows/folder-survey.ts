// Looks at a working folder: the tasks' records, their files, and what a pattern matches. No scheduler is asked.
import { problem } from '../../shared/failure.ts';
import { commandLine, complaint, quote, withoutComments } from '../../shared/shell.ts';
import { refuseManyRows } from '../../shared/sweep.ts';
import { plural } from '../../shared/words.ts';
import type { Site } from '../monitor/site.ts';
import { inTurns, slicesOf } from '../monitor/turns.ts';
import { stateFolder, type Workflow } from './model.ts';
import { fileRows } from './row-sets.ts';
import functions from './steps.sh?raw';
import { asArgument, markIn, parseRecords, type TaskRecords } from './task-records.ts';

export const STEP_FUNCTIONS = withoutComments(functions);
const MARK_FUNCTIONS = STEP_FUNCTIONS.slice(0, STEP_FUNCTIONS.indexOf('jd_await()'));

const PATHS_PER_CALL = 500;
const PATHS_PER_COMMAND = 10_000;
const LINES_PER_COMMAND = 2000;
const LARGE = { timeoutSeconds: 300, maxBytes: 256 * 1024 * 1024 };

export class WorkingFolder {
  readonly #link: Site['link'];
  readonly #path: string;

  constructor(link: Site['link'], path: string) {
    this.#link = link;
    this.#path = path;
  }

  /** Makes the folder, and runs the lines in it. Throws at the first that fails. */
  async change(purpose: string, lines: string[]): Promise<void> {
    const enter = `mkdir -p ${quote(this.#path)} && cd ${quote(this.#path)}`;
    for (const some of slicesOf(lines, LINES_PER_COMMAND)) {
      const script = [enter, ...some].map((line) => `${line} || exit`).join('\n');
      const output = await this.#link.run({ purpose, script, ...LARGE });
      if (output.status !== 0)
        throw problem(
          'refused',
          `Jobdeck could not write in ${this.#path}: ${complaint(output)}`,
          'Check your quota and the folder’s permissions.',
        );
    }
  }

  async records(workflow: Pick<Workflow, 'name'>): Promise<{ records: TaskRecords; warnings: string[] }> {
    const state = quote(`${this.#path}/${stateFolder(workflow)}`);
    const output = await this.#link.run({
      purpose: 'Read what a workflow has done before',
      script: `[ -d ${state} ] || exit 0\ncd ${state} || exit\nfor tasks in */tasks; do [ ! -d "$tasks" ] || find "$tasks" -type f ! -name '*.json' -exec cat {} +; done`,
      ...LARGE,
    });
    const { records, damaged } = await inTurns(parseRecords(output.stdout));
    const warnings = [
      ...(output.stderr
        ? [`Some records of earlier runs could not be read, so their tasks run again: ${complaint(output)}`]
        : []),
      ...(damaged > 0
        ? [`${plural(damaged, 'record')} of earlier runs could not be understood, so those tasks run again.`]
        : []),
    ];
    return { records, warnings };
  }

  async missingAmong(paths: Set<string>): Promise<Set<string>> {
    const tell = 'jd_absent() { for path in "$@"; do [ -e "$path" ] || printf \'%s\\n\' "$path"; done; }';
    const missing = new Set<string>();
    const isThere = await this.#ask('Look for a workflow’s outputs', tell, 'jd_absent', paths, (path) =>
      missing.add(path),
    );
    return isThere ? missing : paths;
  }

  async marksOf(paths: Set<string>): Promise<Map<string, string>> {
    const marks = new Map<string, string>();
    await this.#ask('Compare a workflow’s inputs', MARK_FUNCTIONS, 'jd_marks', paths, (line) => {
      const mark = markIn(line);
      if (mark) marks.set(...mark);
    });
    return marks;
  }

  /** A row for each file that matches. */
  async rowsMatching(pattern: string): Promise<string[][]> {
    const word = asArgument(pattern)
      .split(/([*?]|\[[\w!.-]+\])/)
      .map((piece, position) => (position % 2 === 1 || piece === '' ? piece : quote(piece)))
      .join('');
    const { stdout } = await this.#link.run({
      purpose: 'List the files of a fan-out',
      script: `cd ${quote(this.#path)} || exit 0\nshopt -u failglob\nfor path in ${word}; do [ ! -e "$path" ] || printf '%s\\0' "\${path#./}"; done`,
      ...LARGE,
    });
    const paths = stdout.split('\0').slice(0, -1);
    refuseManyRows(paths.length);
    const odd = paths.find((path) => /[\n\uFFFD]/.test(path));
    if (odd !== undefined)
      throw problem(
        'invalid',
        `The name ${JSON.stringify(odd)} holds a line break, or is not UTF-8 text.`,
        'Rename that file.',
      );
    return fileRows(paths);
  }

  /** False where the folder is not there. */
  async #ask(
    purpose: string,
    definitions: string,
    shellFunction: string,
    paths: Set<string>,
    onLine: (line: string) => void,
  ): Promise<boolean> {
    for (const some of slicesOf([...paths], PATHS_PER_COMMAND)) {
      const calls = Array.from(slicesOf(some, PATHS_PER_CALL), (few) => commandLine([shellFunction, ...few]));
      const script = [definitions, `cd ${quote(this.#path)} || exit`, ...calls, 'true'].join('\n');
      const { status, stdout } = await this.#link.run({ purpose, script, ...LARGE });
      if (status !== 0) return false;
      for (const line of stdout.split('\n').slice(0, -1)) onLine(line);
    }
    return true;
  }
}
