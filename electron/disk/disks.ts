// Each cluster's disks. They are asked about only when someone wants to know, and never by the poll.
import { type Disk, type DiskReport, MAX_ADDED_FOLDERS } from '../../shared/model/disk.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Freshness } from '../../shared/model/freshness.ts';
import { type AskedCluster, remotePath } from '../jobs/cluster-context.ts';
import { FOLDER_ANSWERS_WITHIN_SECONDS } from '../queries/hung-folders.ts';
import { ThrottledQuery } from '../queries/throttled-query.ts';
import { ClusterNotes } from '../store/cluster-notes.ts';
import type { Db } from '../store/database.ts';
import { type Place, placesOf } from './places.ts';
import { askDisks, type Caution, type FolderAnswer, NO_CAUTION } from './probe.ts';

/** It is stored, so that it can be shown without a connection. */
interface Reading {
  checkedAt: string;
  disks: Disk[];
  caution: Caution;
}

const TROUBLES: Record<FolderAnswer['state'], string | null> = {
  answered: null,
  slow: `Its quotas did not answer in ${FOLDER_ANSWERS_WITHIN_SECONDS} s.`,
  missing: 'It does not exist, or you may not enter it.',
  hung: `It did not answer in ${FOLDER_ANSWERS_WITHIN_SECONDS} s. Its file system may be down.`,
  spared: 'It was not asked, as an earlier question is still stuck on a file system.',
};

/** The same for folders whose files count against the same limits. */
function limitsKey({ mount, quotas }: FolderAnswer): string {
  const limits = quotas.map(({ owner, name, bytes }) =>
    // The size that `df` gives may vary from moment to moment.
    owner === 'disk' ? bytes.hardLimit?.toPrecision(2) : [owner, name],
  );
  return JSON.stringify([mount, limits]);
}

/** Leaves out the folders that Jobdeck only tried, if they are not there or add nothing. */
export function disksOf(
  places: Place[],
  answers: Map<string, FolderAnswer>,
  before: Disk[],
  checkedAt: string,
): Disk[] {
  const seen = new Set<string>();
  return places.flatMap(({ folder, label, isAdded }): Disk[] => {
    const answer = answers.get(folder)!;
    const { state, quotas } = answer;
    const earlier = before.find((disk) => disk.label === label);
    const isRepeated = answer.mount !== null && seen.has(limitsKey(answer));
    seen.add(limitsKey(answer));
    if (!isAdded && (state === 'missing' || isRepeated || (state === 'spared' && !earlier))) return [];
    const isRead = state === 'answered' || state === 'missing' || (state === 'slow' && !earlier?.checkedAt);
    const figures = isRead ? { quotas, checkedAt } : (earlier ?? { quotas: [], checkedAt: null });
    const path = answer.path ?? earlier?.path ?? folder;
    return [{ ...figures, label, path, isAdded, trouble: TROUBLES[state] }];
  });
}

export class Disks {
  readonly #readings: ClusterNotes<Reading>;
  readonly #added: ClusterNotes<string[]>;
  readonly #questions = new WeakMap<AskedCluster, ThrottledQuery<void>>();

  constructor(db: Db) {
    this.#readings = new ClusterNotes(db, 'disks');
    this.#added = new ClusterNotes(db, 'watched-folders');
  }

  async report(cluster: AskedCluster, freshness: Freshness): Promise<DiskReport> {
    const { name } = cluster.record;
    const question = this.#questionOf(cluster);
    if (cluster.link.state === 'connected') await question.refresh(freshness);
    const reading = this.#readings.get(name);
    const added = this.#added.get(name) ?? [];
    return {
      cluster: name,
      disks: reading?.disks.filter(({ isAdded, label }) => !isAdded || added.includes(label)) ?? [],
      checkedAt: reading?.checkedAt ?? null,
      error: question.error,
    };
  }

  async watch(cluster: AskedCluster, path: string, isWatched: boolean): Promise<void> {
    const { name } = cluster.record;
    const folder = remotePath(cluster, path);
    const added = this.#added.get(name) ?? [];
    const others = added.filter((other) => other !== folder);
    if (!isWatched && !added.includes(folder))
      throw problem(
        'not-found',
        `You have not added ${folder}.`,
        'Only added folders can be removed.',
        'path',
      );
    if (others.length >= MAX_ADDED_FOLDERS)
      throw problem('invalid', `You can add ${MAX_ADDED_FOLDERS} folders.`, 'Remove one first.', 'path');
    this.#added.save(name, isWatched ? [...others, folder] : others);
    if (isWatched) await this.#questionOf(cluster).outdate();
  }

  #questionOf(cluster: AskedCluster): ThrottledQuery<void> {
    const question = this.#questions.get(cluster) ?? new ThrottledQuery(() => this.#read(cluster));
    this.#questions.set(cluster, question);
    return question;
  }

  async #read(cluster: AskedCluster): Promise<void> {
    const { name } = cluster.record;
    const before = this.#readings.get(name);
    const places = placesOf(cluster, this.#added.get(name) ?? []);
    const asked = places.map(({ folder }) => folder);
    const { folders, caution } = await cluster.link.query(askDisks(asked, before?.caution ?? NO_CAUTION));
    const checkedAt = new Date().toISOString();
    const disks = disksOf(places, folders, before?.disks ?? [], checkedAt);
    this.#readings.save(name, { checkedAt, disks, caution });
  }
}
