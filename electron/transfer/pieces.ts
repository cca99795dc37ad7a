// Cuts what is to be copied into requests of pieces.sh. Small files share a piece, and a large one takes many. No I/O.
import { commandLine } from '../../shared/format/shell.ts';
import { hiddenPart } from './partial-names.ts';
import { fromOneFolder } from './remote-stat.ts';
import type { Chunk, PartialFile, Stretch } from './side.ts';
import { tarOf } from './tar.ts';

const BLOCK_BYTES = 16 * 1024;
/** What a file costs beside its content. It also limits the length of a command. */
const FILE_BYTES = 1024;

export interface Piece {
  script: string;
  input?: Buffer;
  /** How much of the link it takes. */
  load: number;
}

export interface WritingPiece extends Piece {
  /** The bytes that it adds to each file. */
  shares: { file: PartialFile; bytes: number }[];
}

export interface ReadingPiece extends Piece {
  /** Where there are several, the reply is theirs only if it has their exact length. */
  shares: (Stretch & { at: number })[];
  /** Bytes at the start of the reply that were not asked for. */
  skipped: number;
}

interface Held {
  file: PartialFile;
  /** The size of the file before these bytes; null if it is yet to be made. */
  start: number | null;
  data: Buffer[];
}

function writingPiece(held: Held[]): WritingPiece {
  const contents = held.map(({ data }) => Buffer.concat(data));
  const shares = held.map(({ file }, at) => ({ file, bytes: contents[at]!.length }));
  const { file, start } = held[0]!;
  const piece = (words: (string | number)[], input: Buffer): WritingPiece => ({
    script: commandLine(words),
    input,
    load: input.length,
    shares,
  });
  if (start !== null) return piece(['jd_append', file.path, start], contents[0]!);
  const { folder, names } = fromOneFolder(held.map((each) => each.file.path));
  const files = names.map((path, at) => ({ path, mode: held[at]!.file.mode, data: contents[at]! }));
  const hidden = held.flatMap(({ file: { path } }) => (hiddenPart(path) === path ? [] : hiddenPart(path)));
  return piece(['jd_create', folder, hidden[0] ?? folder], tarOf(files));
}

/** `size` tells how large a piece should be at the time. */
export async function* writingPieces(
  files: PartialFile[],
  batches: AsyncIterable<Chunk[]>,
  size: () => number,
): AsyncIterable<WritingPiece> {
  const sizes = files.map((file) => file.size);
  let held: Held[] = [];
  let room = size();
  function* flush(): Iterable<WritingPiece> {
    if (held.length > 0) yield writingPiece(held);
    [held, room] = [[], size()];
  }
  function* add({ at, data }: Chunk): Iterable<WritingPiece> {
    const file = files[at]!;
    let rest = data;
    do {
      if (held.at(-1)?.file !== file) {
        const start = sizes[at] ?? null;
        // Only new files can share a piece, and the rest of one that is cut would need a piece to itself.
        if (start !== null || held[0]?.start !== null || rest.length + FILE_BYTES > room) yield* flush();
        held.push({ file, start, data: [] });
        if (start === null) room -= FILE_BYTES;
      }
      const taken = rest.subarray(0, Math.max(0, room));
      held.at(-1)!.data.push(taken);
      sizes[at] = (sizes[at] ?? 0) + taken.length;
      room -= taken.length;
      rest = rest.subarray(taken.length);
      if (room <= 0) yield* flush();
    } while (rest.length > 0);
  }
  for await (const batch of batches) for (const chunk of batch) yield* add(chunk);
  yield* flush();
}

/** For a stretch of one file, which may since have grown or shrunk. */
export function blocksPiece(share: ReadingPiece['shares'][number]): ReadingPiece {
  const { path, start, bytes } = share;
  const skipped = start % BLOCK_BYTES;
  const count = Math.max(1, Math.ceil((skipped + bytes) / BLOCK_BYTES));
  return {
    script: commandLine(['jd_read_blocks', path, BLOCK_BYTES, (start - skipped) / BLOCK_BYTES, count]),
    load: bytes,
    shares: [share],
    skipped,
  };
}

function wholeFilesPiece(shares: ReadingPiece['shares']): ReadingPiece {
  if (shares.length === 1) return blocksPiece(shares[0]!);
  const { folder, names } = fromOneFolder(shares.map(({ path }) => path));
  const load = shares.reduce((sum, { bytes }) => sum + bytes, 0);
  // One byte more shows that a file has grown.
  return { script: commandLine(['jd_read_whole', folder, load + 1, ...names]), load, shares, skipped: 0 };
}

/** `ended` holds the positions of the files that have turned out shorter, and may grow meanwhile. */
export function* readingPieces(
  stretches: Stretch[],
  size: () => number,
  ended: Set<number>,
): Iterable<ReadingPiece> {
  let held: ReadingPiece['shares'] = [];
  let load = 0;
  for (const [at, { path, start, bytes }] of stretches.entries()) {
    const isWhole = start === 0 && bytes <= size();
    if (held.length > 0 && (!isWhole || load + bytes > size())) {
      yield wholeFilesPiece(held);
      [held, load] = [[], 0];
    }
    if (isWhole) {
      held.push({ at, path, start, bytes });
      load += bytes + FILE_BYTES;
      continue;
    }
    for (let from = start; from < start + bytes && !ended.has(at);) {
      const to = Math.min(start + bytes, Math.ceil((from + size()) / BLOCK_BYTES) * BLOCK_BYTES);
      yield blocksPiece({ at, path, start: from, bytes: to - from });
      from = to;
    }
  }
  if (held.length > 0) yield wholeFilesPiece(held);
}
