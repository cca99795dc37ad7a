import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandLineFor } from '../../support/cli.ts';
import { newUser } from '../../support/cli-user.ts';
import { isRunning } from '../../support/processes.ts';

const GATED = 'echo before; until [ -e gate ]; do sleep 0.1; done; echo after';

test('submit, wait, logs, show and jobs tell one story', async () => {
  const { run, json, cwd } = newUser({
    'hello.sh': '#!/bin/sh\necho "$1 in $PWD"; echo \'{"n": 7}\' >"$JOBDECK_RESULTS"',
  });
  const submitted = await json('submit', 'hello.sh', '$(two) words', '--name', 'greeting', '--time', '90');
  expect(submitted).toMatchObject({
    cluster: 'local',
    name: 'greeting',
    schedulerId: expect.stringMatching(/^\d+$/),
    limitSeconds: 5400,
  });

  const waited = await run('wait', submitted.id, '--json');
  const instant = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
  expect(waited.status).toBe(0);
  expect(JSON.parse(waited.stdout)).toMatchObject({
    state: 'succeeded',
    reason: null,
    exitCode: 0,
    submittedAt: instant,
    startedAt: instant,
    endedAt: instant,
    elapsedSeconds: expect.any(Number),
  });
  expect((await run('logs', submitted.id)).stdout).toBe(`$(two) words in ${cwd}\n`);
  expect(await json('show', submitted.id)).toMatchObject({
    results: { n: 7 },
    request: { args: ['$(two) words'] },
  });
  expect(await json('jobs')).toMatchObject({
    jobs: [{ id: submitted.id }],
    clusters: [{ name: 'local', stale: false, error: null }],
  });
  expect((await json('jobs', '--state', 'failed')).jobs).toEqual([]);
  expect((await run('jobs', '--state', 'failed')).stdout).toBe(
    'No job of the last day is in the state failed.\n',
  );
  expect((await run('cancel', `${submitted.schedulerId}_2`)).stderr).toContain('Use an id such as j12');
});

test('submit and quit say when a job needs Jobdeck to be running', async () => {
  const { run, json, cwd } = newUser({ 'job.sh': GATED });
  const { id } = await json('submit', 'job.sh');
  expect((await run('submit', 'job.sh', '--after', id)).stderr).toContain('only while Jobdeck is running');
  expect((await run('quit')).stdout).toContain(
    '1 waiting job will not be submitted until Jobdeck runs again.',
  );
  writeFileSync(join(cwd, 'gate'), '');
  expect(await json('wait', 'j2')).toMatchObject({ state: 'succeeded' });
});

test('wait exits non-zero unless the job succeeded', async () => {
  const { run, json } = newUser({ 'fails.sh': 'exit 200', 'slow.sh': 'sleep 600' });
  const [failed, cancelled] = [await json('submit', 'fails.sh'), await json('submit', 'slow.sh')];
  expect(await run('wait', failed.id)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('failed - Exit code 200'),
  });
  expect((await run('cancel', cancelled.id)).status).toBe(0);
  expect(await run('wait', cancelled.id)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('cancelled'),
  });
  expect((await run('decide', failed.id, 'send-again')).stderr).toContain('needs no decision');
  await run('delete', failed.id, cancelled.id);
  expect((await json('jobs')).jobs).toEqual([]);
});

test('a job outlives quit, and logs --follow outlives a crash of the engine', async () => {
  const { run, json, start, cwd, enginePid } = newUser({ 'gated.sh': GATED });
  const job = await json('submit', 'gated.sh');
  expect(job.state).toBe('running');
  const first = enginePid();
  expect(await json('quit')).toEqual({ stopped: true });
  await expect.poll(() => isRunning(first)).toBe(false);
  expect(await json('quit')).toEqual({ stopped: false });

  const follower = start('logs', job.id, '--follow');
  let followed = '';
  follower.stdout.on('data', (text) => (followed += text));
  const closed = new Promise((resolve) => follower.once('close', resolve));
  await expect.poll(() => followed).toBe('before\n');
  process.kill(enginePid(), 'SIGKILL');
  writeFileSync(join(cwd, 'gate'), '');
  expect([await closed, followed]).toEqual([0, 'before\nafter\n']);
  expect((await run('wait', job.id)).status).toBe(0);
});

test('commands started side by side all succeed, and each job runs once', async () => {
  const { json, cwd } = newUser({ 'mark.sh': 'echo "$1" >>marks' });
  const marks = ['a', 'b', 'c', 'd', 'e', 'f'];
  const jobs = await Promise.all(marks.map((mark) => json('submit', 'mark.sh', mark)));
  const ended = await Promise.all(jobs.map(({ id }) => json('wait', id)));
  expect(ended.map(({ state }) => state)).toEqual(marks.map(() => 'succeeded'));
  expect(readFileSync(join(cwd, 'marks'), 'utf8').trim().split('\n').toSorted()).toEqual(marks);
});

test('a log of several chunks and any bytes is printed whole', async () => {
  const { json, start, cwd } = newUser({ 'big.sh': 'head -c 1300000 /dev/urandom | tee copy' });
  const { id } = await json('wait', (await json('submit', 'big.sh')).id);
  expect(
    Buffer.concat(await start('logs', id).stdout.toArray()).equals(readFileSync(join(cwd, 'copy'))),
  ).toBe(true);
});

test('a dry run shows the submission and submits nothing', async () => {
  const { json } = newUser({ 'crlf.sh': '#!/bin/bash\r\nhostname\r\n' });
  expect(await json('submit', 'crlf.sh', '--dry-run')).toMatchObject({
    script: '#!/bin/bash\nhostname\n',
    notes: [expect.stringContaining('LF')],
  });
  expect((await json('jobs')).jobs).toEqual([]);
});

test('bad input gets its cause and a next step on stderr, and creates no job', async () => {
  const { run, json, cwd } = newUser({
    'ok.sh': 'true',
    'empty.sh': '\n',
    'utf16.sh': Buffer.from('\uFEFFecho hi\n', 'utf16le'),
    'huge.sh': '#'.repeat(2 ** 21),
  });
  mkdirSync(join(cwd, 'folder'));
  const cases = [
    [['submit', 'missing.sh'], /missing\.sh could not be read.*\nName a script/],
    [['submit', 'folder'], /folder could not be read/],
    [['submit', 'empty.sh'], /is empty.*\nWrite the commands/],
    [['submit', 'utf16.sh'], /not UTF-8.*\nSave it with/],
    [['submit', 'huge.sh'], /larger than the limit of 1 MB/],
    [['submit', 'ok.sh', '--time', 'soon'], /Write it like 90m/],
    [['submit', 'ok.sh', '--time', '0'], /walltime must be at least one second/],
    [['submit', 'ok.sh', '--gpus', '1'], /cannot ask for GPUs.*\nLeave it out/],
    [['submit', 'ok.sh', '--cluster', 'nova'], /no cluster named “nova”.*\nChoose one of: local/],
    [['submit', 'ok.sh', '--retry-on', 'exit'], /Add --retries/],
    [['submit', 'ok.sh', '--retries', '1', '--retry-on', 'rain'], /--retry-on.*exit, node/],
    [['wait', 'j99'], /no job j99.*\nUse an id such as/],
    [['jobs', '--state', 'done'], /Allowed choices/],
    [['cluster', 'add', 'x'], /Add --host/],
    [['cluster', 'add', 'x', '--host=-oProxyCommand=id'], /host must be a host name/],
    [['cluster', 'add', 'x', '--local', '--poll', '1'], /poll must be a whole number from 5/],
    [['cluster', 'add', 'x', '--local', '--scheduler', 'cron'], /no driver.*\nChoose one of: slurm/],
    [['cluster', 'add', 'LOCAL', '--local'], /already a cluster/],
    [
      ['cluster', 'add', 'x', '--local', '--setup', 'PATH=/nowhere:$PATH; command() { false; }'],
      /no scheduler was found.*\n.*--scheduler direct/,
    ],
  ];
  for (const [args, message] of cases) {
    const { status, stdout, stderr } = await run(...args, '--json');
    const { error } = JSON.parse(stderr.trimEnd().split('\n').at(-1));
    expect([status, stdout, `${error.message}\n${error.nextStep}`], args.join(' ')).toEqual([
      1,
      '',
      expect.stringMatching(message),
    ]);
  }
  expect(await json('jobs')).toMatchObject({ jobs: [], clusters: [{ name: 'local' }] });
});

test('the data folder is private, also where its path is too long for a socket', async () => {
  for (const name of ['data', 'd'.repeat(120)]) {
    const { json, data } = newUser({}, name);
    expect((await json('jobs')).jobs).toEqual([]);
    const modes = ['.', ...readdirSync(data).filter((file) => file !== 'engine.lock')].map(
      (file) => statSync(join(data, file)).mode & 0o077,
    );
    expect(new Set(modes)).toEqual(new Set([0]));
  }
});

test('a damaged database stops a command with the cause', async () => {
  const { run, data } = newUser();
  mkdirSync(data);
  writeFileSync(join(data, 'jobdeck.db'), 'garbage '.repeat(500));
  expect(await run('jobs')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/is damaged.*\nRestore it/),
  });
});

test.skipIf(process.platform === 'win32')(
  'a job on this computer gets the environment of its own command, under the setup line',
  async () => {
    const { cwd, data, json, run } = newUser({
      'flow.yaml': 'name: flow\nsteps:\n  note: { run: printenv DOSE >dose }\n',
      'dose.sh': '#!/bin/bash\necho "$DOSE ${FIRST-unset} $SITE"; cut -d: -f1,2 <<<"$PATH"; greet\n',
    });
    const terminal = (env) => commandLineFor(data, { cwd, env });
    const shared = { SITE: 'terminal', 'BASH_FUNC_greet%%': '() { echo "hello $DOSE"\n}' };
    const first = terminal({ ...shared, DOSE: '1', FIRST: 'yes', PATH: `/one:/a:${process.env.PATH}` });
    const second = terminal({ ...shared, DOSE: "2'\n$(x)", PATH: `/two:/b:${process.env.PATH}` });
    const setup = 'export SITE=setup PATH=/site:$PATH';
    await first.json('cluster', 'add', 'site', '--local', '--scheduler', 'direct', '--setup', setup);
    const logOf = async (user, cluster) => {
      const { id } = await user.json('submit', 'dose.sh', '--cluster', cluster);
      await json('wait', id);
      expect(JSON.stringify(await json('show', id))).not.toContain('/two:');
      return (await run('logs', id)).stdout;
    };
    expect(await Promise.all([logOf(first, 'local'), logOf(second, 'local'), logOf(second, 'site')])).toEqual(
      [
        '1 yes terminal\n/one:/a\nhello 1\n',
        "2'\n$(x) unset terminal\n/two:/b\nhello 2'\n$(x)\n",
        "2'\n$(x) unset setup\n/site:/two\nhello 2'\n$(x)\n",
      ],
    );
    await terminal({ DOSE: '3' }).json('run', 'flow.yaml', '--wait');
    expect(readFileSync(join(cwd, 'dose'), 'utf8')).toBe('3\n');
  },
);

test('a PBS host is found beside a Slurm that was never set up, and takes a destination', async () => {
  const { run, json } = newUser({ 'ok.sh': '#!/bin/sh\ntrue\n' });
  const standIns = [
    'squeue() { :; }',
    'sinfo() { echo "sinfo: fatal: Could not establish a configuration source" >&2; return 1; }',
    'qstat() { [ "$1" != --version ] || echo "pbs_version = 23.06.06"; }',
    'qselect() { :; }',
  ];
  const add = (setup) => run('cluster', 'add', 'pbs', '--local', '--setup', setup.join('; '));
  expect((await add(standIns.slice(0, 2))).stderr).toContain('sinfo failed');
  expect(await add(standIns)).toMatchObject({ status: 0, stdout: expect.stringContaining('OpenPBS') });

  const preview = (...options) => json('submit', 'ok.sh', '--cluster', 'pbs', '--dry-run', ...options);
  const { command } = await preview('--queue', 'pbs://far/long/-l ncpus=4,walltime=60', '--time', '2h');
  expect(command).toMatch(/-q long@far .*:ncpus=4. -l .walltime=02:00:00/);

  const warning = expect.stringContaining('output limit cannot stop this job');
  expect((await preview('--max-output', '1M', '--stage-out', 'a')).notes).toContainEqual(warning);
  expect((await preview('--max-output', '1M')).notes).toEqual([]);
});
