import { isDeepStrictEqual } from 'node:util';
import type { ClusterStore } from '../store/cluster-store.ts';
import type { ClusterRecord } from '../store/records.ts';

/** Polls of plain processes come every second, and their time alone is not worth a write each. */
const SAVE_CHECKED_EVERY_MS = 4000;

/** One cluster's record, written to the store as it changes. */
export class StoredCluster {
  readonly #store: ClusterStore;
  #saved: ClusterRecord;
  record: ClusterRecord;

  constructor(record: ClusterRecord, store: ClusterStore) {
    this.record = this.#saved = record;
    this.#store = store;
  }

  update(change: Partial<ClusterRecord>): void {
    const record = { ...this.record, ...change };
    const isRecent = (record.checkedAt ?? 0) - (this.#saved.checkedAt ?? 0) < SAVE_CHECKED_EVERY_MS;
    if (!isRecent || !isDeepStrictEqual({ ...record, checkedAt: 0 }, { ...this.#saved, checkedAt: 0 })) {
      this.#store.save(record);
      this.#saved = record;
    }
    this.record = record;
  }
}
