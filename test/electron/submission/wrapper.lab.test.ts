// Runs each script twice, under plain sbatch and through Jobdeck, and lets Slurm's own record be the judge.
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandLine } from '../../../shared/format/shell.ts';
import { awaitFile, engineOnLab, eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';

const app = engineOnLab();
const bash = (...lines) => ['#!/bin/bash', ...lines, ''].join('\n');

/** Accounting may tell of an ending while the queue still says COMPLETING. */
function slurmSays(id, fields) {
  const format = fields.map((field) => `${field}:|`).join(',');
  return eventually(async () => {
    const record = await lab.admin('squeue', '-h', '-t', 'all', '-j', id, '-O', format);
    expect(record).toMatch(/^(COMPLETED|FAILED)\|/);
    return record;
  });
}

/** Every file of a folder, with what must differ between two runs made the same. */
function filesOf({ id, folder }) {
  const neutral = (text) =>
    text
      .replaceAll(folder.path, 'FOLDER')
      .replace(/ AT \S+/g, '')
      .replace(new RegExp(`\\b0*${id}\\b`, 'g'), 'ID');
  return Object.fromEntries(
    readdirSync(folder.path, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [neutral(path).replace('FOLDER/', ''), neutral(readFileSync(path, 'utf8'))]),
  );
}

/** Asserts that both runs leave the same files and the same record, and returns Jobdeck's run. */
async function sideBySide(script, { args = [], before = '', during, fields = [] } = {}) {
  const folders = [app.newFolder(), app.newFolder()];
  const scriptPath = app.newFolder().write('job.sh', script);
  const setUp = folders.map(({ path }) => `cd ${path} && { ${before || ':'}; }`).join(' && ');
  const plainId = await lab.terminal(`${setUp} && sbatch --parsable ${commandLine([scriptPath, ...args])}`);
  const job = await app.submit('lab', script, {
    args,
    fileName: 'job.sh',
    source: { side: 'cluster', folder: folders[0].path },
  });
  const runs = [
    { id: job.schedulerId, folder: folders[0] },
    { id: plainId, folder: folders[1] },
  ];
  await Promise.all(runs.map(async (run) => during?.(run)));
  const [ended] = await Promise.all([app.ended(job), app.found(plainId).then(app.ended)]);
  const [wrapped, plain] = await Promise.all(
    runs.map(async (run) => ({
      record: await slurmSays(run.id, ['State', 'exit_code', ...fields]),
      files: filesOf(run),
    })),
  );
  expect(wrapped).toEqual(plain);
  return { job: ended, ...wrapped, log: wrapped.files['slurm-ID.out'] };
}

describe.concurrent('the script gets the same', () => {
  test('directives, and none from after its first command', async () => {
    const script = bash(
      '#SBATCH --job-name="two words" -c 2 # --time=1',
      '',
      '  # A comment does not end the header.',
      '#SBATCH --time 17',
      '#SBATCH -Abiology --mem=70M',
      '##SBATCH --partition=nope',
      'echo "$SLURM_JOB_NAME"',
      '#SBATCH --partition=nope',
    );
    const { record } = await sideBySide(script, { fields: ['Name', 'TimeLimit', 'Account', 'tres-alloc'] });
    expect(record).toContain('two words|17:00|biology|cpu=2,mem=70M');
  });

  test('name and log from directives written for PBS', async () => {
    const { files } = await sideBySide(bash('#PBS -N legacy', '#PBS -o old.log', 'echo "$SLURM_JOB_NAME"'));
    expect(files).toEqual({ 'old.log': 'legacy\n' });
  });

  test.for([
    ['#!/usr/bin/env perl\nprint "perl @ARGV\\n";\n', 'perl a\n'],
    ['#!/bin/sh\necho "${BASH_VERSION:-not bash}"\n', 'not bash\n'],
    ['#! /bin/bash -e \necho one; false; echo two\n', 'one\n'],
    ['#!/usr/bin/env -S bash -u -e\necho $-\n', 'ehuB\n'],
  ])('interpreter: %j', async ([script, output]) => {
    expect((await sideBySide(script, { args: ['a'] })).log).toBe(output);
  });

  test('arguments', async () => {
    const args = ['', 'two words', `'"$(touch x)`, '--output=no', '*', 'a\nb', 'é🧪'];
    const { log } = await sideBySide(bash(`printf '[%s]' "$@"`), { args });
    expect(log).toBe(args.map((word) => `[${word}]`).join(''));
  });

  test('standard input', async () => {
    const { log } = await sideBySide(bash('#SBATCH --input=in.txt', 'cat'), { before: 'echo fed >in.txt' });
    expect(log).toBe('fed\n');
  });

  test('umask, limits, open files, signal dispositions and variables', async () => {
    const { log } = await sideBySide(
      bash(
        'umask; ulimit -c; ls /proc/self/fd; grep -E "^Sig(Ign|Blk)" /proc/self/status',
        `compgen -e | grep -vE '^(JOBDECK_RESULTS|OLDPWD)$' | grep -iE '^(jd|jobdeck|slurm|sbatch)'`,
      ),
    );
    expect(log).toContain('SLURM_JOB_ID');
  });

  test('bare environment with --export', async () => {
    const { log } = await sideBySide(bash('#SBATCH --export=ONLY=this', 'echo "$ONLY ${SSH_CLIENT-unset}"'));
    expect(log).toBe('this unset\n');
  });

  test('log paths, with patterns, a separate stderr and --chdir', async () => {
    const { job, files } = await sideBySide(
      bash('#SBATCH -D sub -o logs/%x-%u-%%-%8j.out', '#SBATCH --error=%j.err', 'pwd; echo oops >&2'),
      { before: 'mkdir -p sub/logs' },
    );
    expect(files).toEqual({ 'sub/logs/job.sh-ada-%-ID.out': 'FOLDER/sub\n', 'sub/ID.err': 'oops\n' });
    expect(await app.log(job)).toBe(`${job.workdir}\n`);
    expect(await app.log(job, { stream: 'stderr' })).toBe('oops\n');
    await eventually(async () => expect(readdirSync((await app.show(job)).folder)).toContain('stderr.log'));
  });
});

describe.concurrent('signals reach the script once', () => {
  // Perl counts every delivery, where bash would merge those that come close together.
  const counter = (signal, ...directives) =>
    [
      '#!/usr/bin/perl',
      ...directives,
      `$SIG{${signal}} = sub { $count++; $enough = time + 4 }; $enough = time + 150;`,
      'open READY, ">ready"; sleep 1 while time < $enough; print "got $count\\n";',
    ].join('\n');
  const send =
    (...options) =>
    async ({ id, folder }) => {
      await eventually(() => folder.read('ready'));
      await lab.admin('scancel', ...options, id);
    };

  test('the warning of --signal=B:USR1', async () => {
    // Slurm looks every 30 s and warns that much early, so this comes 10 to 40 s after the start.
    const { log, record } = await sideBySide(counter('USR1', '#SBATCH --time=5 --signal=B:USR1@260'));
    expect([log, record.split('|')[0]]).toEqual(['got 1\n', 'COMPLETED']);
  });

  test.for([
    ['USR1', '--batch'],
    ['USR1', '--full'],
    ['INT', '--batch'],
    ['INT', '--full'],
    ['QUIT', '--full'],
    ['TERM', '--batch'],
    ['URG', '--batch'],
    ['URG', '--full'],
    ['ABRT', '--batch'],
  ])('%s sent with scancel %s', async ([signal, scope]) => {
    const { log, job } = await sideBySide(counter(signal), { during: send(scope, `--signal=${signal}`) });
    expect([log, job.state]).toEqual([expect.stringMatching(/^got 1$/m), 'succeeded']);
  });

  test('a warning to the script alone, after one to the whole job', async () => {
    const script = bash(
      'trap "echo warned; : >seen" USR1; trap "echo told; exit" USR2; : >ready',
      'for _ in $(seq 150); do (trap "" USR1; sleep 1) & wait; done',
    );
    const during = async (run) => {
      await send('--full', '--signal=USR1')(run);
      await eventually(() => run.folder.read('seen'));
      await send('--batch', '--signal=USR2')(run);
    };
    expect((await sideBySide(script, { during })).log).toBe('warned\ntold\n');
  });

  test('SIGINT can be trapped by a shell script', async () => {
    const script = bash('trap "echo caught; exit 5" INT', ': >ready', awaitFile('never'));
    const { log, job } = await sideBySide(script, { during: send('--batch', '--signal=INT') });
    expect([log, job.exitCode]).toEqual(['caught\n', 5]);
  });

  test('a warning that is not trapped ends the job with that signal', async () => {
    const script = bash(': >ready', 'exec sleep 150');
    const { job } = await sideBySide(script, { during: send('--batch', '--signal=USR1') });
    expect(job).toMatchObject({ state: 'failed', signal: 10 });
  });
});

describe.concurrent('the job ends the same way', () => {
  test.for([0, 1, 127, 130, 139, 141, 143, 255])('exit %i', async (exitCode) => {
    expect((await sideBySide(bash(`exit ${exitCode}`))).job).toMatchObject({ exitCode, signal: null });
  });

  test.for([
    ['HUP', 1],
    ['INT', 2],
    ['QUIT', 3],
    ['ABRT', 6],
    ['KILL', 9],
    ['SEGV', 11],
    ['PIPE', 13],
    ['TERM', 15],
  ])('death by SIG%s', async ([name, signal]) => {
    const { job } = await sideBySide(`#!/usr/bin/perl\nkill "${name}", $$; sleep 5;\n`);
    expect(job).toMatchObject({ state: 'failed', exitCode: null, signal });
  });

  test('with a process left in the background', async () => {
    expect((await sideBySide(bash('sleep 200 &', 'echo done'))).job.state).toBe('succeeded');
  });

  test('with `kill 0` as its last act', async () => {
    const { job } = await sideBySide(bash('trap "" TERM', 'kill 0', 'exit 0'));
    expect(job.state).toBe('succeeded');
  });
});

describe.concurrent('records', () => {
  const recordOf = async (job) => join((await app.show(job)).folder, 'submission-1', 'record.-');

  test('that cannot be written do not fail the job or clutter its log', async () => {
    const { job } = await app.start(bash('#SBATCH --hold', 'echo fine'));
    chmodSync(join(await recordOf(job), '..'), 0o500);
    await app.api.controlJobs({ ids: [job.id], action: 'release' });
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
    expect(await app.log(job)).toBe('fine\n');
    expect(existsSync(await recordOf(job))).toBe(false);
  });

  test('hold no ending after SIGKILL to the whole job', async () => {
    const { job } = await app.start(bash('kill -KILL 0'));
    expect(await app.ended(job)).toMatchObject({ state: 'failed', signal: 9 });
    expect(readFileSync(await recordOf(job), 'utf8')).toMatch(/^report \S+ \d+ - 0 \S+ \d+ \.\n$/);
  });
});
