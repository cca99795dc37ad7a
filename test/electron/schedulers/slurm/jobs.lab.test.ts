import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { randomKey } from '../../../../shared/model/request.ts';
import { failureOf } from '../../../support/engine.ts';
import { scratchFolder } from '../../../support/folders.ts';
import { awaitFile, engineOnLab, eventually } from '../../../support/lab-engine.ts';
import { lab } from '../../../support/lab.ts';

const app = engineOnLab({ lagSeconds: 30 });
const bash = (...lines) => ['#!/bin/bash', ...lines, ''].join('\n');
const submit = (request, cluster = 'lab') => app.api.submit({ cluster, key: randomKey(), request });
const cancel = (...jobs) => app.api.cancelJobs({ ids: jobs.map(({ id }) => id) });
const EAT_MEMORY = `perl -e '$x = "a" x shift; sleep shift'`;

describe.concurrent('outcomes', () => {
  // First, as Slurm's shortest limit takes over a minute to fire.
  test('a job over its time limit has timed out, even if it then exits with 0, and is retried with more', async () => {
    const { job } = await app.start(
      bash('[ -e tried ] && exit', ': >tried', 'trap "exit 0" TERM', 'sleep 600 & wait'),
      { resources: { walltimeSeconds: 60 }, retry: { times: 1, on: ['timed_out'], timeFactor: 3 } },
    );
    await app.ended(job);
    expect(await app.show(job)).toMatchObject({
      state: 'succeeded',
      attempts: 2,
      limitSeconds: 180,
      earlierAttempts: [{ schedulerId: job.schedulerId, outcome: 'Reached its time limit' }],
    });
  });

  test('a job runs with what it asked for, and succeeds', async () => {
    const { job, folder } = await app.start(
      bash('echo "$SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE $SLURM_JOB_ACCOUNT"', awaitFile('go')),
      {
        name: 'align',
        resources: {
          queue: 'gpu',
          account: 'biology',
          walltimeSeconds: 600,
          cpus: 2,
          memoryMb: 300,
          gpus: 1,
        },
      },
    );
    await app.reaches(job, { state: 'running', runningSince: expect.any(String), endedAt: null });
    folder.write('go');
    const ended = await app.ended(job);
    expect(ended).toMatchObject({
      state: 'succeeded',
      exitCode: 0,
      origin: 'jobdeck',
      name: 'align',
      queue: 'gpu',
      account: 'biology',
      limitSeconds: 600,
      cpus: 2,
      memoryMb: 300,
      gpus: 1,
      hosts: 'node1',
      workdir: folder.path,
    });
    expect(Date.parse(ended.endedAt)).toBeGreaterThanOrEqual(Date.parse(ended.startedAt));
    expect(await app.log(job)).toBe('2 300 biology\n');
  });

  test.for([
    ['exit 200', { exitCode: 200, signal: null, reason: 'Exit code 200' }],
    ['kill -SEGV $$', { exitCode: null, signal: 11, reason: 'Killed by signal 11 (SIGSEGV)' }],
    ['kill -KILL $$', { exitCode: null, signal: 9, reason: 'Killed by signal 9 (SIGKILL)' }],
  ])('%s fails with its exact cause', async ([line, expected]) => {
    const { job } = await app.start(bash(line));
    expect(await app.ended(job)).toMatchObject({ state: 'failed', ...expected });
  });

  test('a memory kill is told from any other SIGKILL without cgroups', async () => {
    const { job } = await app.start(bash(`${EAT_MEMORY} 60000000 100`), { resources: { memoryMb: 40 } });
    expect(await app.ended(job)).toMatchObject({
      state: 'out_of_memory',
      reason: 'Exceeded its memory limit',
    });
  });

  test('a job out of memory is retried with more, also when its script asks per CPU', async () => {
    const { job } = await app.start(
      bash('#SBATCH --mem-per-cpu=40', `${EAT_MEMORY} 60000000 $((SLURM_MEM_PER_NODE > 40 ? 3 : 100))`),
      { retry: { times: 1, on: ['out_of_memory'], memoryFactor: 10 } },
    );
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', attempts: 2, memoryMb: 400 });
  });

  test('a cancelled job is cancelled, even if it then exits with 0', async () => {
    const { job, folder } = await app.start(bash('trap "exit 0" TERM', ': >ready', 'sleep 300 & wait'));
    await eventually(() => folder.read('ready'));
    await cancel(job);
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled', reason: 'Cancelled from Jobdeck' });
  });

  test('a job cancelled in the queue has no start and no log', async () => {
    const { job } = await app.start(bash('#SBATCH --hold', 'true'));
    await cancel(job);
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled', startedAt: null, elapsedSeconds: null });
    expect((await app.api.readLog({ id: job.id })).notice).toBe('It never started, so it has no log.');
  });

  test('a job is held and released', async () => {
    const { job: gate, folder } = await app.start(bash(awaitFile('go')));
    const { job } = await app.start(bash(`#SBATCH -d afterok:${gate.schedulerId}`, 'true'));
    await app.api.controlJobs({ ids: [job.id], action: 'hold' });
    folder.write('go');
    await app.ended(gate);
    await app.reaches(job, { state: 'held', reason: 'Held by you' });
    await app.api.controlJobs({ ids: [job.id], action: 'release' });
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
  });

  test('a dead dependency blocks the job and names the parent', async () => {
    const { job: parent, folder } = await app.start(bash(awaitFile('go'), 'exit 1'));
    const { job } = await app.start(bash(`#SBATCH --dependency=afterok:${parent.schedulerId}`, 'true'));
    folder.write('go');
    await app.reaches(job, { state: 'blocked', reason: expect.stringContaining(parent.schedulerId) });
    await cancel(job);
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
  });

  test('a throttled array is one job, with a state and a log for each task', async () => {
    const { job, folder } = await app.start(
      bash(
        '#SBATCH --array=1-5%2',
        'echo "task $SLURM_ARRAY_TASK_ID"',
        awaitFile('go'),
        '[ $SLURM_ARRAY_TASK_ID != 4 ] || exit 7',
      ),
    );
    await app.reaches(job, { state: 'running', throttle: 2, taskCounts: { running: 2, queued: 3 } });
    expect((await app.api.readLog({ id: job.id, task: 5 })).notice).toBe('It has not started yet.');
    folder.write('go');
    const ended = await app.ended(job);
    expect(ended).toMatchObject({ state: 'failed', reason: '1 of 5 tasks did not succeed: Exit code 7' });
    expect(ended.taskCounts).toEqual({ succeeded: 4, failed: 1 });
    expect((await app.show(job)).tasks[0]).toMatchObject({ index: 4, state: 'failed', exitCode: 7 });
    for (const task of [1, 4, 5]) expect(await app.log(job, { task })).toBe(`task ${task}\n`);
    expect(await failureOf(app.api.readLog({ id: job.id, task: 6 }))).toMatchObject({
      code: 'not-found',
      nextStep: 'Its tasks are 1-5.',
    });
  });

  test('an array retries only its failed tasks', async () => {
    const { job, folder } = await app.start(
      bash(
        '#SBATCH -a 1-4',
        'echo $SLURM_ARRAY_TASK_ID >>runs',
        'echo "in $SLURM_ARRAY_JOB_ID"',
        '[ $((SLURM_ARRAY_TASK_ID % 2)) = 1 ] || ! mkdir tried-$SLURM_ARRAY_TASK_ID 2>/dev/null',
      ),
      { retry: { times: 2, on: ['exit'] } },
    );
    const ended = await app.ended(job);
    expect(ended).toMatchObject({ state: 'succeeded', attempts: 2, taskCounts: { succeeded: 4 } });
    expect(folder.read('runs').trim().split('\n').toSorted()).toEqual(['1', '2', '2', '3', '4', '4']);
    expect(await app.log(job, { task: 1 })).toBe(`in ${ended.schedulerIds[0]}\n`);
    expect(await app.log(job, { task: 2 })).toBe(`in ${ended.schedulerIds[1]}\n`);
  });

  test('an array cancelled from a terminal does not come back to retry its failed tasks', async () => {
    const { job } = await app.start(
      bash('#SBATCH -a 1-2', '[ $SLURM_ARRAY_TASK_ID = 2 ] || exit 1', awaitFile('go')),
      { retry: { times: 1, on: ['exit', 'node'] } },
    );
    await app.reaches(job, { taskCounts: { failed: 1, running: 1 } });
    await lab.terminal(`scancel ${job.schedulerId}`);
    expect(await app.ended(job)).toMatchObject({ attempts: 1, taskCounts: { failed: 1, cancelled: 1 } });
  });

  test('a job sent on with --clusters is followed and cancelled there, and listed once', async () => {
    const { job } = await app.start(bash('#SBATCH --clusters=lab', 'echo hello', awaitFile('go')));
    expect(job.schedulerId).toMatch(/^\d+$/);
    await app.reaches(job, { state: 'running', hosts: 'node1' });
    await cancel(job);
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
    expect(await app.found(job.schedulerId)).toMatchObject({ id: job.id });
  });
});

describe.concurrent('jobs submitted from a terminal', () => {
  test('appear, with their log, and get their outcome', async () => {
    const folder = app.newFolder();
    folder.write('job.sh', bash('#SBATCH -J mine -o %x.%j.log', 'echo hello', awaitFile('go'), 'exit 200'));
    const job = await app.found(await lab.terminal(`cd ${folder.path} && sbatch --parsable job.sh`));
    await app.reaches(job, { state: 'running', origin: 'outside', name: 'mine', request: null });
    await eventually(async () => expect(await app.log(job)).toBe('hello\n'));
    folder.write('go');
    await app.reaches(job, { state: 'failed', exitCode: 200 });
    expect(await app.log(job)).toBe('hello\n');
  });

  test('keep a name with a newline, and can be cancelled', async () => {
    const id = await lab.terminal(`sbatch --parsable -H -o /dev/null -J $'one\\n\\n2|3' --wrap true`);
    const job = await app.found(id);
    expect(job).toMatchObject({ name: 'one\n\n2|3', state: 'held' });
    await cancel(job);
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled', name: 'one\n\n2|3' });
  });

  test('are found in accounting once the queue has forgotten them, with their log', async (context) => {
    const folder = app.newFolder();
    const id = await lab.terminal(
      `cd ${folder.path} && sbatch --parsable -J gone --wrap 'echo cc -o program -e main; exit 3'`,
    );
    await app.reaches(await app.found(id), { state: 'failed' });
    const later = await app.onAnotherComputer(context, { setup: 'squeue() { :; }' });
    const job = await app.found(id, 'lab', later);
    expect(job).toMatchObject({ state: 'failed', exitCode: 3, name: 'gone', workdir: folder.path });
    expect(await later.log(job)).toBe('cc -o program -e main\n');
  });
});

describe.concurrent('scripts and names', () => {
  test.for([
    { name: `it's "q" $(touch x) \`touch x\` ;|& \\ %j` },
    { name: 'données-实验-🧪' },
    { name: '--hold' },
    { fileName: 'two\nlines\x1f.sh', expected: 'two lines .sh' },
  ])('the name %j is only a name', async ({ expected, ...request }) => {
    const { job, folder } = await app.start(bash('printf %s "$SLURM_JOB_NAME"'), request);
    const name = expected ?? request.name;
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', name });
    expect(await app.log(job)).toBe(name);
    expect(readdirSync(folder.path)).toEqual([`slurm-${job.schedulerId}.out`]);
  });

  test('odd characters in the working folder are only characters', async () => {
    const workdir = join(app.newFolder().path, `it's $(x) "100%j" é`);
    const { job } = await app.start(bash('pwd'), { workdir, createWorkdir: true });
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', workdir });
    expect(await app.log(job)).toBe(`${workdir}\n`);
  });

  test.for([
    ['CRLF', '#!/bin/bash\r\n#SBATCH -t 7\r\necho ok\r\n', [/line endings/]],
    ['a byte order mark', '\uFEFF#!/bin/bash\n#SBATCH -t 7\necho ok', [/byte-order mark/]],
    ['no #! line', '#SBATCH -t 7\necho ok\n', [/no #! line/]],
    ['a late directive', '#SBATCH -t 7\necho ok\n#SBATCH -t 9\n', [/no #! line/, /ignores “#SBATCH -t 9”/]],
  ])('a script with %s runs, and the original is kept', async ([, script, notes]) => {
    const answer = await submit({ script, workdir: app.newFolder().path });
    expect(answer.notes).toEqual(notes.map((note) => expect.stringMatching(note)));
    expect(await app.ended(answer.job)).toMatchObject({ state: 'succeeded', limitSeconds: 420 });
    expect(await app.log(answer.job)).toBe('ok\n');
    expect((await app.show(answer.job)).request.script).toBe(script);
  });

  test('SLURM_CLUSTERS in the profile chooses the cluster, as it does for sbatch', async (t) => {
    const other = await app.onAnotherComputer(t, { setup: 'export SLURM_CLUSTERS=elsewhere' });
    const submit = (script, resources) =>
      other.submit('lab', script, { workdir: app.newFolder().path, resources });
    expect(await submit(bash('#SBATCH --clusters=lab', 'true'))).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('elsewhere'),
    });
    const job = await submit(bash('echo "$SLURM_CLUSTERS"'), { options: '--clusters=lab' });
    expect(await other.ended(job)).toMatchObject({ state: 'succeeded', server: 'lab' });
    expect(await other.log(job)).toBe('elsewhere\n');
  });

  test.for(['~/PLACE/logs', '$HOME/PLACE/logs', '/home/${USER}/PLACE/logs', 'logs/%x/%u'])(
    'a log under %s gets its folder, and no other is made',
    async (place) => {
      const folder = app.newFolder();
      const logs = place.replace('PLACE', folder.path.replace('/home/ada/', ''));
      const script = bash(`#SBATCH -J fit -o ${logs}/%j.out`, 'echo hello');
      const job = await app.submit('lab', script, { workdir: folder.path });
      expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
      expect(readdirSync(folder.path)).toEqual(['logs']);
      expect(folder.read(`logs/${place.includes('%x') ? 'fit/ada/' : ''}${job.schedulerId}.out`)).toBe(
        'hello\n',
      );
      expect(await app.log(job)).toBe('hello\n');
    },
  );

  test('a script that asks for its path, and is no file on the cluster, is warned and gets its copy’s', async () => {
    const script = bash('cat "$(squeue -h -j "$SLURM_JOB_ID" -o %o)"');
    const { problems } = await app.api.checkRequest({
      cluster: 'lab',
      key: randomKey(),
      request: { script },
    });
    expect(problems).toContainEqual(
      expect.objectContaining({ severity: 'warning', message: expect.stringContaining('its own path') }),
    );
    const { job } = await app.start(script);
    await app.ended(job);
    expect(await app.log(job)).toBe(script);
  });

  test('no folder is named after a variable', async () => {
    const { job, folder } = await app.start(bash('#SBATCH -o $SCRATCH/%j.out', 'true'));
    expect(await app.ended(job)).toMatchObject({ state: 'failed' });
    expect(readdirSync(folder.path)).toEqual([]);
  });

  test('variables in the profile neither hide jobs nor derail a submission', async () => {
    const variables = [
      'SQUEUE_PARTITION=scavenge SQUEUE_STATES=PD SQUEUE_ACCOUNT=none SQUEUE_FORMAT=%j SACCT_FORMAT=JobName',
      'SCANCEL_PARTITION=scavenge SLURM_TIME_FORMAT=relative TZ=Asia/Tokyo',
      'SBATCH_WAIT=1 SBATCH_ARRAY_INX=1-3 SBATCH_OUTPUT=other.out SBATCH_ERROR=other.err',
      'SBATCH_JOB_NAME=other SBATCH_PARTITION=gpu SBATCH_ACCOUNT=biology',
    ];
    await app.addCluster('profile', { setup: `export ${variables.join(' ')}` });
    const { job } = await app.start(
      bash('echo out; echo err >&2', awaitFile('go')),
      { name: 'chosen', resources: { queue: 'batch' } },
      'profile',
    );
    // The form beats the profile, which still supplies what the form leaves open.
    const expected = {
      state: 'running',
      name: 'chosen',
      queue: 'batch',
      account: 'biology',
      taskCounts: null,
    };
    const { startedAt } = await app.reaches(job, expected);
    expect(Math.abs(Date.parse(startedAt) - Date.now())).toBeLessThan(3_600_000);
    await eventually(async () => expect(await app.log(job)).toBe('out\nerr\n'), 30_000);
    await cancel(job);
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
    await app.api.removeCluster({ cluster: 'profile' });
  });
});

describe.concurrent('working folders', () => {
  test('a script on the cluster runs in its own folder', async () => {
    const folder = app.newFolder();
    const path = folder.write('run.sh', bash('pwd'));
    const { script, folder: from } = await app.api.readClusterScript({ cluster: 'lab', path });
    const job = await app.submit('lab', script, { source: { side: 'cluster', folder: from } });
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', workdir: folder.path });
    expect(await app.log(job)).toBe(`${folder.path}\n`);
    expect(await failureOf(app.api.readClusterScript({ cluster: 'lab', path: `${path}x` }))).toMatchObject({
      code: 'not-found',
      field: 'path',
    });
  });

  test('a script from this computer runs in a folder named after its project', async ({ onTestFinished }) => {
    const project = `project ${randomKey()}`;
    const local = join(scratchFolder(), project);
    mkdirSync(local);
    chmodSync(local, 0o700);
    const workdir = join((await app.cluster('lab')).host.home, 'jobdeck', project);
    onTestFinished(() => rmSync(workdir, { recursive: true, force: true }));
    const job = await app.submit('lab', bash('pwd'), { source: { side: 'computer', folder: local } });
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', workdir });
    expect(await app.log(job)).toBe(`${workdir}\n`);
  });
});

describe.concurrent('the job’s folder', () => {
  const keptLog = (job) =>
    eventually(async () => readFileSync(join((await app.show(job)).folder, 'stdout.log'), 'utf8'));

  test('keeps a copy of the log, which is read once the original has gone', async () => {
    const { job, folder } = await app.start(
      bash('echo first', `echo '[1]' >"$JOBDECK_RESULTS"`, 'touch made'),
      { outputs: ['made', 'absent'] },
    );
    await app.reaches(job, {
      state: 'succeeded',
      results: [1],
      warnings: [expect.stringContaining('/absent')],
    });
    expect(await keptLog(job)).toBe('first\n');
    rmSync(join(folder.path, `slurm-${job.schedulerId}.out`));
    expect(await app.log(job)).toBe('first\n');
  });

  test('keeps a job’s own log when the next job writes over it', async () => {
    const script = bash('#SBATCH -o logs/fixed.log', 'echo "$1"');
    const { job: first, folder } = await app.start(script, { args: ['first'], outputs: ['absent'] });
    await app.reaches(first, { warnings: [expect.any(String)] });
    const second = await app.submit('lab', script, { args: ['second'], workdir: folder.path });
    await app.ended(second);
    expect([await app.log(first), await app.log(second)]).toEqual(['first\n', 'second\n']);
  });

  test('a log that has gone is explained after exit 0', async () => {
    const { job } = await app.start(bash('rm slurm-*.out'));
    await app.reaches(job, {
      state: 'succeeded',
      warnings: [expect.stringMatching(/^Its log \S+ is missing/)],
    });
  });

  test('goes when the job is deleted, and neither queue nor accounting brings the job back', async () => {
    const name = randomKey();
    const { job, folder } = await app.start(bash(': >mine', awaitFile('go')), { name });
    await eventually(() => folder.read('mine'));
    const details = await app.show(job);
    await app.api.deleteJobs({ ids: [job.id] });
    await eventually(() => expect(existsSync(details.folder)).toBe(false));
    await eventually(async () =>
      expect(await lab.admin('sacct', '-nXP', '-j', job.schedulerId, '-o', 'State')).toMatch(/^CANCELLED/),
    );
    await app.api.refresh({ cluster: 'lab' });
    expect((await app.api.listJobs({ cluster: 'lab' })).filter((other) => other.name === name)).toEqual([]);
    expect(readdirSync(folder.path).toSorted()).toEqual(['mine', `slurm-${job.schedulerId}.out`]);
  });
});

describe.concurrent('guards', () => {
  test.for([
    [{ maxRunSeconds: 2 }, 'timed_out', /run-time limit/],
    [{ maxOutputMb: 1 }, 'failed', /output limit/],
  ])('a job over %j is stopped and says why', async ([guards, state, reason]) => {
    const { job } = await app.start(bash('head -c 2000000 /dev/urandom', 'sleep 150'), { guards });
    expect(await app.ended(job)).toMatchObject({ state, reason: expect.stringMatching(reason) });
  });
});

describe.concurrent('refusals', () => {
  test.for([
    ['partition', { resources: { queue: 'nope' } }, /invalid partition specified: nope/, /sinfo/, 'queue'],
    ['account', { resources: { account: 'nope' } }, /Invalid account/, /sshare/, 'account'],
    ['GPU count', { script: bash('#SBATCH --gpus=1 --gres=gpu:2', 'true') }, /gres/, /GPUs/, 'gpus'],
    // Slurm does not say which of the numbers is too large.
    ['node size', { resources: { gpus: 9 } }, /node configuration is not available/, /GPUs/, undefined],
    ['memory', { resources: { memoryMb: 9_000_000 } }, /Memory specification/, /less memory/, 'memoryMb'],
    ['option', { script: bash('#SBATCH --nope', 'true') }, /'--nope'/, /#SBATCH line/, 'script'],
    ['time', { script: bash('#SBATCH -t soon', 'true') }, /Invalid --time/, /#SBATCH line/, 'script'],
    ['QOS', { script: bash('#SBATCH -q nope', 'true') }, /Invalid qos/, /--qos/, 'qos'],
    ['cluster', { script: bash('#SBATCH -M nope', 'true') }, /nope/, /--clusters/, 'script'],
    ['working folder', { workdir: '/no/such' }, /\/no\/such does not exist/, /Create it/, 'workdir'],
  ])(
    'a wrong %s is refused with the cause and a next step',
    async ([, request, message, nextStep, field]) => {
      const { job, refusal } = await submit({
        script: bash('true'),
        workdir: app.newFolder().path,
        ...(request as object),
      });
      expect(refusal).toMatchObject({
        message: expect.stringMatching(message),
        nextStep: expect.stringMatching(nextStep),
      });
      expect(refusal.field).toBe(field);
      expect(job).toMatchObject({ state: 'failed', schedulerId: null, reason: refusal.message });
    },
  );

  test('the row that a refused job leaves in Slurm does not show as another job', async () => {
    const name = randomKey();
    await app.start(bash('true'), { name, resources: { gpus: 9 } });
    expect(await lab.admin('squeue', '-h', '-t', 'all', '-n', name, '-o', '%T')).toBe('FAILED');
    await app.api.refresh({ cluster: 'lab' });
    expect((await app.api.listJobs({ cluster: 'lab' })).filter((job) => job.name === name)).toHaveLength(1);
  });

  test('a missing --chdir folder is refused, where Slurm would run the job in /tmp', async () => {
    const folder = app.newFolder();
    const { refusal } = await submit({
      script: bash('#SBATCH --chdir=absent', 'true'),
      source: { side: 'cluster', folder: folder.path },
    });
    expect(refusal).toMatchObject({ code: 'no-workdir', message: expect.stringContaining('/absent') });
    expect(existsSync(join(folder.path, 'absent'))).toBe(false);
  });

  test('a time over the partition’s limit is accepted by Slurm, and shown as blocked', async () => {
    const { job } = await app.start(bash('true'), { resources: { walltimeSeconds: 9 * 86_400 } });
    await app.reaches(job, { state: 'blocked', reason: 'Asks for more time than the partition allows' });
    await cancel(job);
  });

  test('the form is offered the partitions and accounts', async () => {
    const { queues, accounts } = await app.api.clusterChoices({ cluster: 'lab' });
    expect(queues).toMatchObject([
      { name: 'batch', isDefault: true, maxSeconds: 172_800 },
      { name: 'gpu', isDefault: false, maxSeconds: 43_200 },
      { name: 'scavenge', isDefault: false, maxSeconds: null },
    ]);
    expect(accounts.toSorted()).toEqual(['biology', 'physics']);
  });
});
