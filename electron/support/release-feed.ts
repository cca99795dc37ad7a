// The address that names the latest release, in the form of GitHub's “Get the latest release”.
import { buffer } from 'node:stream/consumers';
import semver from 'semver';
import { z } from 'zod';
import { messageOf, problem } from '../../shared/model/failure.ts';

const LIMIT_SECONDS = 10;
/** GitHub's reply also holds the release notes and a list of files. */
const LIMIT_BYTES = 1024 * 1024;
const LOOPBACK = ['127.0.0.1', '[::1]', 'localhost'];

const replySchema = z.object({ tag_name: z.string(), html_url: z.string().catch('') });

export interface Release {
  version: string;
  url: string;
}

/** Empty if there is none. The build puts its own JOBDECK_UPDATE_FEED in the place of the second variable. */
export function releaseFeed(): string {
  return process.env.JOBDECK_UPDATE_FEED ?? process.env.JOBDECK_BUILT_FEED ?? '';
}

/** Plain HTTP would let anyone on the way announce a release. */
function secureUrl(text: string): URL | null {
  const url = URL.parse(text);
  if (!url || url.username || url.password) return null;
  return url.protocol === 'https:' || (url.protocol === 'http:' && LOOPBACK.includes(url.hostname))
    ? url
    : null;
}

/** GitHub keeps its pages on another host than its API. Anyone can publish there, so only the repository's releases count. */
export function isOnFeedSite(link: string, feed: string): boolean {
  const [page, source] = [secureUrl(link), secureUrl(feed)];
  if (!page || !source) return false;
  if (source.origin !== 'https://api.github.com') return page.origin === source.origin;
  const releases = /^\/repos(\/[^/]+\/[^/]+\/releases\/)/.exec(source.pathname.toLowerCase())?.[1];
  return releases !== undefined && page.href.toLowerCase().startsWith(`https://github.com${releases}`);
}

async function* limited(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > LIMIT_BYTES) throw new Error('its reply is over 1 MB');
    yield chunk;
  }
}

/** The request is the same from every copy of Jobdeck: it has no version, id, cookie or language. */
async function download(url: URL, signal: AbortSignal): Promise<string> {
  const { ok, status, body } = await fetch(url, { signal, headers: { accept: 'application/json' } });
  if (!ok || !body) throw new Error(`it answered with HTTP status ${status}`);
  return (await buffer(limited(body))).toString();
}

function readRelease(text: string): Release {
  try {
    const reply = replySchema.parse(JSON.parse(text));
    return { version: new semver.SemVer(reply.tag_name).version, url: reply.html_url };
  } catch {
    throw new Error('its reply is not JSON with a tag_name such as v1.2.3');
  }
}

export async function fetchLatestRelease(feed: string): Promise<Release> {
  const url = secureUrl(feed);
  if (!url) {
    throw problem(
      'invalid',
      'The release feed is not an https:// address without a password.',
      'Correct JOBDECK_UPDATE_FEED, then build or start Jobdeck again.',
    );
  }
  const over = new AbortController();
  const limit = setTimeout(
    () => over.abort(new Error(`no answer in ${LIMIT_SECONDS} s`)),
    LIMIT_SECONDS * 1000,
  );
  try {
    return readRelease(await download(url, over.signal));
  } catch (error) {
    // Node says only “fetch failed”, and gives the reason as the cause.
    const cause = (error instanceof TypeError && messageOf(error.cause ?? '')) || messageOf(error);
    throw problem(
      'unreachable',
      `The release feed at ${url.host} could not be read: ${cause}.`,
      'Check your connection, then run “jobdeck check-update”. Otherwise Jobdeck asks again in a day.',
    );
  } finally {
    clearTimeout(limit);
    over.abort();
  }
}
