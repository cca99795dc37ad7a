import { readFile } from 'node:fs/promises';
import { atStep, type JobdeckError, problem } from '../../shared/model/failure.ts';
import { nonEmptyLines } from '../../shared/format/shell.ts';
import { needsSignIn } from './login-attempt.ts';
import type { LoginHop } from './ssh-agent.ts';
import {
  changedKey,
  connectionRefused,
  jumpRefused,
  loginRefused,
  noSuchHost,
  notReached,
  revokedKey,
  takesTypedSecrets,
  tooManyKeys,
} from './ssh-failures.ts';
import { certificateExpiry } from './ssh-keys.ts';

/** OpenSSH says only "Permission denied" of an expired certificate. */
async function expiredCertificate(hop: LoginHop): Promise<JobdeckError | null> {
  const inFiles = await Promise.all(
    hop.certificateFiles.map(async (file) => ({
      place: file,
      key: Buffer.from((await readFile(file, 'utf8').catch(() => '')).split(' ')[1] ?? '', 'base64'),
    })),
  );
  const inAgent = hop.agentKeys.map((key) => ({ place: 'in ssh-agent', key }));
  for (const { place, key } of [...inFiles, ...inAgent]) {
    const expiry = certificateExpiry(key);
    if (expiry && expiry < new Date()) {
      return problem(
        'sign-in',
        `Your certificate ${place} expired on ${expiry.toISOString().slice(0, 16).replace('T', ' at ')} UTC.`,
        'Get a new one from your centre, then sign in again.',
      );
    }
  }
  return null;
}

async function expiredCertificateOn(route: LoginHop[]): Promise<JobdeckError | null> {
  return (await Promise.all(route.map(expiredCertificate))).findLast(Boolean) ?? null;
}

/** Reads the cause out of what ssh wrote to stderr before it gave up. */
export async function explainOpenSsh(
  said: string,
  route: LoginHop[],
  isAttended: boolean,
): Promise<JobdeckError> {
  const target = route.at(-1)!;
  const find = (pattern: RegExp): string[] => pattern.exec(said)?.slice(1) ?? [];

  const [revokedHost] = find(/host key for (\S+) is marked as revoked/);
  if (revokedHost ?? said.includes('revoked by file')) return revokedKey(revokedHost ?? target.knownAs);
  if (said.includes('HOST IDENTIFICATION HAS CHANGED')) {
    const [file, line] = find(/Offending \S+ key in (.+):(\d+)/);
    return changedKey(
      find(/[Hh]ost key for (\S+) has changed/)[0] ?? target.knownAs,
      find(/(SHA256:[\w+/]+)/)[0] ?? 'another',
      `${file}, line ${line}`,
    );
  }
  // Lines that only repeat that a proxy has gone would crowd out what the proxy itself said.
  const telling = nonEmptyLines(said).filter(
    (line) => !/^kex_exchange_identification|UNKNOWN port 65535/.test(line),
  );
  const lastWords = telling.slice(-2).join(' ').replace(/\.$/, '');
  if (said.includes('Host key verification failed'))
    return problem(
      'host-key',
      `The host key could not be verified: ${lastWords}.`,
      'Sign in from the app or a terminal to see its fingerprint, or add --accept-new-host-key.',
    );
  if (said.includes('Too many authentication failures'))
    return (await expiredCertificateOn(route)) ?? tooManyKeys(target.hostname);

  const [user, hostname, methods = ''] = find(/^(\S+)@(\S+): Permission denied \((.*)\)/m);
  if (user && hostname) {
    // The list is empty when the last method has used up its tries.
    const allowed = (methods || 'password').split(',');
    const keyTroubles = nonEmptyLines(said).filter((line) => /^(Load key|sign_and_send_pubkey)/.test(line));
    const cause = takesTypedSecrets(allowed)
      ? 'it did not accept your keys or answers'
      : allowed.includes('publickey')
        ? 'it did not accept any of your keys'
        : `it accepts only ${methods}`;
    const refusal =
      !isAttended && takesTypedSecrets(allowed)
        ? needsSignIn()
        : loginRefused(user, hostname, allowed, [cause, ...keyTroubles]);
    return (await expiredCertificateOn(route.filter((hop) => hop.user === user))) ?? refusal;
  }

  const [unknownHost] = find(/Could not resolve hostname (\S+):/);
  if (unknownHost) return noSuchHost(unknownHost);
  const [refusingHost, port = ''] = find(/connect to host (\S+) port (\d+): Connection refused/);
  if (refusingHost) return connectionRefused(refusingHost, port);
  const [forwardFault] = find(/open failed: (.*)/);
  if (forwardFault) return jumpRefused(target.hostname, forwardFault);
  const failure = notReached(target.hostname, lastWords || 'the connection was closed');
  return /^Connection closed by \S+ port (?!65535)/m.test(said) && !said.includes('kex_exchange')
    ? atStep('login', failure)
    : failure;
}
