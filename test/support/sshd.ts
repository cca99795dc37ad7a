// A real OpenSSH server on loopback. Its user, password and PAM rules exist only in its own mount namespace.
import { execFile, spawn } from 'node:child_process';
import { createHmac, randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  chownSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

export const PASSWORD = 'correct horse $battery';
const UID = 42_424;
/** Many servers start side by side. Waiting for their programs in turn would block the thread past a login's time limits. */
const run = promisify(execFile);

export const keygen = async (...args) => (await run('ssh-keygen', ['-q', ...args])).stdout;

export async function newKey(path, { type = 'ed25519', passphrase = '', options = [] } = {}) {
  await keygen(
    '-t',
    type,
    '-N',
    passphrase,
    '-C',
    '',
    '-a',
    '1',
    ...(type === 'rsa' ? ['-b', '2048'] : []),
    ...options,
    '-f',
    path,
  );
  return path;
}

export const publicKey = (path) => readFileSync(`${path}.pub`, 'utf8').trim();

/** Below the ports that the system hands out by itself, as any connection could take one of those before it is used. */
export async function freePort() {
  const port = randomInt(20_000, 32_000);
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** RFC 6238. A code works once, so each call gives a later one; the server's window allows that. */
function codeGenerator(seed) {
  let step = 0;
  return () => {
    step = Math.max(step + 1, Math.floor(Date.now() / 30_000));
    const counter = Buffer.alloc(8);
    counter.writeBigUInt64BE(BigInt(step));
    const digest = createHmac('sha1', seed).update(counter).digest();
    return String((digest.readUInt32BE(digest[19] & 15) & 0x7f_ff_ff_ff) % 1_000_000).padStart(6, '0');
  };
}

/**
 * `factors` lists PAM's questions in order: 'password', 'menu' (text only) and 'code'.
 * `settings` are sshd_config lines, which beat the defaults here. `files` go in the user's home.
 */
export async function startSshd(
  onFinished,
  { settings = [], factors = ['password'], shell = '/bin/bash', files = {}, env = {} } = {},
) {
  const folder = mkdtempSync('/tmp/jobdeck-sshd-');
  const path = (name) => join(folder, name);
  const write = (name, ...lines) => writeFileSync(path(name), `${lines.join('\n')}\n`);
  chmodSync(folder, 0o755);
  const home = path('home');
  mkdirSync(home);
  chownSync(home, UID, UID);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content, { mode: 0o755 });
  }
  const [hostKey, key] = [path('host_key'), path('key')];
  const [{ stdout: hash }] = await Promise.all([
    run('openssl', ['passwd', '-6', PASSWORD]),
    run('chown', ['-R', `${UID}:${UID}`, home]),
    newKey(hostKey),
    newKey(key),
  ]);

  const seed = randomBytes(20);
  const rules = {
    password: 'auth requisite pam_unix.so nodelay',
    menu: `auth optional pam_echo.so file=${path('menu')}`,
    code: `auth required pam_oath.so usersfile=${path('oath')} window=10 digits=6`,
  };
  write('passwd', readFileSync('/etc/passwd', 'utf8').trim(), `grace:x:${UID}:${UID}::${home}:${shell}`);
  write('shadow', `grace:${hash.trim()}:20000::::::`);
  write(
    'pam',
    ...factors.map((factor) => rules[factor]),
    'auth optional pam_permit.so',
    'account required pam_permit.so',
    'session required pam_permit.so',
  );
  write('menu', 'Two-factor login for grace', '', ' 1. Push to your phone', ' 2. Phone call');
  write('oath', `HOTP/T30/6 grace - ${seed.toString('hex')}`);
  write('authorized_keys', publicKey(key));

  const sshPort = await freePort();
  const resolved = typeof settings === 'function' ? await settings({ path, hostKey }) : settings;
  write(
    'sshd_config',
    ...resolved,
    `ListenAddress 127.0.0.1:${sshPort}`,
    `HostKey ${hostKey}`,
    `AuthorizedKeysFile ${path('authorized_keys')}`,
    'AllowUsers grace',
    'PidFile none',
    'StrictModes no',
    'UsePAM yes',
    'LogLevel VERBOSE',
    // The default exchange costs a tenth of a second of processor time.
    'KexAlgorithms curve25519-sha256',
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
  );
  const mounts =
    'mount --bind passwd /etc/passwd && mount --bind shadow /etc/shadow && mount --bind pam /etc/pam.d/sshd';
  const daemon = spawn(
    'unshare',
    ['--mount', 'sh', '-c', `${mounts} && exec /usr/sbin/sshd -D -e -f "$PWD/sshd_config"`],
    { cwd: folder, env: { PATH: '/usr/sbin:/usr/bin:/bin', ...env }, stdio: ['ignore', 'ignore', 'pipe'] },
  );
  let log = '';
  daemon.stderr.on('data', (text) => (log += text));
  onFinished(() => {
    daemon.kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  await new Promise((resolve, reject) => {
    daemon.stderr.on('data', () => log.includes('Server listening') && resolve());
    daemon.once('close', () => reject(new Error(log)));
  });

  const knownAs = `[127.0.0.1]:${sshPort}`;
  write('known_hosts', `${knownAs} ${publicKey(hostKey)}`);
  const entry = (alias, ...lines) =>
    [
      `Host ${alias}`,
      ...lines,
      'HostName 127.0.0.1',
      `Port ${sshPort}`,
      'User grace',
      `UserKnownHostsFile ${path('known_hosts')}`,
      'GlobalKnownHostsFile /dev/null',
    ].join('\n');
  const server = {
    path,
    write,
    home,
    key,
    hostKey,
    sshPort,
    knownAs,
    /** The lines of an SSH configuration that reach this server. */
    entry,
    sshConfigFile: path('config'),
    connection: { kind: 'ssh', host: 'cluster', sshConfigFile: path('config') },
    configure: (...lines) => write('config', entry('cluster', ...lines)),
    authorize: (keyFile) => appendFileSync(path('authorized_keys'), `${publicKey(keyFile)}\n`),
    nextCode: codeGenerator(seed),
    count: (pattern) => log.match(new RegExp(pattern, 'gm'))?.length ?? 0,
    logins: () => server.count('^Accepted (publickey|password|keyboard\\S+|gssapi\\S+) for'),
    /** Ends the open logins, as a network fault would. They are all children of this daemon. */
    cutLogins() {
      const childrenOf = (pid) =>
        readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
      for (const pid of childrenOf(daemon.pid).flatMap((monitor) => [...childrenOf(monitor), monitor])) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It ended with the one before.
        }
      }
    },
  };
  server.configure(`IdentityFile ${key}`);
  return server;
}

/** A real ssh-agent holding these keys. Returns its socket. */
export async function startAgent(onFinished, socket, keys) {
  const agent = spawn('ssh-agent', ['-D', '-a', socket]);
  onFinished(() => agent.kill());
  await once(agent.stdout, 'data');
  await run('ssh-add', ['-q', ...keys], { env: { ...process.env, SSH_AUTH_SOCK: socket } });
  return socket;
}
