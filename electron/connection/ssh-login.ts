import { readFile } from 'node:fs/promises';
import ssh2, { type AnyAuthMethod, type BaseAgent, type ParsedKey } from 'ssh2';
import { type JobdeckError, problem } from '../../shared/failure.ts';
import type { Ask, Prompt } from '../../shared/prompt.ts';
import type { SshSettings } from './ssh-config.ts';

const MAX_TRIES = 3;

function agentKeys(agent: BaseAgent): Promise<ParsedKey[]> {
  return new Promise((resolve) =>
    agent.getIdentities((_error, keys) => resolve((keys ?? []) as ParsedKey[])),
  );
}

/** Offering an agent's keys one per attempt is the only way to learn that one was partly accepted. */
function agentWithOneKey(agent: BaseAgent, key: ParsedKey): BaseAgent {
  const view: BaseAgent = Object.assign(Object.create(ssh2.BaseAgent.prototype) as BaseAgent, {
    getIdentities: (answer: (error: undefined, keys: ParsedKey[]) => void) => answer(undefined, [key]),
    sign: agent.sign.bind(agent),
  });
  return view;
}

async function publicKeyOf(file: string): Promise<Buffer | null> {
  for (const path of [`${file}.pub`, file]) {
    const key = ssh2.utils.parseKey(await readFile(path).catch(() => ''));
    if (!(key instanceof Error)) return key.getPublicSSH();
  }
  return null;
}

/**
 * Decides what to offer the server next: whatever needs no prompt first, then what the user can type.
 * Without `ask` nothing interactive is even started, so a background reconnect never rings anyone's phone.
 */
export class SshLogin {
  readonly #settings: SshSettings;
  readonly #ask: Ask | null;
  readonly #abort: (error: unknown) => void;
  readonly #attempts = this.#plan();
  readonly #tried = new Set<string>();
  readonly #unusableKeys: string[] = [];
  #allowed: string[] = [];

  constructor(settings: SshSettings, ask: Ask | null, abort: (error: unknown) => void) {
    this.#settings = settings;
    this.#ask = ask;
    this.#abort = abort;
  }

  /** Throws once nothing is left to try. */
  async next(allowed: string[] | null): Promise<AnyAuthMethod> {
    this.#allowed = allowed ?? this.#allowed;
    const attempt = await this.#attempts.next();
    if (attempt.done) throw this.#refusal();
    return attempt.value;
  }

  async *#plan(): AsyncGenerator<AnyAuthMethod, void> {
    yield { type: 'none', username: this.#settings.user };
    const lockedFiles: string[] = [];
    yield* this.#agentKeys();
    yield* this.#keyFiles(lockedFiles);
    if (!this.#ask) {
      this.#unusableKeys.push(...lockedFiles.map((file) => `${file} needs its passphrase`));
      return;
    }
    yield* this.#lockedKeys(lockedFiles);
    yield* this.#typedSecrets();
  }

  async *#agentKeys(): AsyncGenerator<AnyAuthMethod> {
    const { agent: socket, user: username, identitiesOnly, identityFiles } = this.#settings;
    if (!socket) return;
    const agent = ssh2.createAgent(socket);
    const wanted = await Promise.all(identityFiles.map(publicKeyOf));
    for (const key of await agentKeys(agent)) {
      if (!this.#allowed.includes('publickey')) return;
      if (identitiesOnly && !wanted.some((publicKey) => publicKey?.equals(key.getPublicSSH()))) continue;
      this.#tried.add('the keys in ssh-agent');
      yield { type: 'agent', username, agent: agentWithOneKey(agent, key) };
      // ssh2 reports a stale list of methods after an agent's key.
      yield { type: 'none', username };
    }
  }

  async *#keyFiles(lockedFiles: string[]): AsyncGenerator<AnyAuthMethod> {
    for (const file of this.#settings.identityFiles) {
      if (!this.#allowed.includes('publickey')) return;
      const key = await readFile(file).then(
        (bytes) => ssh2.utils.parseKey(bytes),
        (error: Error) => error,
      );
      if (key instanceof Error && /no passphrase given/i.test(key.message)) lockedFiles.push(file);
      else if (key instanceof Error) this.#unusableKeys.push(`${file} could not be read (${key.message})`);
      else if (!key.isPrivateKey()) this.#unusableKeys.push(`${file} is a public key, not the private one`);
      else yield this.#offer(file, key);
    }
  }

  async *#lockedKeys(files: string[]): AsyncGenerator<AnyAuthMethod> {
    for (const file of files) {
      for (let tries = 0; tries < MAX_TRIES && this.#allowed.includes('publickey'); tries++) {
        const hint = tries > 0 ? 'That passphrase was wrong.' : '';
        const [passphrase] = await this.#answers(`Unlock ${file}`, hint, [
          { text: 'Passphrase', echo: false },
        ]);
        // As in OpenSSH, an empty passphrase skips the key.
        if (!passphrase) break;
        const key = ssh2.utils.parseKey(await readFile(file), passphrase);
        if (key instanceof Error) {
          if (tries === MAX_TRIES - 1) this.#unusableKeys.push(`the passphrase of ${file} was wrong`);
          continue;
        }
        yield this.#offer(file, key);
        break;
      }
    }
  }

  async *#typedSecrets(): AsyncGenerator<AnyAuthMethod> {
    const { user: username, hostname } = this.#settings;
    const title = `Sign in as ${username} on ${hostname}`;
    let serverAsks = true;
    for (let tries = 0; tries < MAX_TRIES;) {
      if (serverAsks && this.#allowed.includes('keyboard-interactive')) {
        serverAsks = false;
        yield {
          type: 'keyboard-interactive',
          username,
          prompt: (name, instructions, _language, prompts, finish) => {
            if (prompts.length === 0) return finish([]);
            serverAsks = true;
            this.#tried.add('your answers');
            const questions = prompts.map(({ prompt, echo }) => ({ text: prompt, echo: Boolean(echo) }));
            this.#answers(title, [name, instructions].filter(Boolean).join('\n'), questions).then(
              finish,
              this.#abort,
            );
          },
        };
        if (serverAsks) tries++;
      } else if (this.#allowed.includes('password')) {
        const hint = this.#tried.has('your password') ? 'That password was not accepted.' : '';
        const [password = ''] = await this.#answers(title, hint, [{ text: 'Password', echo: false }]);
        this.#tried.add('your password');
        tries++;
        yield { type: 'password', username, password };
      } else return;
    }
  }

  #offer(file: string, key: ParsedKey): AnyAuthMethod {
    this.#tried.add(`the key ${file}`);
    return { type: 'publickey', username: this.#settings.user, key };
  }

  async #answers(
    title: string,
    instructions: string,
    questions: Extract<Prompt, { kind: 'secret' }>['questions'],
  ): Promise<string[]> {
    const answers = await this.#ask?.({ kind: 'secret', title, instructions, questions });
    if (answers) return answers;
    throw problem(
      'sign-in',
      `${title}: no answer was given.`,
      'Sign in again from the app or a terminal, or load a key into ssh-agent.',
    );
  }

  #refusal(): JobdeckError {
    const { user, hostname } = this.#settings;
    const typed = this.#allowed.some((method) => method === 'password' || method === 'keyboard-interactive');
    if (!this.#ask && (typed || this.#unusableKeys.length > 0)) {
      return problem(
        'sign-in',
        `${hostname} needs you to sign in.`,
        'Choose Sign in, or run `jobdeck jobs` in a terminal.',
      );
    }
    const causes = [
      this.#tried.size > 0
        ? `it did not accept ${[...this.#tried].join(' or ')}`
        : `it accepts ${this.#allowed.join(', ')}, and there was nothing to offer`,
      ...this.#unusableKeys,
    ];
    return problem(
      'sign-in',
      `${hostname} refused the login as ${user}: ${causes.join('; ')}.`,
      typed
        ? 'Check the user name and password.'
        : 'Check the user name, and choose the private key that this cluster knows.',
    );
  }
}
