import { safeStorage } from 'electron';
import type { Keychain } from '../connection/secret-vault.ts';

const isLinux = process.platform === 'linux';

/** With no keyring, or one left locked, Linux falls back to a key from Chromium's source and tags the result so. */
function isUnderPublicKey(sealed: Buffer): boolean {
  return isLinux && sealed.toString('latin1', 0, 3) === 'v10';
}

export const keychain: Keychain = {
  // Not `isAsyncEncryptionAvailable`, which opens the keychain and says yes to the public key too.
  isAvailable: async () =>
    !isLinux || !['basic_text', 'unknown'].includes(safeStorage.getSelectedStorageBackend()),
  async encrypt(secret) {
    const sealed = await safeStorage.encryptStringAsync(secret);
    if (isUnderPublicKey(sealed)) throw new Error('The keyring is missing or locked.');
    return sealed.toString('base64');
  },
  async decrypt(sealed) {
    const bytes = Buffer.from(sealed, 'base64');
    const { result } = await safeStorage.decryptStringAsync(bytes);
    return { secret: result, isExposed: isUnderPublicKey(bytes) };
  },
};
