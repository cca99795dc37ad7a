import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claim } from '../../../electron/alerts/claims.ts';
import { scratchFolder } from '../../support/folders.ts';

test('of the computers that share an address, one tells of a job', async () => {
  const home = scratchFolder();
  const computer = (key, address) => {
    for (const folder of ['webhook', `jobs/of-${key}`])
      mkdirSync(join(home, key, folder), { recursive: true });
    writeFileSync(join(home, key, 'webhook', 'address'), address);
    const run = async ({ script }) => ({
      stdout: execFileSync('bash', ['-c', script], { encoding: 'utf8' }),
    });
    const cluster = { host: { home }, record: { key, settings: { jobsFolder: '~' } }, link: { run } };
    return async (name, foreignKey = '') =>
      (await claim(cluster, [{ key: 'j1.end', outside: { name, foreignKey } }])).get('j1.end');
  };
  const [other, desktop, laptop] = [computer('a', 'other'), computer('b', 'same'), computer('c', 'same')];
  expect([await laptop('7'), await desktop('7'), await laptop('7'), await other('7')]).toEqual([
    'ours',
    'told',
    'ours',
    'ours',
  ]);
  expect([await laptop('8', 'of-b'), await laptop('9', 'of-a')]).toEqual(['told', 'ours']);
});
