import { problem } from '../../shared/model/failure.ts';
import type { Link } from '../connection/link.ts';

export interface LoginCheck<Proof, Outcome> {
  link: Link;
  /** Aborts when whoever asked for it has gone. */
  gone: AbortSignal;
  /** May be stopped at any point, and so must change nothing. */
  prove: () => Promise<Proof>;
  /** Runs to its end once it has begun. */
  adopt: (proof: Proof) => Promise<Outcome>;
}

async function carryOut<Proof, Outcome>(
  { link, prove, adopt }: LoginCheck<Proof, Outcome>,
  stopped: AbortSignal,
): Promise<Outcome> {
  const close = (): void => void link.close();
  stopped.addEventListener('abort', close);
  const [proof] = await Promise.allSettled([prove()]);
  stopped.removeEventListener('abort', close);
  if (stopped.aborted) throw problem('invalid', 'The login was stopped.', 'Nothing was saved.');
  if (proof.status === 'rejected') throw proof.reason;
  return adopt(proof.value);
}

/** The logins that try settings before they are saved, one at a time for each cluster. */
export class LoginChecks {
  /** By the cluster's lower-cased name. */
  readonly #underWay = new Map<string, { stop: AbortController; outcome: Promise<unknown> }>();

  run<Proof, Outcome>(name: string, check: LoginCheck<Proof, Outcome>): Promise<Outcome> {
    const key = name.toLowerCase();
    if (this.#underWay.has(key))
      throw problem(
        'invalid',
        `A login to “${name}” is already being tried.`,
        'Wait for it to finish.',
        'name',
      );
    const stop = new AbortController();
    const outcome = carryOut(check, AbortSignal.any([stop.signal, check.gone])).finally(() =>
      this.#underWay.delete(key),
    );
    this.#underWay.set(key, { stop, outcome });
    return outcome;
  }

  /** Afterwards none is under way for this cluster. */
  async stop(name: string): Promise<void> {
    const check = this.#underWay.get(name.toLowerCase());
    check?.stop.abort();
    await check?.outcome.catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.all(this.#underWay.keys().map((name) => this.stop(name)));
  }
}
