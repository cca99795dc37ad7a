import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

export const PROJECT = join(import.meta.dirname, '..', '..');
const FOLDERS = ['build', 'electron', 'renderer', 'shared'];
const FILES = [
  'package.json',
  'package-lock.json',
  '.npmrc',
  '.gitignore',
  'tsconfig.json',
  'forge.config.ts',
  'LICENSE',
];

/** Copies what a fresh clone has for building, so that nothing built earlier can stand in for it. */
export function copyCheckout(folder, { withPackages = false } = {}) {
  for (const name of [...FOLDERS, ...FILES])
    cpSync(join(PROJECT, name), join(folder, name), { recursive: true });
  if (withPackages) symlinkSync(join(PROJECT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  return folder;
}
