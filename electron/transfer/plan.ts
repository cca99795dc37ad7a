// Works out what a transfer has to copy. Nothing is written here.
import { posix } from 'node:path';
import { problem } from '../../shared/model/failure.ts';
import {
  type Existing,
  lastName,
  MAX_TRANSFER_ENTRIES,
  type TransferItem,
} from '../../shared/model/files.ts';
import { isPartial, partialName } from './partial-names.ts';
import type { Stat } from './remote-stat.ts';
import { nameIdentity, safeName } from './safe-name.ts';
import { type Found, type Side, tooManyFiles } from './side.ts';

export interface TransferSpec {
  /** A later try with the same key goes on from what an interrupted one has left. */
  key: string;
  items: TransferItem[];
  /** Gives what is really copied, where `items` only names it. */
  findItems?: () => Promise<TransferItem[]>;
  /** Receives the items. */
  folder: string;
  createFolder: boolean;
  existing: Existing;
  /** A source that is not there is reported, and is no failure. */
  mayBeMissing?: boolean;
  /** Checksums by path of the files that this or an earlier transfer wrote. They are replaced without asking while they are unchanged. */
  written?: Map<string, string>;
  /** May throw to keep different files from being replaced. */
  beforeReplacing?: (paths: string[]) => void;
}

/** `path` is on the sending side, and `name` inside the receiving folder. */
interface Source extends Stat {
  name: string;
}

export interface PlannedFile extends Source {
  target: string;
  partial: string;
  /** A different file has the name. */
  isConflict: boolean;
}

export interface Plan {
  folders: string[];
  files: PlannedFile[];
  unchanged: number;
  missing: string[];
  /** Paths on the sending side. */
  unreadable: string[];
  vanished: string[];
  notes: string[];
}

async function contentsOf(from: Side, folder: Source): Promise<Source[]> {
  const inside = (await from.walk(folder.path))
    .filter(({ path }) => !isPartial(path))
    .map((stat) => ({
      ...stat,
      name: `${folder.name}/${stat.path}`,
      path: from.join(folder.path, stat.path),
    }));
  // A link to a file is copied as that file. One to a folder could lead anywhere, or in a circle.
  const links = inside.filter(({ kind }) => kind === 'link');
  const targets = await from.inspect(links.map(({ path }) => path));
  links.forEach((link, at) => targets[at]?.kind === 'file' && Object.assign(link, targets[at]));
  return inside;
}

async function findSources(from: Side, spec: TransferSpec, plan: Plan): Promise<Source[]> {
  const items = (await spec.findItems?.()) ?? spec.items;
  if (items.length > MAX_TRANSFER_ENTRIES) throw tooManyFiles();
  const paths = items.map((item) => item.from);
  const [found, mayRead] = await Promise.all([from.inspect(paths), from.mayRead(paths)]);
  const sources: Source[] = [];
  for (const [at, { from: path, to }] of items.entries()) {
    const stat = found[at];
    if (stat?.kind === 'file' || stat?.kind === 'folder') {
      const source = { ...stat, name: to ?? lastName(path) };
      sources.push(source, ...(stat.kind === 'folder' && mayRead[at] ? await contentsOf(from, source) : []));
    } else if (spec.mayBeMissing) plan.missing.push(path);
    else
      throw problem('not-found', `There is no file or folder ${path} on ${from.place}.`, 'Check the path.');
    if (sources.length > MAX_TRANSFER_ENTRIES) throw tooManyFiles();
  }
  return sources;
}

function whyLeftOut({ kind, name }: Source): string | null {
  if (name.includes('\uFFFD')) return 'its name is not UTF-8 text';
  if (kind === 'link') return 'it is a link to a folder, or to nothing';
  return kind === 'other' ? 'it is not an ordinary file' : null;
}

/** Those that can be received, under the names they get. */
function nameSources(sources: Source[], to: Side, { notes }: Plan): Source[] {
  const named = new Map<string, Source>();
  for (const source of sources) {
    const name = safeName(source.name, to.platform);
    if (name === null)
      throw problem(
        'invalid',
        `“${source.name}” would not be inside the chosen folder.`,
        'Copy something else.',
      );
    const identity = nameIdentity(name, to.platform);
    const twin = named.get(identity);
    if (twin?.path === source.path || (twin?.kind === 'folder' && source.kind === 'folder')) continue;
    if (twin?.name === name)
      throw problem(
        'invalid',
        `Both ${twin.path} and ${source.path} would become ${name}.`,
        'Rename one, or copy the folders that hold them.',
      );
    const why = whyLeftOut(source) ?? (twin && `${to.place} cannot tell its name from ${twin.name}`);
    if (why) notes.push(`${source.name} was left out: ${why}.`);
    else named.set(identity, { ...source, name });
    if (!why && name !== source.name) notes.push(`${source.name} is called ${name} on ${to.place}.`);
  }
  return [...named.values()];
}

async function readableAmong(from: Side, sources: Source[], plan: Plan): Promise<Source[]> {
  const mayRead = await from.mayRead(sources.map(({ path }) => path));
  const shut = sources.filter((_, at) => !mayRead[at]).map(({ path }) => path);
  const found = await from.inspect(shut);
  plan.unreadable = shut.filter((_, at) => found[at]);
  plan.vanished = shut.filter((_, at) => !found[at]);
  return sources.filter((_, at) => mayRead[at]);
}

function foldersAbove(name: string): string[] {
  const parent = posix.dirname(name);
  return parent === '.' ? [] : [...foldersAbove(parent), parent];
}

async function identicalAmong(from: Side, to: Side, files: PlannedFile[]): Promise<Set<PlannedFile>> {
  const [ours, theirs] = await Promise.all([
    from.digests(files.map(({ path, bytes }) => ({ path, start: 0, bytes }))),
    to.digests(files.map(({ target, bytes }) => ({ path: target, start: 0, bytes }))),
  ]);
  return new Set(files.filter((_, at) => ours[at] === theirs[at]));
}

function refuseObstacle(to: Side, there: Found | null | undefined, wanted: 'file' | 'folder'): void {
  if (!there || (wanted === 'folder' ? there.kind === 'folder' && !there.isLink : there.kind !== 'folder'))
    return;
  throw there.isLink
    ? problem(
        'refused',
        `${there.path} on ${to.place} is a symbolic link, and writing through it could change files outside the chosen folder.`,
        'Choose the folder that it points to, or move it aside.',
      )
    : problem(
        'refused',
        `${there.path} on ${to.place} is in the way of a ${wanted} of that name.`,
        'Move it aside, or choose another folder.',
      );
}

export async function planTransfer(from: Side, to: Side, spec: TransferSpec): Promise<Plan> {
  const plan: Plan = {
    folders: [],
    files: [],
    unchanged: 0,
    missing: [],
    unreadable: [],
    vanished: [],
    notes: [],
  };
  const named = nameSources(await findSources(from, spec, plan), to, plan);
  const total = named.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const side of [from, to]) side.prepare?.(total);
  const sources = await readableAmong(from, named, plan);
  const names = [...new Set(sources.flatMap(({ name }) => [...foldersAbove(name), name]))];
  const [root, ...found] = await to.inspect([
    spec.folder,
    ...names.map((name) => to.join(spec.folder, name)),
  ]);
  if (root ? root.kind !== 'folder' : !spec.createFolder)
    throw problem(
      'no-workdir',
      `There is no folder ${spec.folder} on ${to.place}.`,
      'Create it, or choose another.',
    );
  const there = new Map(names.map((name, at) => [name, found[at]]));

  const files = sources
    .filter(({ kind }) => kind === 'file')
    .map((file): PlannedFile => ({
      ...file,
      target: to.join(spec.folder, file.name),
      partial: to.join(spec.folder, partialName(spec.key, file.name, file.bytes <= to.gathersUpTo)),
      isConflict: Boolean(there.get(file.name)),
    }));
  const sameSize = files.filter(
    ({ name, bytes }) => there.get(name)?.kind === 'file' && there.get(name)?.bytes === bytes,
  );
  const identical = await identicalAmong(from, to, sameSize);
  const toCopy = files.filter((file) => !identical.has(file));
  const newFolders = sources.filter(
    ({ kind, name }) => kind === 'folder' && there.get(name)?.kind !== 'folder',
  );
  const folders = new Set([
    ...[...toCopy, ...newFolders].flatMap(({ name }) => foldersAbove(name)),
    ...newFolders.map(({ name }) => name),
  ]);
  for (const name of folders) refuseObstacle(to, there.get(name), 'folder');
  for (const { name } of toCopy) refuseObstacle(to, there.get(name), 'file');
  return {
    ...plan,
    folders: [
      ...(root || sources.length === 0 ? [] : [spec.folder]),
      ...[...folders].filter((name) => !there.get(name)).map((name) => to.join(spec.folder, name)),
    ],
    files: toCopy,
    unchanged: identical.size,
  };
}
