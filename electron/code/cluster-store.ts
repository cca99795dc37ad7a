// Builds the commands of store.sh and reads their replies.
import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { commandLine, complaint, nonEmptyLines, quote, withoutComments } from '../../shared/format/shell.ts';
import { problem } from '../../shared/model/failure.ts';
import { randomKey } from '../../shared/model/request.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import type { CodePlace } from '../store/records.ts';
import checksums from './checksums.sh?raw';
import type { CodeFile, Manifest, Symlink } from './manifest.ts';
import ownCopy from './own-copy.sh?raw';
import { codeFolder, listsFolder, storeFolder } from './place.ts';
import functions from './store.sh?raw';

const OWN_COPY_FUNCTIONS = withoutComments(checksums + ownCopy);
/** For the largest project, on a busy parallel file system. */
const TIMEOUT_SECONDS = 1800;
const NO_PROJECT = 90;

type Call = string[];

const ownCopyCall = (place: CodePlace): Call => [
  'jd_own_code',
  codeFolder(place),
  `${listsFolder(place)}/shared`,
];

/** For the wrapper, before anything of the user's runs. */
export function ownCopyShell(place: CodePlace): { functions: string; call: string } {
  return { functions: OWN_COPY_FUNCTIONS.trimEnd(), call: commandLine(ownCopyCall(place)) };
}

/** A link that leaves the project must lead to the same place from the job's folder, which lies deeper. */
function fromJobFolder(place: CodePlace, { path, target }: Symlink): string {
  const fromTop = posix.join(posix.dirname(path), target);
  const leaves = !posix.isAbsolute(target) && `${fromTop}/`.startsWith('../');
  return leaves ? `${place.project}/${fromTop}` : target;
}

export interface Placed {
  /** The links that led nowhere, and now lead to empty folders. */
  made: string[];
  /** The files of the snapshot that an earlier attempt has changed. They are left as they are. */
  changed: string[];
}

export interface Lack {
  /** The objects that the store does not have, or has damaged. */
  lacking: string[];
}

export interface Layout extends Manifest {
  /** Paths that lead to the project's own folder. */
  links: string[];
  /** The files are copies from the start. */
  isPrivate: boolean;
}

/** An archive of objects: one that has been uploaded, or a small one that goes along. */
export type Pack = { path: string } | { base64: string };

const takeIn = (pack: Pack): Call =>
  'path' in pack ? ['jd_take_in', 'jd_unpack', pack.path] : ['jd_take_in', 'jd_unpack_text', pack.base64];

/** One snapshot's way into one folder of a project on the cluster. */
export class ClusterStore {
  readonly #cluster: ClusterContext;
  readonly #place: CodePlace;
  /** The name of the list of files that was sent last. */
  #list = '';

  constructor(cluster: ClusterContext, place: CodePlace) {
    this.#cluster = cluster;
    this.#place = place;
  }

  async offer(files: CodeFile[], pack?: Pack): Promise<Lack> {
    const calls = [...this.#send(files, pack), ['jd_lacking', this.#list]];
    return { lacking: await this.#run('Ask which files of a project the cluster lacks', calls) };
  }

  /** Takes what the last list lacks. Returns the objects, by path, of the files that have changed since they were listed. */
  async copyFrom(folder: string): Promise<Map<string, string>> {
    const lines = await this.#run('Keep a copy of a project’s new files', [
      ['jd_take_in', 'jd_copy_from', folder, this.#list],
    ]);
    return new Map(
      lines.map((line) => [line.slice(line.indexOf('/') + 1), line.slice(0, line.indexOf(' '))]),
    );
  }

  /** In one request. The folder is left alone unless the store, with the pack, has every object. */
  async place({ files, symlinks, links, isPrivate }: Layout, pack?: Pack): Promise<Placed & Lack> {
    const place = this.#place;
    const lasting = (path: string): string => posix.join(place.project, path);
    const said = await this.#run('Lay out a job’s code', [
      ...this.#send(files, pack),
      ['jd_stop_if_lacking', this.#list],
      ['jd_place', this.#list],
      ...symlinks.map((link) => ['jd_symlink', `./${link.path}`, fromJobFolder(place, link)]),
      ...links.flatMap((path, at) => [
        ['jd_make_lasting', `${at}`, lasting(path)],
        ['jd_symlink', `./${path}`, lasting(path)],
      ]),
      ...(isPrivate ? [ownCopyCall(place)] : []),
    ]);
    return {
      lacking: said[0] === 'lacking' ? said.slice(1) : [],
      made: links.filter((_, at) => said.includes(`made ${at}`)),
      changed: said.flatMap((line) => /^changed (.*)/s.exec(line)?.[1] ?? []),
    };
  }

  async share(): Promise<void> {
    await this.#run('Share the unchanged code of an ended job', [['jd_share']], false);
  }

  #send(files: CodeFile[], pack: Pack | undefined): Call[] {
    const lines = files.map(({ object, path }) => `${object} ./${path}\n`).join('');
    const list = `code.${hash('sha256', lines).slice(0, 16)}`;
    const sending = list === this.#list ? [] : [['jd_keep_list', list, lines], ['jd_prune']];
    this.#list = list;
    return pack ? [...sending, takeIn(pack)] : sending;
  }

  async #run(purpose: string, calls: Call[], mayCreate = this.#place.create): Promise<string[]> {
    const { link, record } = this.#cluster;
    const { project } = this.#place;
    const variables = {
      jd_store: storeFolder(this.#place),
      jd_lists: listsFolder(this.#place),
      jd_folder: codeFolder(this.#place),
      jd_tag: randomKey(),
    };
    const scriptOf = (some: Call[]): string =>
      [
        OWN_COPY_FUNCTIONS + withoutComments(functions),
        ...Object.entries(variables).map(([name, value]) => `${name}=${quote(value)}`),
        mayCreate ? `mkdir -p ${quote(project)} || exit` : `[ -d ${quote(project)} ] || exit ${NO_PROJECT}`,
        ...some.map((call) => `${commandLine(call)} || exit`),
      ].join('\n');
    const output = await link.run({
      purpose,
      script: scriptOf(calls),
      // The user's files do not belong in the activity log.
      shownScript: scriptOf(
        calls.map((call) => (call[1] === 'jd_unpack_text' ? call.with(2, 'ARCHIVE') : call)),
      ),
      timeoutSeconds: TIMEOUT_SECONDS,
    });
    if (output.status === 0) return nonEmptyLines(output.stdout);
    throw output.status === NO_PROJECT
      ? problem(
          'no-workdir',
          `The project’s folder ${project} does not exist on ${record.name}.`,
          'Create it, or choose another.',
          'workdir',
        )
      : problem(
          'storage',
          `Jobdeck could not write in ${project} on ${record.name}: ${complaint({ ...output, stdout: '' })}`,
          'Check your quota and the folder’s permissions, then run the job again.',
        );
  }
}
