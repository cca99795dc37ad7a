import { setImmediate as nextTurn } from 'node:timers/promises';
import { engineGone } from '../../shared/api/client.ts';
import type { Db } from './database.ts';

const TURN_MS = 40;

/** Does long work on the engine's own connection, and serves clients in between. `work` returns whether more is left. */
export async function inTurns(db: Db, work: (hasTime: () => boolean) => boolean): Promise<void> {
  for (; ; await nextTurn()) {
    if (!db.open) throw engineGone();
    const deadline = performance.now() + TURN_MS;
    if (!work(() => performance.now() < deadline)) return;
  }
}
