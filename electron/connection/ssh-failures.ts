// The same fault reads the same, whichever transport met it.
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import { nonEmptyLines } from '../../shared/format/shell.ts';

export function noSuchHost(hostname: string): JobdeckError {
  return problem(
    'unreachable',
    `No host named ${hostname} was found.`,
    'Check the spelling, and your network or VPN.',
    'host',
  );
}

export function connectionRefused(hostname: string, port: number | string): JobdeckError {
  return problem(
    'unreachable',
    `${hostname} refused the connection on port ${port}.`,
    'Check the host and port; the login node may be down.',
    'host',
  );
}

export function notReached(hostname: string, cause: string, platform = process.platform): JobdeckError {
  // macOS reports its own refusal to let an app use the local network as a missing route.
  const mayBeDenied = platform === 'darwin' && /EHOSTUNREACH|No route to host/.test(cause);
  return problem(
    'unreachable',
    `Could not reach ${hostname}: ${cause}.`,
    mayBeDenied
      ? 'If the host is on your local network, allow Jobdeck (or the terminal that started it) in System Settings > Privacy & Security > Local Network. Otherwise check the host, and whether it needs a VPN.'
      : 'Check the host and port, and whether it needs a VPN or a jump host.',
    'host',
  );
}

/** The server and the built-in client have no algorithm in common, so no login was tried. */
export class NoCommonAlgorithm extends JobdeckError {
  constructor(hostname: string, cause: string) {
    super({
      code: 'sign-in',
      step: 'reach',
      message: `The built-in SSH client cannot talk to ${hostname}: ${cause}.`,
      nextStep: 'Choose System OpenSSH as the SSH client (--transport openssh).',
    });
  }
}

/** What is known of a login that has gone silent. `said` is the stderr of the program that carries it. */
export function silenceOf(program: string, said: string): string {
  const lastLine = nonEmptyLines(said).at(-1);
  return `It was waiting for ${program}${lastLine ? `, which last said: ${lastLine}` : '.'}`;
}

export function jumpRefused(hostname: string, cause: string): JobdeckError {
  return problem(
    'unreachable',
    `The jump host could not pass the connection on to ${hostname}: ${cause}.`,
    'Check the host name as the jump host sees it, and that the jump host allows forwarding.',
    'host',
  );
}

export function changedKey(host: string, fingerprint: string, place: string): JobdeckError {
  return problem(
    'host-key',
    `The key of ${host} has changed: it is now ${fingerprint}, not the one in ${place}. Someone may be intercepting the connection.`,
    `Only if the cluster’s support confirms this fingerprint, run \`ssh-keygen -R '${host}'\` and try again.`,
  );
}

export function revokedKey(host: string): JobdeckError {
  return problem(
    'host-key',
    `The key of ${host} is marked as revoked in your known hosts.`,
    'Do not sign in. Ask the cluster’s support about it.',
  );
}

export function untrustedKey(host: string, fingerprint: string): JobdeckError {
  return problem(
    'host-key',
    `${host} is not in your known hosts, and its key ${fingerprint} was not accepted.`,
    'Compare the fingerprint with the one your site publishes, then sign in and trust it (on the command line: --accept-new-host-key).',
  );
}

export function tooManyKeys(hostname: string): JobdeckError {
  return problem(
    'sign-in',
    `${hostname} ended the login after too many failed tries.`,
    'If ssh-agent holds many keys, choose the one private key that this cluster knows.',
    'identityFile',
  );
}

export function takesTypedSecrets(methods: string[]): boolean {
  return methods.includes('password') || methods.includes('keyboard-interactive');
}

/** `methods` are those that the server would still take. */
export function loginRefused(
  user: string,
  hostname: string,
  methods: string[],
  causes: string[],
): JobdeckError {
  return problem(
    'sign-in',
    `${hostname} refused the login as ${user}: ${causes.join('; ')}.`,
    takesTypedSecrets(methods)
      ? 'Check the user name and what you typed.'
      : 'Check the user name, and choose the private key that this cluster knows.',
  );
}

export function sessionRefused(): JobdeckError {
  return problem(
    'refused',
    'The server refused another session on this login. The site limits their number (MaxSessions), some sites to the one that Jobdeck itself needs.',
    'If other terminals or transfers are open, close one. Otherwise use ssh, which is a login of its own.',
  );
}

export function noTerminal(): JobdeckError {
  return problem(
    'refused',
    'The server gives no terminal to this login.',
    'Run single commands with `jobdeck exec`, or ask the site’s support.',
  );
}
