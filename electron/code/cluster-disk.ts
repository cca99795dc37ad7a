import { posix } from 'node:path';
import {
  commandLine,
  complaint,
  nonEmptyLines,
  type Output,
  quote,
  withoutComments,
} from '../../shared/format/shell.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { parseStats, remoteScript, type Stat } from '../transfer/remote-stat.ts';
import { inBatches } from '../transfer/side.ts';
import checksums from './checksums.sh?raw';
import functions from './cluster-disk.sh?raw';
import {
  GIT_OPTIONS,
  GIT_VARIABLES,
  MAX_GIT_BYTES,
  noProject,
  type ProjectDisk,
  unreadable,
} from './project-disk.ts';

const FUNCTIONS = remoteScript([]) + withoutComments(checksums + functions);
const PATHS_PER_COMMAND = 1000;
const NO_FOLDER = 90;

export class ClusterDisk implements ProjectDisk {
  readonly name: string;
  readonly #link: ClusterContext['link'];
  readonly root: string;

  constructor({ link, record }: ClusterContext, root: string) {
    this.name = `${root} on ${record.name}`;
    this.#link = link;
    this.root = root;
  }

  async entriesOf(folders: string[], limit: number): Promise<Stat[]> {
    let entries: Stat[] = [];
    for (const batch of inBatches(folders, PATHS_PER_COMMAND)) {
      if (entries.length > limit) break;
      const places = batch.map((folder) => `./${folder}/.`);
      const list = (): Promise<string> => this.#ask(['jd_entries', limit + 1, ...places]);
      // A file that is removed between find and stat fails one listing, and an unreadable one fails both.
      entries = entries.concat(parseStats(await list().catch(list)));
    }
    return entries.map((entry) => ({ ...entry, path: posix.normalize(entry.path) }));
  }

  textsOf(files: string[]): Promise<string[]> {
    return this.#forEach('jd_texts', files, (text) => text.split('\0').slice(0, -1));
  }

  targetsOf(links: string[]): Promise<string[]> {
    return this.#forEach('jd_targets', links, (text) => text.split('\0').slice(0, -1));
  }

  checksumsOf(files: string[]): Promise<string[]> {
    return this.#forEach('jd_checksums', files, (text) =>
      nonEmptyLines(text).map((line) => line.slice(0, 64)),
    );
  }

  async git(folder: string, words: string[]): Promise<string | null> {
    const variables = Object.entries(GIT_VARIABLES).map((pair) => pair.join('='));
    const { status, stdout } = await this.#run(
      `cd ${quote(`./${folder}`)} && ${commandLine(['env', ...variables, 'git', ...GIT_OPTIONS, ...words])}`,
    );
    return status === 0 ? stdout : null;
  }

  async #forEach(name: string, paths: string[], read: (text: string) => string[]): Promise<string[]> {
    const answers: string[] = [];
    for (const batch of inBatches(paths, PATHS_PER_COMMAND))
      answers.push(...read(await this.#ask([name, ...batch.map((path) => `./${path}`)])));
    return answers;
  }

  async #ask(call: (string | number)[]): Promise<string> {
    const output = await this.#run(FUNCTIONS + commandLine(call));
    if (output.status !== 0) throw unreadable(this.name, complaint({ ...output, stdout: '' }));
    return output.stdout;
  }

  async #run(script: string): Promise<Output> {
    const output = await this.#link.run({
      purpose: 'Read a project’s folder',
      script: `cd ${quote(this.root)} || exit ${NO_FOLDER}\n${script}`,
      timeoutSeconds: 300,
      maxBytes: MAX_GIT_BYTES,
    });
    if (output.status === NO_FOLDER) throw noProject(this.name);
    return output;
  }
}
