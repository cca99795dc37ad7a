import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pTimeout from 'p-timeout';
import { messageOf } from '../../shared/model/failure.ts';

/** Long enough to unlock a keyring by hand, and well within a login’s own limit. */
const KEYCHAIN_SECONDS = 30;

/** The system's keychain. Only the desktop app has one. Sealed secrets are in base64. */
export interface Keychain {
  /** False where the system is known to have no keyring. It does not open the keychain, which may prompt. */
  isAvailable(): Promise<boolean>;
  /** Throws where the secret would only be obscured. */
  encrypt(secret: string): Promise<string>;
  /** `isExposed` if it was sealed with a key that anybody can have. */
  decrypt(sealed: string): Promise<{ secret: string; isExposed: boolean }>;
}

/** One cluster's kept passwords and passphrases, by what they unlock. */
export interface Secrets {
  canKeep(): Promise<boolean>;
  hasAny(): boolean;
  get(id: string): Promise<string | null>;
  /** False if the keychain did not take it; `warning` then says why. */
  keep(id: string, secret: string): Promise<boolean>;
  /** Without an id, all of them. */
  forget(id?: string): void;
  warning(): string | null;
}

interface KeptSecret {
  cluster: string;
  id: string;
  sealed: string;
}

function inTime<T>(call: Promise<T>): Promise<T> {
  return pTimeout(call, {
    milliseconds: KEYCHAIN_SECONDS * 1000,
    message: `The keychain gave no answer in ${KEYCHAIN_SECONDS} s.`,
  });
}

/** Holds secrets only as the keychain sealed them, in a file apart from the database. */
export class SecretVault {
  readonly #file: string;
  readonly #keychain: Keychain | null;
  readonly #warnings = new Map<string, string>();
  #kept: KeptSecret[];

  constructor(folder: string, keychain: Keychain | null) {
    this.#file = join(folder, 'secrets.json');
    this.#keychain = keychain;
    try {
      this.#kept = [...(JSON.parse(readFileSync(this.#file, 'utf8')) as KeptSecret[])];
    } catch {
      // Without the file the user is simply asked again.
      this.#kept = [];
    }
  }

  of(cluster: string): Secrets {
    return {
      canKeep: async () => (await this.#keychain?.isAvailable()) ?? false,
      hasAny: () => this.#kept.some((kept) => kept.cluster === cluster),
      get: (id) => this.#get(cluster, id),
      keep: (id, secret) => this.#keep(cluster, id, secret),
      forget: (id) => this.#forget(cluster, id),
      warning: () => this.#warnings.get(cluster) ?? null,
    };
  }

  async #get(cluster: string, id: string): Promise<string | null> {
    const kept = this.#kept.find((each) => each.cluster === cluster && each.id === id);
    if (!kept || !this.#keychain) return null;
    const opened = await inTime(this.#keychain.decrypt(kept.sealed)).catch(() => null);
    if (opened?.isExposed) {
      this.#forget(cluster, id);
      await this.#keep(cluster, id, opened.secret);
    }
    return opened?.secret ?? null;
  }

  async #keep(cluster: string, id: string, secret: string): Promise<boolean> {
    if (!this.#keychain) return false;
    try {
      const sealed = await inTime(this.#keychain.encrypt(secret));
      this.#save([...this.#without(cluster, id), { cluster, id, sealed }]);
      this.#warnings.delete(cluster);
      return true;
    } catch (error) {
      this.#warnings.set(
        cluster,
        `Your password or passphrase was not kept. ${messageOf(error)} Unlock the system’s keychain and restart Jobdeck, or type it at each sign-in.`,
      );
      return false;
    }
  }

  #forget(cluster: string, id?: string): void {
    this.#warnings.delete(cluster);
    const others = this.#without(cluster, id);
    if (others.length < this.#kept.length) this.#save(others);
  }

  #without(cluster: string, id?: string): KeptSecret[] {
    return this.#kept.filter((kept) => kept.cluster !== cluster || (id ?? kept.id) !== kept.id);
  }

  #save(kept: KeptSecret[]): void {
    writeFileSync(`${this.#file}.partial`, JSON.stringify(kept), { mode: 0o600 });
    renameSync(`${this.#file}.partial`, this.#file);
    this.#kept = kept;
  }
}
