import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ClusterStore } from '../../../electron/store/cluster-store.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { newUser } from '../../support/cli-user.ts';

test('a grant is found by its id among several clusters, and an empty report names its filter', async () => {
  const { run, json, data } = newUser();
  mkdirSync(data, { mode: 0o700 });
  const db = openDatabase(join(data, 'jobdeck.db'));
  const never = { host: null, checkedAt: null, accountedUntil: null };
  const settings = { connection: { kind: 'local' }, pollSeconds: null };
  for (const name of ['nova', 'vega'])
    new ClusterStore(db).save({ name, key: name, scheduler: 'slurm', settings, ...never });
  db.close();

  const add = 'grant add --cluster vega --hours 50,000 --from 2099-01-01 --to 2099-12-31 --account Biology';
  const { id, ...added } = await json(...add.split(' '));
  expect(added).toMatchObject({ limitHours: 50_000, account: 'biology' });
  expect(await json('grant', 'edit', id, '--hours', '7')).toMatchObject({ cluster: 'vega', limitHours: 7 });
  expect(await json('grant', 'remove', id)).toEqual({ id });
  expect((await run('report', '--cached', '--account', 'Physics')).stdout).toContain('(Account: Physics)');
});
