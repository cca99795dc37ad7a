import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import semver from 'semver';
import { z } from 'zod';
import { DAY_MS } from '../../shared/format/duration.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { UpdateStatus } from '../../shared/api/support.ts';
import { problem, toFailure } from '../../shared/model/failure.ts';
import { fetchLatestRelease, isOnFeedSite, releaseFeed } from './release-feed.ts';

const checkSchema = z.object({
  feed: z.string(),
  checkedAt: z.iso.datetime(),
  outcome: z.union([
    z.object({ version: z.string().refine((text) => semver.valid(text)), url: z.string() }),
    z.object({ message: z.string(), nextStep: z.string() }),
  ]),
});
type Check = z.output<typeof checkSchema>;

/** Asks the release feed once a day, and keeps the outcome in the data folder so that a restart does not ask again. */
export class UpdateCheck {
  readonly #file: string;
  readonly #isOn: () => boolean;
  #last: Check | null;
  #asking: Promise<Check> | null = null;

  constructor(folder: string, isOn: () => boolean) {
    this.#file = join(folder, 'update-check.json');
    this.#isOn = isOn;
    try {
      this.#last = checkSchema.parse(JSON.parse(readFileSync(this.#file, 'utf8')));
    } catch {
      this.#last = null;
    }
  }

  async status(retry: boolean): Promise<UpdateStatus> {
    const [feed, installed] = [releaseFeed(), manifest.version];
    if (!feed) return { state: 'no-feed', installed };
    if (!this.#isOn()) return { state: 'off', installed };
    const { outcome, checkedAt } =
      this.#recent(feed, retry) ??
      (await (this.#asking ??= this.#ask(feed).finally(() => (this.#asking = null))));
    if ('message' in outcome) throw problem('unreachable', outcome.message, outcome.nextStep);
    return {
      state: semver.gt(outcome.version, installed) ? 'available' : 'current',
      installed,
      latest: outcome.version,
      url: isOnFeedSite(outcome.url, feed) ? new URL(outcome.url).href : null,
      checkedAt,
    };
  }

  #recent(feed: string, retry: boolean): Check | null {
    const last = this.#last;
    if (last?.feed !== feed || (retry && 'message' in last.outcome)) return null;
    // A clock that was once far ahead must not put off every later check.
    return Math.abs(Date.now() - Date.parse(last.checkedAt)) < DAY_MS ? last : null;
  }

  async #ask(feed: string): Promise<Check> {
    const outcome = await fetchLatestRelease(feed).catch(toFailure);
    this.#last = { feed, checkedAt: new Date().toISOString(), outcome };
    try {
      writeFileSync(this.#file, JSON.stringify(this.#last), { mode: 0o600 });
    } catch {
      // On a full disk, the outcome stands until the engine stops.
    }
    return this.#last;
  }
}
