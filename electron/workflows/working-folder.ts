// Looks at a working folder: the tasks' records, their files, and what a pattern matches. No scheduler is asked.
import { problem } from '../../shared/model/failure.ts';
import {
  type Command,
  commandLine,
  complaint,
  globWord,
  type Output,
  quote,
  withoutComments,
} from '../../shared/format/shell.ts';
import { refuseManyRows } from '../../shared/model/sweep.ts';
import { plural } from '../../shared/format/words.ts';
import checksumFunctions from '../code/checksums.sh?raw';
import { fillShell } from '../schedulers/shell-template.ts';
import changeTemplate from './change-folder.sh?raw';
import checkTemplate from './check-paths.sh?raw';
import listTemplate from './list-files.sh?raw';
import markFunctions from './marks.sh?raw';
import { stateFolder, type Workflow } from './model.ts';
import outputsTemplate from './read-outputs.sh?raw';
import recordsTemplate from './read-records.sh?raw';
import textsTemplate from './read-texts.sh?raw';
import { fileRows } from './row-sets.ts';
import { asArgument, markIn, parseRecords, type TaskRecords } from './task-records.ts';

const PATHS_PER_CALL = 500;
const PATHS_PER_COMMAND = 10_000;
const LINES_PER_COMMAND = 2000;
const LARGE = { timeoutSeconds: 300, maxBytes: 256 * 1024 * 1024 };

function slicesOf<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}

export interface Shell {
  run(command: Command): Promise<Output>;
}

export class WorkingFolder {
  readonly #shell: Shell;
  readonly #path: string;

  constructor(shell: Shell, path: string) {
    this.#shell = shell;
    this.#path = path;
  }

  /** Makes the folder, and runs the lines in it, which may call the functions of change-folder.sh. Throws at the first that fails. */
  async change(purpose: string, lines: string[]): Promise<void> {
    for (const some of slicesOf(lines, LINES_PER_COMMAND)) {
      const commands = some.map((line) => `${line} || exit`).join('\n');
      const script = fillShell(changeTemplate, { folder: quote(this.#path), commands });
      const output = await this.#shell.run({ purpose, script, ...LARGE });
      if (output.status !== 0)
        throw problem(
          'refused',
          `Jobdeck could not write in ${this.#path}: ${complaint(output)}`,
          'Check your quota and the folder’s permissions.',
        );
    }
  }

  remove(purpose: string, paths: string[]): Promise<void> {
    return this.change(
      purpose,
      slicesOf(paths, PATHS_PER_CALL).map((some) => commandLine(['rm', '-rf', ...some])),
    );
  }

  async records(workflow: Pick<Workflow, 'name'>): Promise<{ records: TaskRecords; warnings: string[] }> {
    const state = quote(`${this.#path}/${stateFolder(workflow)}`);
    const output = await this.#shell.run({
      purpose: 'Read what a workflow has done before',
      script: fillShell(recordsTemplate, { state }),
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

  async outputsOfOthers(workflow: Pick<Workflow, 'name'>): Promise<string[]> {
    const { stdout } = await this.#shell.run({
      purpose: 'Read what other workflows have made',
      script: fillShell(outputsTemplate, { folder: quote(this.#path), state: quote(stateFolder(workflow)) }),
      ...LARGE,
    });
    return stdout.split('\n').slice(0, -1);
  }

  async missingAmong(paths: Set<string>): Promise<Set<string>> {
    const missing = new Set<string>();
    const isThere = await this.#ask('Look for a workflow’s files', 'jd_absent', paths, (path) =>
      missing.add(path),
    );
    return isThere ? missing : paths;
  }

  async marksOf(paths: Set<string>): Promise<Map<string, string>> {
    const marks = new Map<string, string>();
    await this.#ask('Compare a workflow’s inputs', 'jd_marks', paths, (line) => {
      const mark = markIn(line);
      if (mark) marks.set(...mark);
    });
    return marks;
  }

  /** The SHA-256 of each file that can be read. */
  async checksumsOf(paths: Set<string>): Promise<Map<string, string>> {
    const checksums = new Map<string, string>();
    await this.#ask('Compare a project with its working folder', 'jd_checksums', paths, (line) =>
      checksums.set(line.slice(66), line.slice(0, 64)),
    );
    return checksums;
  }

  /** By name, the files of one line that match. */
  async textsAt(pattern: string): Promise<Map<string, string>> {
    const { stdout } = await this.#shell.run({
      purpose: 'Read which files earlier runs had',
      script: fillShell(textsTemplate, { folder: quote(this.#path), pattern: globWord(pattern) }),
      ...LARGE,
    });
    return new Map(
      Array.from(stdout.matchAll(/(?<![^\n])(\S+) ([^\n]*)/g), ([, name, text]) => [name!, text!]),
    );
  }

  /** A row for each file that matches. */
  async rowsMatching(pattern: string): Promise<string[][]> {
    const word = globWord(asArgument(pattern));
    const { stdout } = await this.#shell.run({
      purpose: 'List the files of a fan-out',
      script: fillShell(listTemplate, { folder: quote(this.#path), pattern: word }),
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
    shellFunction: 'jd_absent' | 'jd_marks' | 'jd_checksums',
    paths: Set<string>,
    onLine: (line: string) => void,
  ): Promise<boolean> {
    for (const some of slicesOf([...paths], PATHS_PER_COMMAND)) {
      const calls = slicesOf(some, PATHS_PER_CALL).map((few) => commandLine([shellFunction, ...few]));
      const script = fillShell(checkTemplate, {
        marks: withoutComments(markFunctions + checksumFunctions),
        folder: quote(this.#path),
        calls: calls.join('\n'),
      });
      const { status, stdout } = await this.#shell.run({ purpose, script, ...LARGE });
      if (status !== 0) return false;
      for (const line of stdout.split('\n').slice(0, -1)) onLine(line);
    }
    return true;
  }
}
