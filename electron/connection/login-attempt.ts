import { JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import { type Ask, type Prompt, type PromptAnswer, splitQuestion } from '../../shared/api/prompt.ts';
import type { Secrets } from './secret-vault.ts';

/** Long enough for a slow server, or for a tap on a phone. */
const SILENCE_SECONDS = 120;
/** An answer that took this long may have come after the server had given up. */
const SLOW_ANSWER_SECONDS = 20;
const CLOSED_WHILE_WAITING = {
  message: 'The connection was closed while the login waited for your answer, or just after.',
  nextStep: 'Servers allow only a short time for a login, often two minutes. Sign in again.',
};

type SecretPrompt = Extract<Prompt, { kind: 'secret' }>;
export type HostKey = Omit<Extract<Prompt, { kind: 'host-key' }>, 'kind'>;

export function needsSignIn(): JobdeckError {
  return problem(
    'sign-in',
    'This login needs you to answer or approve something.',
    'Choose Sign in, or run `jobdeck jobs` in a terminal.',
  );
}

/** The person's side of one login, through any number of hops and either transport. */
export class LoginAttempt {
  readonly #ask: Ask | null;
  readonly #secrets: Secrets;
  readonly #over = new AbortController();
  readonly #failure = Promise.withResolvers<never>();
  readonly #asked = new Set<string>();
  /** The last answer typed for each secret, or null if it is not to be kept. */
  readonly #typed = new Map<string, string | null>();
  /** Set while the last answer given came from the keychain. */
  #lastKeptId: string | null = null;
  /** Kept secrets that the user then typed differently. */
  readonly #outdated = new Set<string>();
  /** The last question answered, if it was for a code. */
  #lastCodeQuestion: string | null = null;
  #silence: NodeJS.Timeout | undefined;
  #isInteractive = false;
  #isPrompting = false;
  #secondsOfLastPrompt = 0;
  readonly #warnings = new Set<string>();
  /** Adds to the failure, should the login go silent. */
  explainSilence: () => string = () => '';

  /** Without `ask`, nobody is there: only kept secrets can answer. */
  constructor(ask: Ask | null, secrets: Secrets) {
    this.#ask = ask;
    this.#secrets = secrets;
  }

  get isAttended(): boolean {
    return this.#ask !== null;
  }

  get canAnswer(): boolean {
    return this.isAttended || this.#secrets.hasAny();
  }

  /** Whether repeating this login would need, or disturb, a person. */
  get needsPerson(): boolean {
    return this.#isInteractive || [...this.#typed.values()].includes(null);
  }

  /** Aborts when the login has ended, well or not. */
  get over(): AbortSignal {
    return this.#over.signal;
  }

  /** What the login had to do without, or null. */
  get warning(): string | null {
    return [...this.#warnings].join(' ') || null;
  }

  warn(text: string): void {
    this.#warnings.add(text);
  }

  fail(error: unknown): void {
    this.#failure.reject(error);
  }

  /** Secrets are kept only once they have worked, and a kept one that was refused is dropped. */
  async run<T>(login: () => Promise<T>): Promise<T> {
    this.expectProgress();
    try {
      const result = await Promise.race([this.#failure.promise, login()]);
      this.#outdated.forEach((id) => this.#secrets.forget(id));
      for (const [id, secret] of this.#typed) {
        if (secret !== null && !(await this.#secrets.keep(id, secret))) this.#typed.set(id, null);
      }
      return result;
    } catch (error) {
      // Whatever went wrong, a password that may have been the cause is not sent again unasked.
      if (this.#asked.size > 0) this.#isInteractive = true;
      const failure = toFailure(error);
      if (this.#lastKeptId && failure.code === 'sign-in') this.#secrets.forget(this.#lastKeptId);
      if (failure.code === 'unreachable' && failure.step === 'login' && this.#wasKeptWaiting)
        throw new JobdeckError({ ...failure, ...CLOSED_WHILE_WAITING });
      if (!this.warning || failure.code !== 'sign-in' || failure.step === 'reach') throw error;
      throw new JobdeckError({
        ...failure,
        message: `${failure.message} ${this.warning}`,
        nextStep: `Unlock or restart the agent, then sign in again. ${failure.nextStep}`,
      });
    } finally {
      clearTimeout(this.#silence);
      this.#over.abort();
    }
  }

  async trusts(hostKey: HostKey): Promise<boolean> {
    return (await this.#prompt({ kind: 'host-key', ...hostKey })) !== null;
  }

  /** The server leads this part of the login, and may ring a phone without any prompt. */
  noteInteractive(): void {
    this.#isInteractive = true;
  }

  /** Shows `title` until `done` aborts. */
  notify(title: string, done: AbortSignal): void {
    this.noteInteractive();
    const withdrawn = AbortSignal.any([done, this.over]);
    const shown = this.#ask?.({ kind: 'notice', title }, withdrawn) ?? Promise.resolve(null);
    void shown.then(() => withdrawn.aborted || this.fail(this.#declined(title)));
  }

  /** `id` names a password or passphrase that may be kept; codes have none. Throws if there is no answer. */
  async answers(
    prompt: Pick<SecretPrompt, 'title' | 'instructions' | 'questions'>,
    id: string | null,
    mayUseKept = async (): Promise<boolean> => true,
  ): Promise<string[]> {
    if (id !== null && id === this.#lastKeptId) this.#secrets.forget(id);
    const isRepeat = id !== null && this.#asked.has(id);
    const question = [prompt.title, ...prompt.questions.map(({ text }) => splitQuestion(text).label)].join(
      '\n',
    );
    const warning = this.#whyAskedAgain(isRepeat, question);
    this.#lastCodeQuestion = id === null ? question : null;
    if (id === null) this.noteInteractive();
    else this.#asked.add(id);
    const usesKept = id !== null && !isRepeat && this.#secrets.hasAny() && (await mayUseKept());
    const kept = usesKept ? await this.#secrets.get(id) : null;
    this.#lastKeptId = kept === null ? null : id;
    if (kept !== null) return [kept];

    const instructions = [warning, prompt.instructions].filter(Boolean).join('\n');
    const canKeep = id !== null && (await this.#secrets.canKeep());
    const answer = await this.#prompt({ kind: 'secret', ...prompt, instructions, canKeep });
    if (!answer) throw this.#declined(prompt.title);
    if (id !== null) this.#typed.set(id, (canKeep && answer.keep && answer.answers[0]) || null);
    // A server that asks for the code whatever the password was does not say which one it refused.
    if (isRepeat && (await this.#secrets.get(id)) !== answer.answers[0]) this.#outdated.add(id);
    return answer.answers;
  }

  /** OpenSSH looks at the connection again only once it has the answer. */
  get #wasKeptWaiting(): boolean {
    return this.#isPrompting || this.#secondsOfLastPrompt >= SLOW_ANSWER_SECONDS;
  }

  #whyAskedAgain(isRepeatedSecret: boolean, question: string): string | null {
    if (isRepeatedSecret)
      return `${this.#lastCodeQuestion ? 'The password or the second factor' : 'That'} was not accepted. Try again.`;
    // A menu also comes back after a choice such as “send me a code”.
    return question === this.#lastCodeQuestion
      ? 'That did not complete the login. The server asks again.'
      : null;
  }

  #declined(title: string): JobdeckError {
    if (!this.isAttended) return needsSignIn();
    return problem(
      'sign-in',
      `${title}: no answer was given.`,
      'Sign in again from the app or a terminal, or load a key into ssh-agent.',
    );
  }

  /** No time limit runs while a person reads or types. */
  async #prompt(prompt: Prompt): Promise<PromptAnswer> {
    clearTimeout(this.#silence);
    this.#isPrompting = true;
    const askedAt = Date.now();
    const answer = this.over.aborted ? null : ((await this.#ask?.(prompt, this.over)) ?? null);
    this.#secondsOfLastPrompt = (Date.now() - askedAt) / 1000;
    this.#isPrompting = false;
    this.expectProgress();
    return answer;
  }

  /** Starts the login's time limit afresh. */
  expectProgress(): void {
    clearTimeout(this.#silence);
    if (this.over.aborted || this.#isPrompting) return;
    const giveUp = (): void =>
      this.fail(
        problem(
          'unreachable',
          `The login got no answer in ${SILENCE_SECONDS} s. ${this.explainSilence()}`.trim(),
          'Check your network or VPN, and try again.',
        ),
      );
    this.#silence = setTimeout(giveUp, SILENCE_SECONDS * 1000);
  }
}

/** Whether a server's own question asks for the lasting password, and not for a code or both at once. */
export function asksForPassword(question: string): boolean {
  return /^(\S+'s )?password( for \S+)?:?$/i.test(question.trim());
}
