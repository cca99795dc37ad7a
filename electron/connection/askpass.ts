// Brings OpenSSH's prompts to the user: a small helper passes each one over loopback, with a token for this login.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { messageOf, problem } from '../../shared/model/failure.ts';
import windowsHelper from './askpass.cs?raw';
import helper from './askpass.sh?raw';
import { runHelper } from './child-process.ts';
import { asksForPassword, type LoginAttempt } from './login-attempt.ts';
import { changedKey, untrustedKey } from './ssh-failures.ts';

const MAX_QUESTION_BYTES = 65_536;
const MAX_INSTRUCTION_LINES = 15;
/** A first compilation is slow while a virus scanner looks on. */
const COMPILE_SECONDS = 60;

/** Returns whether the file had to be written. It is renamed into place, as another login may be running it. */
async function ensureFile(path: string, content: string): Promise<boolean> {
  if ((await readFile(path, 'utf8').catch(() => null)) === content) return false;
  const partial = `${path}.${randomUUID()}`;
  await writeFile(partial, content, { mode: 0o700 });
  await rename(partial, path);
  return true;
}

async function installHelper(folder: string, signal: AbortSignal): Promise<string> {
  if (process.platform !== 'win32')
    return ensureFile(join(folder, 'askpass'), helper).then(() => join(folder, 'askpass'));
  const [source, program] = [join(folder, 'askpass.cs'), join(folder, 'askpass.exe')];
  if ((await ensureFile(source, windowsHelper)) || !existsSync(program)) {
    // This compiler is part of Windows 10 and 11.
    const compiler = join(process.env.WINDIR ?? '', 'Microsoft.NET', 'Framework', 'v4.0.30319', 'csc.exe');
    await runHelper(compiler, ['/nologo', `/out:${program}`, source], {
      seconds: COMPILE_SECONDS,
      signal,
    }).catch((error: unknown) => {
      throw problem(
        'sign-in',
        `The helper for OpenSSH’s prompts could not be built: ${messageOf(error)}`,
        'Choose the built-in SSH client in the cluster’s settings.',
      );
    });
  }
  return program;
}

async function answerHostKey(attempt: LoginAttempt, question: string, host: string): Promise<string> {
  const [, keyType = '', fingerprint] =
    /^(\S+) key fingerprint is:? (SHA256:[\w+/]+|MD5:[\w:]+)/m.exec(question) ?? [];
  // Windows has been seen to cut a question to its first line. Nobody should trust a key unseen.
  if (!fingerprint)
    throw problem(
      'host-key',
      `${host} is not in your known hosts.`,
      'Connect once with ssh in a terminal, check the fingerprint there, and try again.',
    );
  if (question.includes('keys of different type')) throw changedKey(host, fingerprint, 'your known hosts');
  if (await attempt.trusts({ host, keyType, fingerprint })) return 'yes';
  throw untrustedKey(host, fingerprint);
}

/** From version 8.5, OpenSSH starts a server's own text with `(user@host)`. Windows 10 came with 8.1. */
async function marksServerText(signal: AbortSignal): Promise<boolean> {
  const { stderr } = await runHelper('ssh', ['-V'], { signal }).catch(() => ({ stderr: '' }));
  const [, major, minor] = /^OpenSSH\D*(\d+)\.(\d+)/m.exec(stderr) ?? [];
  return Number(major) > 8 || (Number(major) === 8 && Number(minor) >= 5);
}

async function answer(attempt: LoginAttempt, question: string, instructions: string): Promise<string> {
  const ask = async (title: string, text: string, id: string | null): Promise<string> => {
    // Where a server can pass its question off as OpenSSH's own, no kept secret is sent unseen.
    // With nobody there, OpenSSH is told to take no questions from a server.
    const mayUseKept = async (): Promise<boolean> => !attempt.isAttended || marksServerText(attempt.over);
    const [given = ''] = await attempt.answers(
      { title, instructions, questions: [{ text, echo: text.includes('(yes/no') }] },
      id,
      mayUseKept,
    );
    return given;
  };
  const signIn = (account: string): string => `Sign in as ${account.replace(/@(?=[^@]*$)/, ' on ')}`;

  const [, account, serverText] = /^\((\S+@\S+)\) (.*)$/s.exec(question) ?? [];
  if (account && serverText !== undefined) {
    attempt.noteInteractive();
    return ask(signIn(account), serverText, asksForPassword(serverText) ? `password:${account}` : null);
  }
  const host = /^The authenticity of host '([^\s']+)/.exec(question)?.[1];
  if (host) return answerHostKey(attempt, question, host);
  const keyFile = /^Enter passphrase for (?:key )?'?(.+?)'?: *$/.exec(question)?.[1];
  if (keyFile) return ask(`Unlock ${keyFile}`, 'Passphrase', `passphrase:${keyFile}`);
  const passwordAccount = /^(\S+@\S+)'s password: *$/.exec(question)?.[1];
  return passwordAccount
    ? ask(signIn(passwordAccount), 'Password', `password:${passwordAccount}`)
    : ask('Sign in', question, null);
}

/** The environment for an ssh whose prompts go to this login. `said` gives its stderr, where a server's instructions appear. */
export async function askpassEnvironment(
  folder: string,
  attempt: LoginAttempt,
  said: () => string,
): Promise<NodeJS.ProcessEnv> {
  const program = await installHelper(folder, attempt.over);
  const token = randomUUID();
  let shown = 0;
  const newlySaid = (): string => {
    const lines = said().slice(shown).split('\n');
    shown = said().length;
    return lines
      .filter((line) => !/^(Warning: Permanently added|Permission denied, please)/.test(line))
      .slice(-MAX_INSTRUCTION_LINES)
      .join('\n')
      .trim();
  };
  const serve = (socket: Socket, kind: string, question: string): void => {
    if (kind === 'none') {
      // OpenSSH ends the helper once the key has been touched.
      const done = new AbortController();
      socket.once('close', () => done.abort());
      return attempt.notify(question, done.signal);
    }
    // Without an answer the helper is left waiting until ssh has been ended.
    answer(attempt, question, newlySaid()).then(
      (given) => socket.end(`${given}\n`),
      (error: unknown) => attempt.fail(error),
    );
  };

  const server = createServer((socket) => {
    let received = '';
    socket.setEncoding('utf8').on('error', () => socket.destroy());
    attempt.over.addEventListener('abort', () => setTimeout(() => socket.destroy(), 1000).unref());
    socket.on('data', (text: string) => {
      received += text;
      if (!received.endsWith('\0') && received.length < MAX_QUESTION_BYTES) return;
      const [offered, kind = '', ...question] = received.slice(0, -1).split('\n');
      if (offered === token) serve(socket, kind, question.join('\n'));
      else socket.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  if (attempt.over.aborted) server.close();
  attempt.over.addEventListener('abort', () => server.close());
  return {
    ...process.env,
    SSH_ASKPASS: program,
    SSH_ASKPASS_REQUIRE: 'force',
    // OpenSSH before 8.4 ignores SSH_ASKPASS_REQUIRE, and uses the helper only if this is not empty.
    DISPLAY: process.env.DISPLAY || ':none',
    JOBDECK_ASKPASS_PORT: String((server.address() as AddressInfo).port),
    JOBDECK_ASKPASS_TOKEN: token,
  };
}
