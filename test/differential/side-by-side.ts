// Runs scripts under plain sbatch from an interactive login and through Jobdeck, all at once, and gathers what each run left.
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { commandLine } from '../../shared/format/shell.ts';
import { startEngine } from '../support/engine.ts';
import { eventually } from '../support/lab-engine.ts';
import { lab } from '../support/lab.ts';
import { startSshd } from '../support/sshd.ts';

const run = promisify(execFile);
const SIDES = ['plain', 'jobdeck'];
const STATES = { COMPLETED: 'succeeded', FAILED: 'failed', CANCELLED: 'cancelled' };
const FIELDS = [
  'State',
  'exit_code',
  'Name',
  'TimeLimit',
  'Account',
  'Partition',
  'tres-alloc',
  'ArrayTaskID',
];

export const bash = (...lines) => ['#!/bin/bash', ...lines, ''].join('\n');

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}

/** The lab's user with a home of this file's own, as the lab's is shared. It starts with Debian's .profile and .bashrc. */
async function startLoginNode(onFinished) {
  const files = Object.fromEntries(
    ['.profile', '.bashrc'].map((name) => [name, readFileSync(`/etc/skel/${name}`, 'utf8')]),
  );
  const settings = [`SetEnv SLURM_CONF=${lab.folder}/etc/slurm.conf`, 'UsePAM no'];
  const server = await startSshd(onFinished, { files, settings });
  const [uid, gid] = ['-u', '-g'].map((option) => execFileSync('id', [option, 'ada']).toString().trim());
  const users = readFileSync(server.path('passwd'), 'utf8');
  writeFileSync(server.path('passwd'), users.replace(/^grace:x:\d+:\d+/m, `grace:x:${uid}:${gid}`));
  return server;
}

/** Makes the same what must differ between two runs. An id counts only in a file's name or after the word job, as a new lab's ids are small numbers. */
export function neutraliser(folder, ids) {
  return (text) =>
    text
      .replaceAll(folder, 'FOLDER')
      .replace(/ AT \S+/g, '')
      .replace(
        new RegExp(`(?<=job |JOB |(?:slurm|run)-|[a-z]\\.o?|\\.po|/)(${ids.join('|')})(?![\\d/])`, 'g'),
        'ID',
      );
}

export function filesIn(folder, neutral) {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      const text = entry.isFile() ? neutral(readFileSync(path, 'utf8')) : null;
      return [neutral(path).replace('FOLDER/', ''), text];
    }),
  );
}

/**
 * Declares a test for each case: `{ script, args, files, path, state, exitCode, leaves, log }`. The script lies at `path` in its working folder.
 * `leaves` is the log's text, or texts by file. It shows that the two runs did not merely fail alike.
 * Jobdeck must show the first of them as the log, unless there is a slurm-ID.out or `log` is null.
 */
export function sideBySide(cases, setUpHome) {
  const entries = Object.entries(cases).map(([title, given], number) => ({
    title,
    number,
    path: 'job.sh',
    args: [],
    state: 'succeeded',
    ...given,
  }));
  const app = startEngine({ closeWith: afterAll });
  const endings = [];
  afterAll(async () => {
    for (const end of endings.toReversed()) await end();
  });
  let folderOf, plainIds, jobs, rows;

  beforeAll(async () => {
    const server = await startLoginNode((end) => endings.push(end));
    folderOf = (side, { number }) => join(server.home, side, `case-${number}`);
    // After a failure, jobs that are left waiting would hold up other tests.
    endings.push(async () => {
      const live = await lab.admin('squeue', '--noheader', '--format=%F %Z');
      const ids = live
        .split('\n')
        .flatMap((line) => (line.includes(`${server.home}/`) ? line.split(' ')[0] : []));
      if (ids.length > 0) await lab.admin('scancel', ...ids);
    });
    await setUpHome(server.home);
    for (const entry of entries)
      for (const side of SIDES)
        for (const [name, text] of Object.entries({ [entry.path]: entry.script, ...entry.files }))
          write(join(folderOf(side, entry), name), text);
    const commands = entries.map(
      (entry) =>
        `cd ${folderOf('plain', entry)} && echo "job $(${commandLine(['sbatch', '--parsable', entry.path, ...entry.args])})"`,
    );
    write(join(server.home, 'submit-all'), commands.join('\n'));
    await run('chown', ['-R', 'ada:', server.home]);

    const terminal = run('ssh', ['-tt', '-F', server.sshConfigFile, 'cluster']);
    terminal.child.stdin.write('. ~/submit-all >~/ids 2>&1; exit\n');
    await terminal;
    plainIds = readFileSync(join(server.home, 'ids'), 'utf8').match(/(?<=^job )\d*/gm);

    await app.api.addCluster({ name: 'lab', settings: { connection: server.connection, pollSeconds: 10 } });
    const submitted = entries.map((entry) => {
      const folder = folderOf('jobdeck', entry);
      return app.submit('lab', entry.script, {
        args: entry.args,
        fileName: entry.path.split('/').at(-1),
        source: { side: 'cluster', folder: dirname(join(folder, entry.path)) },
        ...(entry.path.includes('/') && { workdir: folder }),
      });
    });
    jobs = await Promise.all(submitted.map(async (job) => app.ended(await job)));

    // Also the jobs that these scripts submit.
    const format = ['WorkDir', 'ArrayJobID', 'JobID', ...FIELDS].map((field) => `${field}:|`).join(',');
    rows = await eventually(async () => {
      const all = await lab.admin('squeue', '--noheader', '--array', '--states=all', `--Format=${format}`);
      const ours = all.split('\n').filter((line) => line.startsWith(`${server.home}/`));
      const split = ours.map((line) => line.split('|'));
      expect(split.filter(([, , , state]) => !STATES[state])).toEqual([]);
      return split;
    });
  });

  function outcome(side, entry) {
    const folder = folderOf(side, entry);
    const own = rows.filter(([workdir]) => `${workdir}/`.startsWith(`${folder}/`));
    const neutral = neutraliser(folder, ['none', ...own.flatMap((row) => row.slice(1, 3))]);
    return {
      neutral,
      records: own.map((row) => row.slice(3).join('|')).toSorted(),
      files: filesIn(folder, neutral),
    };
  }

  test.for(entries.map((entry) => [entry.title, entry]))('%s', async ([, entry]) => {
    const { number, state, leaves, exitCode } = entry;
    expect(plainIds[number]).toMatch(/^\d+$/);
    const [plain, jobdeck] = SIDES.map((side) => outcome(side, entry));
    expect(plain.files).toMatchObject(typeof leaves === 'string' ? { 'slurm-ID.out': leaves } : leaves);
    expect([jobdeck.records, jobdeck.files]).toEqual([plain.records, plain.files]);
    expect(plain.records.map((record) => STATES[record.split('|')[0]])).toContain(state);
    expect(jobs[number]).toMatchObject({ state, ...(exitCode && { exitCode }) });
    if (entry.log === null || jobs[number].taskCounts) return;
    const shown = jobdeck.neutral(await app.log(jobs[number]));
    expect(shown).toBe(plain.files['slurm-ID.out'] ?? Object.values(leaves)[0]);
  });
}
