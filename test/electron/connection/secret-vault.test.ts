import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SecretVault } from '../../../electron/connection/secret-vault.ts';
import { scratchFolder } from '../../support/folders.ts';

const never = () => new Promise(() => {});
const exposing = async () => ({ secret: 'hunter2', isExposed: true });

function vaultWith(keychain) {
  const folder = scratchFolder();
  const file = join(folder, 'secrets.json');
  writeFileSync(file, JSON.stringify([{ cluster: 'nova', id: 'password', sealed: 'old' }]));
  return {
    secrets: new SecretVault(folder, keychain).of('nova'),
    stored: () => JSON.parse(readFileSync(file, 'utf8')).map(({ sealed }) => sealed),
  };
}

test('a secret found under the public key is sealed again where there is a keyring', async () => {
  const { secrets, stored } = vaultWith({ decrypt: exposing, encrypt: async () => 'new' });
  expect(await secrets.get('password')).toBe('hunter2');
  expect([stored(), secrets.warning()]).toEqual([['new'], null]);
});

test('without a keyring it serves once more, and is dropped with a warning', async () => {
  const encrypt = () => Promise.reject(new Error('The keyring is missing or locked.'));
  const { secrets, stored } = vaultWith({ decrypt: exposing, encrypt });
  expect(await secrets.get('password')).toBe('hunter2');
  expect(stored()).toEqual([]);
  expect(secrets.warning()).toContain('The keyring is missing or locked.');
});

test('a keychain that never answers is given up on, and what it holds stays', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { secrets, stored } = vaultWith({ decrypt: never, encrypt: never });
  const calls = Promise.all([secrets.get('password'), secrets.keep('passphrase', 'sesame')]);
  await vi.runAllTimersAsync();
  expect(await calls).toEqual([null, false]);
  expect(secrets.warning()).toContain('no answer in 30 s');
  expect(stored()).toEqual(['old']);
});
