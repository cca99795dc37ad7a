import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The system's keychain. Only the desktop app has one. */
export interface Keychain {
  /** False where the system has no keyring, and would only obscure a secret. */
  isAvailable(): Promise<boolean>;
  encrypt(secret: string): Promise<Buffer>;
  decrypt(sealed: Buffer): Promise<string>;
}

/** One cluster's kept passwords and passphrases, by what they unlock. */
export interface Secrets {
  canKeep(): Promise<boolean>;
  hasAny(): boolean;
  get(id: string): Promise<string | null>;
  keep(id: string, secret: string): Promise<void>;
  /** Without an id, all of them. */
  forget(id?: string): void;
}

interface Entry {
  cluster: string;
  id: string;
  sealed: string;
}

/** Holds secrets only as the keychain sealed them, in a file apart from the database. */
export class SecretVault {
  readonly #file: string;
  readonly #keychain: Keychain | null;
  #entries: Entry[];

  constructor(folder: string, keychain: Keychain | null) {
    this.#file = join(folder, 'secrets.json');
    this.#keychain = keychain;
    try {
      this.#entries = [...(JSON.parse(readFileSync(this.#file, 'utf8')) as Entry[])];
    } catch {
      // Without the file the user is simply asked again.
      this.#entries = [];
    }
  }

  of(cluster: string): Secrets {
    const keychain = this.#keychain;
    const others = (id?: string): Entry[] =>
      this.#entries.filter((entry) => entry.cluster !== cluster || (id ?? entry.id) !== entry.id);
    return {
      canKeep: async () => (await keychain?.isAvailable()) ?? false,
      hasAny: () => others().length < this.#entries.length,
      get: async (id) => {
        const entry = this.#entries.find((candidate) => candidate.cluster === cluster && candidate.id === id);
        return entry && keychain
          ? keychain.decrypt(Buffer.from(entry.sealed, 'base64')).catch(() => null)
          : null;
      },
      keep: async (id, secret) => {
        const sealed = await keychain?.encrypt(secret);
        if (sealed) this.#save([...others(id), { cluster, id, sealed: sealed.toString('base64') }]);
      },
      forget: (id) => {
        if (others(id).length < this.#entries.length) this.#save(others(id));
      },
    };
  }

  #save(entries: Entry[]): void {
    this.#entries = entries;
    writeFileSync(`${this.#file}.partial`, JSON.stringify(entries), { mode: 0o600 });
    renameSync(`${this.#file}.partial`, this.#file);
  }
}
