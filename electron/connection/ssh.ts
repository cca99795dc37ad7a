// Chooses the transport before connecting. There is no falling back after a failed login, which may count against the user.
import type { SshTarget } from '../../shared/cluster.ts';
import { readKnownKeys } from './known-hosts.ts';
import type { LoginAttempt } from './login-attempt.ts';
import { hasOpenMaster, openOpenSsh } from './openssh.ts';
import { describeRoute, type Hop, resolveRoute, runTool } from './ssh-config.ts';
import { agentKeyLines, keyTypeOf, readKeyFile } from './ssh-keys.ts';
import { openSsh2 } from './ssh2.ts';
import type { Transport } from './transport.ts';

/** Debian switches GSSAPI on for every host, so only a ticket shows that it is meant. */
async function usesKerberos(hop: Hop): Promise<boolean> {
  if (hop.option('gssapiauthentication') !== 'yes') return false;
  return (
    process.platform === 'win32' ||
    runTool('klist', ['-s']).then(
      () => true,
      () => false,
    )
  );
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
async function whatSsh2Lacks(hop: Hop): Promise<string | null> {
  const files = await Promise.all(hop.identityFiles.map(readKeyFile));
  const inAgent = await agentKeyLines(hop.agent);
  const types = [
    ...files.flatMap(({ publicKey }) => (publicKey ? [keyTypeOf(publicKey)] : [])),
    ...inAgent.map((line) => line.split(' ')[0] ?? ''),
  ];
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
  return (await usesKerberos(hop)) ? 'Kerberos' : null;
}

export async function reasonForOpenSsh(route: Hop[]): Promise<string | null> {
  if (await hasOpenMaster(route.at(-1)!)) return 'a connection that is already open';
  for (const hop of route) {
    const lack = await whatSsh2Lacks(hop);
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
  const route = await resolveRoute(target);
  const reason = target.transport === 'auto' ? (knownReason ?? (await reasonForOpenSsh(route))) : null;
  attempt.over.throwIfAborted();
  const usesOpenSsh = target.transport === 'openssh' || reason !== null;
  const transport = await (usesOpenSsh
    ? openOpenSsh(target, route, attempt, folder)
    : openSsh2(route, attempt, folder));
  const client = usesOpenSsh ? `OpenSSH${reason ? `, because of ${reason}` : ''}` : 'the built-in client';
  return { ...transport, description: `${describeRoute(route)}, with ${client}` };
}
