// Chooses the SSH client before connecting. A failed login is never repeated with the other one, as it may count against the user.
import type { SshTarget } from '../../shared/model/cluster-settings.ts';
import { succeeds } from './child-process.ts';
import { readKnownKeys } from './known-hosts.ts';
import type { LoginAttempt } from './login-attempt.ts';
import { openMaster, openOpenSsh } from './openssh.ts';
import { type LoginHop, withAgents } from './ssh-agent.ts';
import { describeRoute, type Hop, resolveRoute } from './ssh-config.ts';
import { isLocked, keyTypeOf, readKeyFile } from './ssh-keys.ts';
import { openSsh2 } from './ssh2.ts';
import type { Transport } from './transport.ts';

/** Debian switches GSSAPI on for every host, so only a ticket shows that it is meant. */
async function usesKerberos(hop: Hop, signal: AbortSignal): Promise<boolean> {
  if (hop.option('gssapiauthentication') !== 'yes') return false;
  return process.platform === 'win32' || succeeds('klist', ['-s'], { signal });
}

/** Settings that ssh2 has no counterpart for, each with the values that leave ssh's ordinary way in place. */
const OPENSSH_SETTINGS: Record<string, string[]> = {
  AddressFamily: ['any'],
  BindAddress: [],
  BindInterface: [],
  HostbasedAuthentication: ['no'],
  NoHostAuthenticationForLocalhost: ['no'],
  PreferredAuthentications: [],
  ProxyUseFdpass: ['no'],
  SetEnv: [],
  VerifyHostKeyDNS: ['no', 'false'],
};

function settingThatSsh2Lacks(hop: Hop): string | undefined {
  return Object.entries(OPENSSH_SETTINGS).find(([name, ordinary]) => {
    const value = hop.option(name.toLowerCase());
    return value !== undefined && !ordinary.includes(value);
  })?.[0];
}

/** What this hop needs that ssh2 lacks, if anything. */
export async function whatSsh2Lacks(
  hop: LoginHop,
  signal: AbortSignal,
  platform = process.platform,
): Promise<string | null> {
  const files = await Promise.all(hop.identityFiles.map(readKeyFile));
  const types = [...files.flatMap(({ publicKey }) => (publicKey ? [publicKey] : [])), ...hop.agentKeys].map(
    keyTypeOf,
  );
  const authorities = await readKnownKeys(hop.knownHostsFiles, hop.knownAs);

  if (hop.certificateFiles.length > 0 || types.some((type) => type.includes('-cert-')))
    return 'a certificate';
  if (types.some((type) => type.startsWith('sk-'))) return 'a FIDO key';
  if (authorities.some(({ marker }) => marker === '@cert-authority')) return 'a host certificate';
  if (
    files.some(
      ({ text, cipher }) => /BEGIN (ENCRYPTED )?PRIVATE KEY/.test(text) || cipher?.startsWith('chacha'),
    )
  )
    return 'the format of a key';
  if (hop.option('pkcs11provider')) return 'a smart card';
  if (hop.option('knownhostscommand') ?? hop.option('revokedhostkeys'))
    return 'the way host keys are checked';
  const setting = settingThatSsh2Lacks(hop);
  if (setting) return `${setting} in your SSH configuration`;
  // Only Apple's ssh can take a passphrase from the keychain, as `UseKeychain yes` has it do.
  if (
    platform === 'darwin' &&
    files.some((file) => isLocked(file) && !hop.agentKeys.some((key) => file.publicKey?.equals(key)))
  )
    return 'a locked key whose passphrase may be in the macOS keychain';
  return (await usesKerberos(hop, signal)) ? 'Kerberos' : null;
}

async function reasonForOpenSsh(route: LoginHop[], signal: AbortSignal): Promise<string | null> {
  for (const hop of route) {
    const lack = await whatSsh2Lacks(hop, signal);
    if (lack) return lack;
  }
  return null;
}

/** `folder` is private and holds the helper through which OpenSSH prompts. `knownReason` chooses OpenSSH. */
export async function openSsh(
  target: SshTarget,
  attempt: LoginAttempt,
  folder: string,
  knownReason: string | null,
): Promise<Transport> {
  const hops = await resolveRoute(target, attempt.over);
  const master = target.transport === 'builtin' ? null : await openMaster(hops.at(-1)!, attempt.over);
  // An open connection needs no key, so no agent is disturbed.
  const route = await withAgents(
    master ? hops.map((hop) => ({ ...hop, agentPath: undefined })) : hops,
    attempt,
  );
  const reason =
    target.transport === 'auto'
      ? (knownReason ??
        (master ? 'a connection that is already open' : await reasonForOpenSsh(route, attempt.over)))
      : null;
  attempt.over.throwIfAborted();
  const usesOpenSsh = target.transport === 'openssh' || reason !== null;
  const transport = await (usesOpenSsh
    ? openOpenSsh(target, route, master, attempt, folder)
    : openSsh2(route, attempt, folder));
  const client = usesOpenSsh ? `OpenSSH${reason ? `, because of ${reason}` : ''}` : 'the built-in client';
  return { ...transport, description: `${describeRoute(route)}, with ${client}` };
}
