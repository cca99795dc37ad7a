// Looks at a working folder: the tasks' records, their files, and what a pattern matches. No scheduler is asked.
import { problem } from '../../shared/failure.ts';
import { commandLine, complaint, quote, withoutComments } from '../../shared/shell.ts';
import { refuseManyRows } from '../../shared/sweep.ts';
import { plural } from '../../shared/words.ts';
import type { Site } from '../monitor/site.ts';
import { stateFolder, type Workflow } from './model.ts';
import { fileRows } from './row-sets.ts';
import functions from './steps.sh?raw';
import { asArgument, markIn, parseRecords, type TaskRecords } from './task-records.ts';

export const STEP_FUNCTIONS = withoutComments(functions);
const MARK_FUNCTIONS = STEP_FUNCTIONS.slice(0, STEP_FUNCTIONS.indexOf('jd_await()'));

const PATHS_PER_CALL = 500;
const LINES_PER_COMMAND = 2000;
const LARGE = { timeoutSeconds: 300, maxBytes: 256 * 1024 * 1024 };

export function chunks<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}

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
    for (const some of chunks(lines, LINES_PER_COMMAND)) {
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
    const { records, damaged } = parseRecords(output.stdout);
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

  async missingAmong(paths: string[]): Promise<Set<string>> {
    const tell = 'jd_absent() { for path in "$@"; do [ -e "$path" ] || printf \'%s\\n\' "$path"; done; }';
    return new Set((await this.#ask('Look for a workflow’s outputs', tell, 'jd_absent', paths)) ?? paths);
  }

  async marksOf(paths: string[]): Promise<Map<string, string>> {
    const lines = await this.#ask('Compare a workflow’s inputs', MARK_FUNCTIONS, 'jd_marks', paths);
    return new Map(lines?.flatMap((line) => [markIn(line)].filter((mark) => mark !== null)));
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

  /** Null where the folder is not there. */
  async #ask(
    purpose: string,
    definitions: string,
    shellFunction: string,
    paths: string[],
  ): Promise<string[] | null> {
    const calls = chunks([...new Set(paths)], PATHS_PER_CALL).map((some) =>
      commandLine([shellFunction, ...some]),
    );
    const answers: string[] = [];
    for (const some of chunks(calls, LINES_PER_COMMAND / 100)) {
      const script = [definitions, `cd ${quote(this.#path)} || exit`, ...some, 'true'].join('\n');
      const { status, stdout } = await this.#link.run({ purpose, script, ...LARGE });
      if (status !== 0) return null;
      answers.push(stdout);
    }
    return answers.join('').split('\n').slice(0, -1);
  }
}
