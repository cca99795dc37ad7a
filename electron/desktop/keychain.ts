import { safeStorage } from 'electron';
import type { Keychain } from '../connection/secret-vault.ts';

/** Without a keyring, Linux would "encrypt" with a key that everybody knows. */
function hasKeyring(): boolean {
  return (
    process.platform !== 'linux' ||
    !['basic_text', 'unknown'].includes(safeStorage.getSelectedStorageBackend())
  );
}

export const keychain: Keychain = {
  isAvailable: async () => hasKeyring() && safeStorage.isAsyncEncryptionAvailable(),
  encrypt: (secret) => safeStorage.encryptStringAsync(secret),
  decrypt: async (sealed) => (await safeStorage.decryptStringAsync(sealed)).result,
};
