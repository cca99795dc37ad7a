import { createHash, createHmac, randomBytes } from 'node:crypto';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, problem } from '../../shared/model/failure.ts';
import type { LoginAttempt } from './login-attempt.ts';
import type { Hop } from './ssh-config.ts';
import { changedKey, revokedKey, untrustedKey } from './ssh-failures.ts';
import { keyTypeOf } from './ssh-keys.ts';

export interface KnownKey {
  marker: string | undefined;
  type: string;
  key: Buffer;
  place: string;
}

function hashName(salt: Buffer, host: string): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(host).digest('base64')}`;
}

function namesHost(patterns: string, host: string): boolean {
  if (patterns.startsWith('|1|'))
    return hashName(Buffer.from(patterns.split('|')[2] ?? '', 'base64'), host) === patterns;
  const matching = patterns.split(',').filter((pattern) => {
    const source = pattern
      .replace(/^!/, '')
      .replace(/[^\w*?]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.');
    return new RegExp(`^${source}$`, 'i').test(host);
  });
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

function readIfPresent(file: string): Promise<string> {
  return readFile(file, 'utf8').catch(() => '');
}

export async function readKnownKeys(files: string[], host: string): Promise<KnownKey[]> {
  const texts = await Promise.all(files.map(async (file) => ({ file, text: await readIfPresent(file) })));
  return texts.flatMap(({ file, text }) =>
    text.split('\n').flatMap((line, index) => {
      const [, marker, patterns, type, key] =
        /^\s*(?:(@\S+)\s+)?([^\s#@]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
      if (!patterns || !type || !key || !namesHost(patterns, host)) return [];
      return [{ marker, type, key: Buffer.from(key, 'base64'), place: `${file}, line ${index + 1}` }];
    }),
  );
}

async function remember(hop: Hop, key: Buffer): Promise<void> {
  const [file = ''] = hop.knownHostsFiles;
  const name = hop.option('hashknownhosts') === 'yes' ? hashName(randomBytes(20), hop.knownAs) : hop.knownAs;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    const separator = /[^\n]$/.test(await readIfPresent(file)) ? '\n' : '';
    await appendFile(file, `${separator}${name} ${keyTypeOf(key)} ${key.toString('base64')}\n`, {
      mode: 0o600,
    });
  } catch (error) {
    throw problem(
      'host-key',
      `The host key could not be saved: ${messageOf(error)}`,
      `Make ${file} writable and try again.`,
    );
  }
}

/** Returns only if the server's key is known, or is new and the user trusts it. */
export async function checkHostKey(
  key: Buffer,
  hop: Hop,
  attempt: Pick<LoginAttempt, 'trusts'>,
): Promise<void> {
  const host = hop.knownAs;
  const fingerprint = `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
  const known = await readKnownKeys(hop.knownHostsFiles, host);
  // As in OpenSSH, a line without a port may vouch for another port, but never counts against it.
  const portless = await readKnownKeys(hop.knownHostsFiles, hop.hostname);
  const has = (entries: KnownKey[], marker?: string): boolean =>
    entries.some((entry) => entry.marker === marker && entry.key.equals(key));
  if (has([...known, ...portless], '@revoked')) throw revokedKey(host);
  if (has(known)) return;
  const other = known.find(({ marker }) => !marker);
  if (other) throw changedKey(host, fingerprint, other.place);
  if (has(portless)) return;
  if (!(await attempt.trusts({ host, keyType: keyTypeOf(key), fingerprint })))
    throw untrustedKey(host, fingerprint);
  await remember(hop, key);
}
