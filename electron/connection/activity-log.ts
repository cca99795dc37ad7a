import type { Activity, ActivityEntry } from '../../shared/api/activity.ts';
import { problem } from '../../shared/model/failure.ts';

const MAX_ENTRIES = 5000;
const MAX_SCRIPT_CHARACTERS = 16 * 1024 * 1024;
const MINUTE = 60_000;
const MINUTES_SHOWN = 60;

interface Tally {
  logins: number;
  callsByMinute: Map<number, number>;
}

/** The latest remote commands. Kept in memory only, as scripts may hold what users would not want stored twice. */
export class ActivityLog {
  readonly #entries: { entry: ActivityEntry; script: string }[] = [];
  readonly #tallies = new Map<string, Tally>();
  readonly #firstMinute = Math.floor(Date.now() / MINUTE);
  readonly #onRecord: (entry: Omit<ActivityEntry, 'id'>) => void;
  #scriptCharacters = 0;
  #lastId = 0;

  constructor(onRecord: (entry: Omit<ActivityEntry, 'id'>) => void = () => {}) {
    this.#onRecord = onRecord;
  }

  recordLogin(cluster: string): void {
    this.#tally(cluster).logins++;
  }

  record(entry: Omit<ActivityEntry, 'id'>, script: string): void {
    this.#onRecord(entry);
    this.#entries.push({ entry: { ...entry, id: ++this.#lastId }, script });
    this.#scriptCharacters += script.length;
    while (this.#entries.length > MAX_ENTRIES || this.#scriptCharacters > MAX_SCRIPT_CHARACTERS) {
      this.#scriptCharacters -= this.#entries.shift()?.script.length ?? 0;
    }
    const { callsByMinute } = this.#tally(entry.cluster);
    const minute = Math.floor(Date.parse(entry.startedAt) / MINUTE);
    callsByMinute.set(minute, (callsByMinute.get(minute) ?? 0) + entry.schedulerCalls);
    for (const old of callsByMinute.keys()) if (old <= minute - MINUTES_SHOWN) callsByMinute.delete(old);
  }

  report(cluster: string | undefined, schedulerOnly: boolean): Activity {
    const tallies = [...this.#tallies]
      .filter(([name]) => (cluster ?? name) === name)
      .map(([, tally]) => tally);
    const total = (count: (tally: Tally) => number): number =>
      tallies.reduce((sum, tally) => sum + count(tally), 0);
    const lastMinute = Math.floor(Date.now() / MINUTE);
    const firstMinute = Math.max(this.#firstMinute, lastMinute - MINUTES_SHOWN + 1);
    return {
      entries: this.#entries
        .map(({ entry }) => entry)
        .filter(
          (entry) =>
            (cluster ?? entry.cluster) === entry.cluster && (!schedulerOnly || entry.schedulerCalls > 0),
        )
        .toReversed(),
      minutes: Array.from({ length: lastMinute - firstMinute + 1 }, (_, offset) => ({
        minute: new Date((firstMinute + offset) * MINUTE).toISOString(),
        schedulerCalls: total((tally) => tally.callsByMinute.get(firstMinute + offset) ?? 0),
      })),
      logins: total((tally) => tally.logins),
    };
  }

  script(id: number): string {
    const found = this.#entries.find(({ entry }) => entry.id === id);
    if (!found) throw problem('not-found', 'That command is no longer kept.', 'Choose a more recent one.');
    return found.script;
  }

  #tally(cluster: string): Tally {
    const tally = this.#tallies.get(cluster) ?? { logins: 0, callsByMinute: new Map<number, number>() };
    this.#tallies.set(cluster, tally);
    return tally;
  }
}
