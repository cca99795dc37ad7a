import { execFileSync, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/folders.ts';
import { serverAndUser } from '../../support/sign-in.ts';
import { freePort } from '../../support/sshd.ts';

/** A real KDC on loopback, which looks nothing up in DNS. Returns the variables that point to it. */
async function startRealm(onFinished) {
  const folder = scratchFolder();
  const address = `127.0.0.1:${await freePort()}`;
  const config = join(folder, 'krb5.conf');
  writeFileSync(
    config,
    `[libdefaults]\ndefault_realm = LAB\ndns_lookup_kdc = false\ndns_lookup_realm = false\ndns_canonicalize_hostname = false\nrdns = false\nqualify_shortname = ""\nignore_acceptor_hostname = true\n` +
      `[realms]\nLAB = {\nkdc = ${address}\nkdc_listen = ${address}\nkdc_tcp_listen = ${address}\ndatabase_name = ${folder}/db\nkey_stash_file = ${folder}/stash\n}\n`,
  );
  const env = {
    KRB5_CONFIG: config,
    KRB5_KDC_PROFILE: config,
    KRB5_KTNAME: join(folder, 'keytab'),
    KRB5CCNAME: join(folder, 'tickets'),
    KRB5RCACHETYPE: 'none',
  };
  const options = { env: { ...env, PATH: '/usr/sbin:/usr/bin:/bin' }, stdio: 'pipe' };
  execFileSync('kdb5_util', ['create', '-s', '-P', 'master'], options);
  for (const principal of ['grace', 'host/cluster.lab']) {
    execFileSync('kadmin.local', ['addprinc', '-randkey', principal], options);
    execFileSync('kadmin.local', ['ktadd', principal], options);
  }
  const kdc = spawn('krb5kdc', ['-n'], options);
  onFinished(() => kdc.kill());
  return { env, getTicket: () => execFileSync('kinit', ['-k', 'grace'], options) };
}

test('a Kerberos ticket brings in OpenSSH, and GSSAPI without one does not', async (t) => {
  const { env, getTicket } = await startRealm(t.onTestFinished);
  Object.assign(process.env, env);
  const settings = ['GSSAPIAuthentication yes', 'GSSAPIStrictAcceptorCheck no', 'PubkeyAuthentication no'];
  const { server, user } = await serverAndUser(t, 'auto', { settings, env });
  server.configure('GSSAPIAuthentication yes', 'GSSAPIServerIdentity cluster.lab');
  expect((await user.failToAdd()).message).toContain('accepts only gssapi');

  await expect.poll(getTicket).toBeDefined();
  await user.add();
  expect(JSON.stringify(await user.api.checkCluster({ cluster: 'site' }))).toContain(
    'OpenSSH, because of Kerberos',
  );
  expect(server.count('^Accepted gssapi')).toBe(1);
});
