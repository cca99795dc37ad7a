import type { PlannedFile } from './plan.ts';
import { ahead, type Side, type Stretch } from './side.ts';

const MB = 1024 * 1024;
const LEAST_SECTION_BYTES = 8 * MB;
const MAX_SECTIONS = 16;

const sectionBytes = ({ bytes }: PlannedFile): number =>
  Math.max(LEAST_SECTION_BYTES, Math.ceil(bytes / MAX_SECTIONS / MB) * MB);

function sectionsOf(file: PlannedFile, path: string): Stretch[] {
  const size = sectionBytes(file);
  return Array.from({ length: Math.ceil(file.bytes / size) || 1 }, (_, at) => ({
    path,
    start: at * size,
    bytes: Math.min(size, file.bytes - at * size),
  }));
}

/** One byte more shows a file that is too long. */
function withNextByte(sections: Stretch[]): Stretch[] {
  const last = sections.at(-1)!;
  return sections.with(-1, { ...last, bytes: last.bytes + 1 });
}

/**
 * Compares partial files with their originals by SHA-256. A large file has a checksum for each section, so that the receiver
 * can work on those while the rest arrives. The originals are read only at the end, which shows any change during the copy.
 */
export class Verification {
  readonly #from: Side;
  readonly #to: Side;
  readonly #early = new Map<PlannedFile, Promise<string[]>[]>();

  constructor(from: Side, to: Side) {
    this.#from = from;
    this.#to = to;
  }

  /** Call as the partial file grows. */
  reached(file: PlannedFile, size: number): void {
    const early = this.#early.get(file) ?? [];
    // The last section is left for the end.
    while ((early.length + 1) * sectionBytes(file) <= Math.min(size, file.bytes - 1)) {
      early.push(ahead(this.#to.digests([sectionsOf(file, file.partial)[early.length]!])));
      this.#early.set(file, early);
    }
  }

  /** The files that arrived as they are now, each with the checksums of its sections. */
  async soundAmong(files: PlannedFile[]): Promise<Map<PlannedFile, string[]>> {
    const originals = files.map((file) => sectionsOf(file, file.path));
    const remaining = files.map((file) =>
      withNextByte(sectionsOf(file, file.partial).slice(this.#early.get(file)?.length)),
    );
    const [sent, late, early] = await Promise.all([
      digestsBy(this.#from, originals),
      digestsBy(this.#to, remaining),
      Promise.all(files.map(async (file) => (await Promise.all(this.#early.get(file) ?? [])).flat())),
    ]);
    const isSound = (at: number): boolean => sent[at]!.join() === [...early[at]!, ...late[at]!].join();
    return new Map(files.flatMap((file, at) => (isSound(at) ? [[file, sent[at]!] as const] : [])));
  }

  /** Those of these sound files whose names are held by other content. */
  async differingAmong(files: PlannedFile[], sound: Map<PlannedFile, string[]>): Promise<PlannedFile[]> {
    const sections = files.map((file) => withNextByte(sectionsOf(file, file.target)));
    const there = await digestsBy(this.#to, sections);
    return files.filter((file, at) => there[at]!.join() !== sound.get(file)!.join());
  }
}

async function digestsBy(side: Side, sections: Stretch[][]): Promise<string[][]> {
  const digests = await side.digests(sections.flat());
  return sections.map(({ length }) => digests.splice(0, length));
}
