// What scripts need of the command line: filters, waiting, a stream of changes, and completion.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { isFinal } from '../../../shared/model/job.ts';
import { CLI } from '../../support/cli.ts';
import { newUser } from '../../support/cli-user.ts';
import { generateHistory } from '../../support/history.ts';

const GATED = 'until [ -e gate ]; do sleep 0.1; done';
const idsOf = ({ jobs }) => jobs.map(({ id }) => id);

test('jobs are tagged, filtered, watched, and waited for together or for a while', async () => {
  const { run, json, start, cwd } = newUser({ 'slow.sh': GATED, 'bad.sh': 'exit 3' });
  await json('submit', 'slow.sh');
  const watcher = start('watch', '--json');
  let lines = '';
  watcher.stdout.on('data', (text) => (lines += text));
  const lastOf = (id) =>
    lines
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .findLast((event) => (event.id ?? event.job?.id) === id);
  await expect.poll(() => lastOf('j1')).toMatchObject({ kind: 'job', job: { state: 'running' } });
  const bad = await json('submit', 'bad.sh');
  await json('tag', 'j1', 'j2', '--add', 'paper', '--add', '#draft');
  expect(await json('tag', 'j1', '--remove', '#draft', '--note', 'Figure 2')).toMatchObject({
    jobs: [{ tags: ['paper'], note: 'Figure 2' }],
  });
  expect(idsOf(await json('jobs', '--cached', '--tag', 'draft'))).toEqual(['j2']);
  expect(idsOf(await json('jobs', '--cached', '--search', 'FIGURE #paper'))).toEqual(['j1']);

  expect((await run('dismiss', 'j1')).stderr).toContain('j1 has not ended.');
  const late = await run('wait', 'j1', '--timeout', '1s', '--json');
  expect([late.status, JSON.parse(late.stdout).state, JSON.parse(late.stderr).error.code]).toEqual([
    124,
    'running',
    'timeout',
  ]);
  writeFileSync(join(cwd, 'gate'), '');
  const both = await run('wait', 'j1', bad.schedulerId, '--json');
  expect([both.status, JSON.parse(both.stdout).jobs.map(({ state }) => state)]).toEqual([
    1,
    ['succeeded', 'failed'],
  ]);
  await expect.poll(() => lastOf('j1')).toMatchObject({ job: { state: 'succeeded' } });

  await json('dismiss', 'j1');
  await json('delete', 'j2');
  expect(await run('jobs', '--cached')).toMatchObject({
    stdout: expect.stringMatching(/^No live jobs/),
    stderr: expect.stringMatching(/^local was last checked \d+s ago/),
  });
  await expect.poll(() => lastOf('j2')).toEqual({ kind: 'removed', id: 'j2' });
  await json('cluster', 'add', 'bench', '--local', '--scheduler', 'direct');
  await run('wait', (await json('submit', 'bad.sh', '--cluster', 'bench')).id);
  await json('cluster', 'remove', 'bench');
  await expect.poll(() => lastOf('j3')).toEqual({ kind: 'removed', id: 'j3' });
  const [[status]] = await Promise.all([once(watcher, 'close'), run('quit')]);
  expect(status).toBe(0);
});

test('--tail prints what tail does, also of lines that lie far back', async () => {
  const { run, json } = newUser({ 'job.sh': 'seq 30000; printf last' });
  await run('wait', (await json('submit', 'job.sh')).id);
  const input = (await run('logs', 'j1')).stdout;
  for (const count of ['0', '2', '20000', '99999'])
    expect((await run('logs', 'j1', '--tail', count)).stdout).toBe(
      execFileSync('tail', ['-n', count], { input: count === '0' ? '' : input, encoding: 'utf8' }),
    );
});

test('history is listed and exported offline, by whole days', async () => {
  const { run, json, data } = newUser();
  const all = [];
  generateHistory(data, { ended: 150, live: 0, days: 10, onJob: (job) => all.push(job) });
  const dayOf = ({ endedAt }) => new Date(endedAt).toLocaleDateString('sv');
  const day = dayOf(all[70]);
  const ofDay = all.filter(
    (job) => isFinal(job.state) && job.cluster === all[70].cluster && dayOf(job) === day,
  );
  const found = await json('history', '--cluster', all[70].cluster.toUpperCase(), '--from', day, '--to', day);
  expect(idsOf(found).toSorted()).toEqual(idsOf({ jobs: ofDay }).toSorted());
  expect(await json('history')).toMatchObject({ total: 150, jobs: { length: 100 } });
  const { stdout } = await run('history', '--csv', '--limit', '0');
  expect(Papa.parse(stdout, { header: true, skipEmptyLines: true }).data).toHaveLength(150);
  expect((await run('history', '--from', '2026-02-30')).stderr).toContain('Write it like 2026-03-31');
});

test('cluster edit changes only what is named, and Tab completes in bash', async () => {
  const { run, json, cwd, data } = newUser();
  const added = [
    '--prologue',
    'umask 027',
    '--max-output',
    '1G',
    '--no-sampling',
    '--manual',
    '--max-jobs',
    '3',
  ];
  const { settings } = await json('cluster', 'add', 'my bench', '--local', '--scheduler', 'direct', ...added);
  expect(
    (await json('cluster', 'edit', 'my bench', '--max-run-time', '1h', '--prologue', '', '--max-jobs', ''))
      .settings,
  ).toEqual({
    ...settings,
    prologue: undefined,
    maxActiveJobs: undefined,
    guards: { maxOutputMb: 1024, maxRunSeconds: 3600 },
  });
  const refused = await run('cluster', 'edit', 'my bench', '--jobs-folder', '/proc/jobs', '--json');
  expect(JSON.parse(refused.stderr).error).toMatchObject({ code: 'refused', field: 'jobsFolder' });

  writeFileSync(join(cwd, 'jobdeck'), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"`);
  chmodSync(join(cwd, 'jobdeck'), 0o755);
  const script = `${(await run('completion', 'bash')).stdout}
    tab() { COMP_WORDS=(jobdeck "$@") COMP_CWORD=$#; _jobdeck; echo "\${COMPREPLY[*]}"; }
    tab cluster e; tab jobs --cac; tab jobs --state ti; tab jobs --cluster m; tab submit ''`;
  const env = { PATH: `${cwd}:${process.env.PATH}`, JOBDECK_HOME: data };
  expect(execFileSync('bash', ['-c', script], { env: { ...process.env, ...env }, encoding: 'utf8' })).toBe(
    'edit\n--cached\ntimed_out\nmy\\ bench\n\n',
  );
});
