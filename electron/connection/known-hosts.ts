import { createHash, createHmac } from 'node:crypto';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, problem } from '../../shared/failure.ts';
import type { Ask } from '../../shared/prompt.ts';
import type { SshSettings } from './ssh-config.ts';

export interface KnownKey {
  type: string;
  key: Buffer;
  revoked: boolean;
  file: string;
  line: number;
}

function namesHost(patterns: string, host: string): boolean {
  const [, salt, hash] = /^\|1\|(.+)\|(.+)$/.exec(patterns) ?? [];
  if (salt) return createHmac('sha1', Buffer.from(salt, 'base64')).update(host).digest('base64') === hash;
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

export async function readKnownKeys({
  knownHostsFiles,
  knownAs,
}: Pick<SshSettings, 'knownHostsFiles' | 'knownAs'>): Promise<KnownKey[]> {
  const texts = await Promise.all(
    knownHostsFiles.map(async (file) => ({ file, text: await readIfPresent(file) })),
  );
  return texts.flatMap(({ file, text }) =>
    text.split('\n').flatMap((line, index) => {
      const [, marker, patterns, type, key] =
        /^\s*(?:(@\S+)\s+)?([^\s#@]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
      if (!patterns || !type || !key || marker === '@cert-authority' || !namesHost(patterns, knownAs))
        return [];
      return [
        { type, key: Buffer.from(key, 'base64'), revoked: marker === '@revoked', file, line: index + 1 },
      ];
    }),
  );
}

async function remember(file: string, line: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    const separator = /[^\n]$/.test(await readIfPresent(file)) ? '\n' : '';
    await appendFile(file, `${separator}${line}\n`, { mode: 0o600 });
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
  known: KnownKey[],
  settings: SshSettings,
  ask: Ask | null,
): Promise<void> {
  const host = settings.knownAs;
  const fingerprint = `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
  const revoked = known.find((entry) => entry.revoked && entry.key.equals(key));
  if (revoked) {
    throw problem(
      'host-key',
      `The key of ${host} is marked as revoked in ${revoked.file}, line ${revoked.line}.`,
      'Do not sign in. Ask the cluster’s support about it.',
    );
  }
  const trusted = known.filter((entry) => !entry.revoked);
  if (trusted.some((entry) => entry.key.equals(key))) return;
  if (trusted[0]) {
    throw problem(
      'host-key',
      `The key of ${host} has changed: it is now ${fingerprint}, not the one in ${trusted[0].file}, line ${trusted[0].line}. Someone may be intercepting the connection.`,
      `Only if the cluster’s support confirms this fingerprint, run \`ssh-keygen -R '${host}'\` and try again.`,
    );
  }

  const keyType = key.toString('latin1', 4, 4 + key.readUInt32BE(0));
  if (!(await ask?.({ kind: 'host-key', host, keyType, fingerprint }))) {
    throw problem(
      'host-key',
      `${host} is not in your known hosts, and its key ${fingerprint} was not accepted.`,
      'Compare the fingerprint with the one your site publishes, then sign in and trust it (on the command line: --accept-new-host-key).',
    );
  }
  const [file = ''] = settings.knownHostsFiles;
  await remember(file, `${host} ${keyType} ${key.toString('base64')}`);
  // A long connection renews its keys, and the server then shows this one again.
  known.push({ type: keyType, key, revoked: false, file, line: 0 });
}
