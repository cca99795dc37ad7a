import ssh2, {
  type AnyAuthMethod,
  type BaseAgent,
  type KeyboardInteractiveAuthMethod,
  type ParsedKey,
  type SigningRequestOptions,
} from 'ssh2';
import type { JobdeckError } from '../../shared/model/failure.ts';
import { asksForPassword, type LoginAttempt, needsSignIn } from './login-attempt.ts';
import { Agent, type LoginHop, PAGEANT } from './ssh-agent.ts';
import { loginRefused, takesTypedSecrets } from './ssh-failures.ts';
import { keyTypeOf, readKeyFile } from './ssh-keys.ts';

const MAX_TRIES = 3;

/** The settings that switch a method off. */
const METHOD_OPTIONS: Record<string, string> = {
  publickey: 'pubkeyauthentication',
  password: 'passwordauthentication',
  'keyboard-interactive': 'kbdinteractiveauthentication',
};

type Sign = (
  key: ParsedKey,
  data: Buffer,
  options: SigningRequestOptions,
  done: (error?: Error | null, signature?: Buffer) => void,
) => void;

function parsePublicKey(key: Buffer): ParsedKey | Error {
  return ssh2.utils.parseKey(`${keyTypeOf(key)} ${key.toString('base64')}`);
}

/** ssh2 calls `sign` only once the server has said that it would take the key. */
function agentOfOneKey(key: ParsedKey, sign: Sign): BaseAgent {
  const getIdentities = (answer: (error: undefined, keys: ParsedKey[]) => void): void =>
    answer(undefined, [key]);
  return Object.assign(Object.create(ssh2.BaseAgent.prototype) as BaseAgent, { getIdentities, sign });
}

/**
 * Decides what to offer one server next: keys, then what the user can type.
 * With nobody there, nothing interactive is even started, so a reconnect never rings a phone.
 */
export class Ssh2Login {
  readonly #hop: LoginHop;
  readonly #attempt: LoginAttempt;
  readonly #offers = this.#plan();
  readonly #offeredKeys: Buffer[] = [];
  /** Offered keys that the agent would not sign with. Their files may still serve. */
  readonly #unsigned: Buffer[] = [];
  readonly #tried = new Set<string>();
  readonly #unusableKeys: string[] = [];
  #allowed: string[] = [];
  #banner = '';

  constructor(hop: LoginHop, attempt: LoginAttempt) {
    this.#hop = hop;
    this.#attempt = attempt;
  }

  /** Throws once nothing is left to try. */
  async next(allowed: string[] | null): Promise<AnyAuthMethod> {
    this.#allowed = allowed ?? this.#allowed;
    const offer = await this.#offers.next();
    if (offer.done) throw this.#refusal();
    return offer.value;
  }

  /** Sites explain there what to type, so it comes with the first question. */
  showBanner(text: string): void {
    this.#banner = text.replaceAll('\r', '').trimEnd();
  }

  #instructions(...parts: string[]): string {
    const text = [this.#banner, ...parts].filter(Boolean).join('\n');
    this.#banner = '';
    return text;
  }

  #may(method: string): boolean {
    return (
      this.#allowed.includes(method) &&
      !/^(no|false)$/.test(this.#hop.option(METHOD_OPTIONS[method] ?? '') ?? '')
    );
  }

  async *#plan(): AsyncGenerator<AnyAuthMethod, void> {
    yield { type: 'none', username: this.#hop.user };
    // Some sites ask for the key after the password, or for the password after a code.
    const keysComeLater = !this.#may('publickey');
    if (keysComeLater) yield* this.#typedSecrets(() => this.#may('publickey'));
    yield* this.#agentKeys();
    yield* this.#keyFiles();
    if (!keysComeLater || this.#offeredKeys.length > 0) yield* this.#typedSecrets(() => false);
  }

  /** One key per offer, then a `none` request: else ssh2 hides that a key was partly accepted. */
  *#offerThroughAgent(key: ParsedKey, sign: Sign): Generator<AnyAuthMethod> {
    const username = this.#hop.user;
    this.#offeredKeys.push(key.getPublicSSH());
    yield { type: 'agent', username, agent: agentOfOneKey(key, sign) };
    yield { type: 'none', username };
  }

  async *#agentKeys(): AsyncGenerator<AnyAuthMethod> {
    const { identitiesOnly, identityFiles, agentKeys } = this.#hop;
    if (!this.#hop.agent || !this.#may('publickey')) return;
    const agent =
      agentKeys.length === 0 && process.platform === 'win32'
        ? new Agent(PAGEANT, this.#attempt)
        : this.#hop.agent;
    const keys = (await agent.keys())
      .filter((key) => !keyTypeOf(key).includes('-cert-'))
      .map(parsePublicKey)
      .filter((key): key is ParsedKey => !(key instanceof Error));
    const files = await Promise.all(identityFiles.map(readKeyFile));
    const { named = [], other = [] } = Object.groupBy(keys, (key) =>
      files.some(({ publicKey }) => publicKey?.equals(key.getPublicSSH())) ? 'named' : 'other',
    );
    for (const key of identitiesOnly ? named : [...named, ...other]) {
      if (!this.#may('publickey') || agent.isStuck) return;
      this.#tried.add('the keys in ssh-agent');
      yield* this.#offerThroughAgent(key, (_key, data, options, done) => {
        void agent.sign(key.getPublicSSH(), data, options).then((signature) => {
          if (signature) return done(null, signature);
          this.#unsigned.push(key.getPublicSSH());
          this.#tried.delete('the keys in ssh-agent');
          this.#unusableKeys.push('ssh-agent did not sign with a key that the server would take');
          return done(new Error('The agent did not sign.'));
        });
      });
    }
  }

  async *#keyFiles(): AsyncGenerator<AnyAuthMethod> {
    for (const file of this.#hop.identityFiles) {
      if (!this.#may('publickey')) return;
      const { text, publicKey } = await readKeyFile(file);
      const isAmong = (keys: Buffer[]): boolean => keys.some((other) => publicKey?.equals(other));
      if (isAmong(this.#offeredKeys) && !isAmong(this.#unsigned)) continue;
      let key: ParsedKey | Error | null = ssh2.utils.parseKey(text);
      if (key instanceof Error && /no passphrase given/i.test(key.message)) {
        if (publicKey) {
          yield* this.#offerLocked(file, text, publicKey);
          continue;
        }
        key = await this.#unlock(file, text);
      }
      if (key instanceof Error) this.#unusableKeys.push(`${file} could not be read (${key.message})`);
      else if (key?.isPrivateKey()) {
        this.#tried.add(`the key ${file}`);
        this.#offeredKeys.push(key.getPublicSSH());
        yield { type: 'publickey', username: this.#hop.user, key };
      } else if (key) this.#unusableKeys.push(`${file} is a public key, not the private one`);
    }
  }

  /** As in OpenSSH, the passphrase is asked for only if the server would take the key. */
  *#offerLocked(file: string, text: string, publicKey: Buffer): Generator<AnyAuthMethod> {
    const key = parsePublicKey(publicKey);
    if (key instanceof Error)
      return void this.#unusableKeys.push(`${file} could not be read (${key.message})`);
    this.#tried.add(`the key ${file}`);
    yield* this.#offerThroughAgent(key, (_key, data, { hash }, done) => {
      this.#unlock(file, text)
        .then((unlocked) =>
          unlocked ? done(null, unlocked.sign(data, hash)) : done(new Error('The key stayed locked.')),
        )
        .catch((error: unknown) => this.#attempt.fail(error));
    });
  }

  async #unlock(file: string, text: string): Promise<ParsedKey | null> {
    const prompt = {
      title: `Unlock ${file}`,
      instructions: '',
      questions: [{ text: 'Passphrase', echo: false }],
    };
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const [passphrase] = await this.#attempt.answers(prompt, `passphrase:${file}`);
      // An empty passphrase skips the key.
      if (!passphrase) break;
      const key = ssh2.utils.parseKey(text, passphrase);
      if (!(key instanceof Error)) return key;
    }
    this.#tried.delete(`the key ${file}`);
    this.#unusableKeys.push(`${file} was not unlocked by the passphrase`);
    return null;
  }

  async *#typedSecrets(isEnough: () => boolean): AsyncGenerator<AnyAuthMethod> {
    const { user: username, hostname } = this.#hop;
    const title = `Sign in as ${username} on ${hostname}`;
    const passwordId = `password:${username}@${hostname}`;
    let serverAsks = this.#attempt.isAttended;
    const prompt: KeyboardInteractiveAuthMethod['prompt'] = (
      name,
      instructions,
      _language,
      prompts,
      finish,
    ) => {
      serverAsks = true;
      this.#tried.add('your answers');
      const questions = prompts.map(({ prompt: text, echo }) => ({ text, echo: Boolean(echo) }));
      const isPassword = questions.length === 1 && asksForPassword(questions[0]!.text);
      this.#attempt
        .answers(
          { title, instructions: this.#instructions(name, instructions), questions },
          isPassword ? passwordId : null,
        )
        .then(finish)
        .catch((error: unknown) => this.#attempt.fail(error));
    };

    for (let tries = 0; tries < MAX_TRIES && !isEnough(); tries++) {
      if (serverAsks && this.#may('keyboard-interactive')) {
        serverAsks = false;
        this.#attempt.noteInteractive();
        yield { type: 'keyboard-interactive', username, prompt };
        if (!serverAsks) tries--;
      } else if (this.#may('password') && this.#attempt.canAnswer) {
        const [password = ''] = await this.#attempt.answers(
          { title, instructions: this.#instructions(), questions: [{ text: 'Password', echo: false }] },
          passwordId,
        );
        this.#tried.add('your password');
        yield { type: 'password', username, password };
      } else return;
    }
  }

  #refusal(): JobdeckError {
    const { user, hostname } = this.#hop;
    if (!this.#attempt.isAttended && takesTypedSecrets(this.#allowed)) return needsSignIn();
    const causes = [
      ...(this.#tried.size > 0 ? [`it did not accept ${[...this.#tried].join(' or ')}`] : []),
      ...this.#unusableKeys,
    ];
    const nothingToOffer = this.#allowed.includes('publickey')
      ? 'it asks for a key, and none was found in ssh-agent or ~/.ssh'
      : `it accepts only ${this.#allowed.join(', ')}`;
    return loginRefused(user, hostname, this.#allowed, causes.length > 0 ? causes : [nothingToOffer]);
  }
}
