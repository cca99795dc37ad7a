// Lustre and GPFS are tested on published replies only: see test/fixtures/disk/README.md.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { disksOf } from '../../../electron/disk/disks.ts';
import { askDisks, NO_CAUTION } from '../../../electron/disk/probe.ts';
import { dfIn, gpfsQuotasIn, tablesIn } from '../../../electron/disk/replies.ts';
import { diskRemarks, fullnessesOf, tightestOf, usedText } from '../../../shared/model/disk.ts';
import { scratchFolder } from '../../support/folders.ts';

const FIXTURES = join(import.meta.dirname, '..', '..', 'fixtures', 'disk');
const published = (name) => readFileSync(join(FIXTURES, `${name}.txt`), 'utf8');
const NOW = Date.parse('2027-01-01T00:00Z');
const gauge = (used, softLimit, hardLimit, graceEndsAt = null) => ({
  used,
  softLimit,
  hardLimit,
  graceEndsAt,
});
const df = (used, free) => dfIn(`nfs:/a b ${used + free} ${used} ${free} 9% /mnt/a b`, '');

describe('published replies', () => {
  test('Lustre: a project over its limits', () => {
    const quotas = tablesIn(published('lustre-project'), 'lustre', NOW);
    expect(quotas).toMatchObject([
      {
        owner: 'project',
        name: '110255',
        bytes: gauge(3_165_308 * 1024, 3072 * 1024, 4096 * 1024),
        files: gauge(48, 2 ** 30, 2 ** 31),
        isInexact: false,
      },
    ]);
    expect(diskRemarks({ quotas }, NOW)).toEqual(['Nothing more can be written.']);
  });

  test('Lustre: no limit, and a figure that it is not sure of', () => {
    expect(tablesIn(published('lustre-inexact'), 'lustre', NOW)).toMatchObject([
      { owner: 'user', bytes: gauge(10_200_224 * 1024, null, null), isInexact: true },
    ]);
  });

  test('GPFS: a user’s quota in one fileset, which says nothing of another', () => {
    const quotas = gpfsQuotasIn(published('gpfs-user'), 'home', NOW);
    expect(quotas).toMatchObject([{ owner: 'user', name: 'home', files: gauge(23_230, 300_000, 1_000_000) }]);
    expect(fullnessesOf(quotas[0]).map(usedText)).toEqual(['1.8 GB of 30 GB', '23,230 of 300,000 files']);
    expect(gpfsQuotasIn(published('gpfs-user'), 'software', NOW)).toEqual([]);
  });

  test.for([
    [
      'lustre',
      'lfs',
      `case $1$2 in project-d) echo '110255 P .' ;; quota-p) cat "$0.$3" ;; esac`,
      '110255',
      'lustre-project',
    ],
    ['gpfs', 'mmlsquota', 'cat "$0.$2"', '-u', 'gpfs-user'],
  ])(
    '%s is asked on its own kind of folder (stand-ins print the reply)',
    ([type, program, body, key, name]) => {
      const bin = scratchFolder();
      const programs = {
        stat: `echo ${type}`,
        mmlsattr: 'echo "fileset name:         home"',
        [program]: body,
      };
      for (const [file, text] of Object.entries(programs))
        writeFileSync(join(bin, file), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
      writeFileSync(join(bin, `${program}.${key}`), published(name));
      const query = askDisks(['SCRATCH', 'WORK'], NO_CAUTION, 170);
      const env = { PATH: `${bin}:${process.env.PATH}`, SCRATCH: bin };
      const { folders } = query.parse(spawnSync('bash', ['-c', query.script], { env, encoding: 'utf8' }));
      expect(folders.get('SCRATCH')).toMatchObject({
        state: 'answered',
        path: bin,
        quotas: [{ source: type }, { source: 'df' }],
      });
      expect(folders.get('WORK').state).toBe('missing');
    },
  );
});

describe('published replies, changed', () => {
  test.for([
    ['6d23h', 'It has reached its soft limit. Writing stops in 6d 23h, or at 4 MB.'],
    ['expired', 'Nothing more can be written.'],
    ['none', 'Nothing more can be written.'],
  ])('Lustre: a wrapped path, and the grace %s', ([grace, remark]) => {
    const reply = published('lustre-project').replace(/ 3165308\*(.*?)-/, `\n   3500*$1${grace}`);
    expect(diskRemarks({ quotas: tablesIn(reply, 'lustre', NOW) }, NOW)).toEqual([remark]);
  });

  test('GPFS: a fileset with too many files, and a header alone', () => {
    const reply = published('gpfs-user')
      .replace('USR:1001:ada', 'FILESET:7:lab')
      .replace(/23230(.*)none/, (_, limits) => `400000${limits}2 days`);
    expect(gpfsQuotasIn(reply, 'lab', NOW)).toMatchObject([
      { owner: 'project', name: 'lab', files: { used: 400_000, graceEndsAt: '2027-01-03T00:00:00.000Z' } },
    ]);
    expect(gpfsQuotasIn(reply.split('\n')[0], null, NOW)).toEqual([]);
  });
});

test('a site’s own `quota` gives no figures rather than wrong ones', () => {
  const reply =
    'Disk quotas for user ada (uid 1):\n Filesystem space quota limit\n /home 249M 100G 105G - 4953 500k 1000k -';
  expect(tablesIn(reply, 'quota', NOW)).toEqual([]);
});

test('a shared file system is near its limit only when little is left', () => {
  expect(tightestOf({ quotas: [df(97e9, 3e9)] }).isNear).toBe(false);
  expect(tightestOf({ quotas: [df(97e6, 3e6)] }).isNear).toBe(true);
  expect(tightestOf({ quotas: [df(92e6, 8e6)] }).isNear).toBe(false);
});

test('folders under the same limits show once, and one that hangs keeps its figures with their age', () => {
  const places = ['Home', '/home/ada/run', '/scratch/ada', '/added', '/project'].map((label) => ({
    label,
    folder: label,
    isAdded: label === '/added',
  }));
  const home = { state: 'answered', path: null, mount: '/home', quotas: [df(1, 9)] };
  const silent = (state) => ({ state, path: null, mount: null, quotas: [] });
  const answers = [home, home, silent('missing'), silent('missing'), silent('hung')];
  const before = [{ label: '/project', path: '/project', quotas: [df(5, 5)], checkedAt: 'then' }];
  expect(
    disksOf(places, new Map(places.map(({ folder }, at) => [folder, answers[at]])), before, 'now'),
  ).toMatchObject([
    { label: 'Home', checkedAt: 'now', trouble: null },
    { label: '/added', quotas: [], trouble: expect.stringContaining('does not exist') },
    {
      label: '/project',
      quotas: before[0].quotas,
      checkedAt: 'then',
      trouble: expect.stringContaining('did not answer'),
    },
  ]);
});
