// Jobs that were submitted from a terminal, on real Slurm.
import { readFileSync, rmSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { failureOf } from '../../support/engine.ts';
import { engineOnLab, eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';

const app = engineOnLab();
/** To this login the controller has forgotten every job, as it has the morning after. */
const morning = engineOnLab({
  setup: 'squeue() { :; }; scontrol() { [ "$1" = write ] || command scontrol "$@"; }',
});

const GREEDY = `perl -e 'vec($x, 150 * 2**20, 8) = 1; sleep 20'`;
const snakemake = (name) =>
  readFileSync(new URL(`../../fixtures/snakemake/${name}.txt`, import.meta.url), 'utf8');

/** Runs `sbatch WORDS` in a new folder that holds the script as run.sh. */
async function sbatch(words, script, folder = app.newFolder()) {
  folder.write('run.sh', `#!/bin/bash\n${script}\n`);
  return { folder, schedulerId: await lab.terminal(`cd ${folder.path} && sbatch --parsable ${words}`) };
}

async function ended(engine, schedulerId, expected = { state: 'failed' }) {
  return engine.reaches(await engine.found(schedulerId), expected);
}

const causeOf = async (engine, { id }) => (await engine.api.whyFailed({ id })).causes[0];

test.concurrent('the last error is blamed, not an early harmless one, and the end of the log shows', async () => {
  const script = 'rm scratch\nseq 20\necho "ERROR: no index, aborting"\necho bye\nexit 1';
  const job = await ended(app, (await sbatch('run.sh', script)).schedulerId);
  expect(await causeOf(app, job)).toMatchObject({
    title: 'The program reported an error',
    lines: ['ERROR: no index, aborting'],
    ending: ['15', '16', '17', '18', '19', '20', 'ERROR: no index, aborting', 'bye'],
  });
});

test.concurrent('a failed Snakemake rule is explained from its own log', async () => {
  const folder = app.newFolder();
  folder.write('printed', snakemake('logged'));
  folder.write('logged', snakemake('logged-rule'));
  const script = 'mkdir logs; cp logged logs/b.log; cat printed; exit 1';
  const job = await ended(app, (await sbatch('run.sh', script, folder)).schedulerId);
  expect(await causeOf(app, job)).toMatchObject({
    title: 'Snakemake rule logged failed',
    advice: expect.stringMatching(/^Command bwa not found\..*logs\/b\.log/),
    lines: ['Error in rule logged:', '/usr/bin/bash: line 1: bwa: command not found'],
  });
});

test.concurrent('a job that asks for more GPUs than any node has never started', async () => {
  const name = randomKey();
  const schedulerId = await lab.terminal(
    `sbatch -J ${name} --gres=gpu:8 --wrap true; squeue -h -t all -n ${name} -o %i`,
  );
  const noExit = { exitCode: null, signal: null, startedAt: null };
  await ended(app, schedulerId, { ...noExit, reason: 'Never started: no node meets its constraints' });
  const job = await ended(morning, schedulerId, {
    ...noExit,
    reason: expect.stringMatching(/^Never started/),
  });
  expect((await causeOf(morning, job)).advice).toMatch(/asked for 1 CPU, 256 MB, 8 GPUs in batch/);
});

test.concurrent('exit 255 is exact from the queue, and is not passed off as 127 from accounting', async () => {
  const { schedulerId } = await sbatch('run.sh', 'exit 255');
  await ended(app, schedulerId, { exitCode: 255, reason: 'Exit code 255' });
  const job = await ended(morning, schedulerId);
  const isExact = Number.parseFloat((await morning.cluster('lab')).host.schedulerVersion) >= 25.11;
  expect(job).toMatchObject(
    isExact ? { exitCode: 255 } : { exitCode: null, reason: expect.stringMatching(/^Exit code 127 or 255/) },
  );
});

test.concurrent('Slurm’s own line in the log makes running out of memory a fact', async () => {
  const { schedulerId } = await sbatch('--mem=50M run.sh', GREEDY);
  const job = await ended(app, schedulerId, { state: 'out_of_memory' });
  expect(await causeOf(app, job)).toMatchObject({ title: 'Out of memory', isGuess: false });
});

test.concurrent('the morning after, the log and the cause are found where the script sent them', async () => {
  const script = '#SBATCH -o %x-%j.log -e %j.err\necho started\nsamtools';
  const { schedulerId, folder } = await sbatch(`--comment 'first try' run.sh`, script);
  const job = await ended(morning, schedulerId);
  expect(await causeOf(morning, job)).toMatchObject({ title: 'Command samtools not found' });
  expect((await morning.api.readLog({ id: job.id })).path).toBe(
    `${folder.path}/run.sh-${job.schedulerId}.log`,
  );
  expect(await morning.log(job)).toBe('started\n');
});

test.concurrent.for(['', '-a 1'])('a log that was written again later is not blamed (%s)', async (array) => {
  const { schedulerId, folder } = await sbatch(`${array} -o run.log run.sh`, 'exit 1');
  const job = await ended(app, schedulerId);
  expect((await app.api.readLog({ id: job.id })).origin).toBe('file');
  await lab.terminal(`cd ${folder.path} && echo MemoryError >run.log && touch -d '+2 min' run.log`);
  expect((await app.api.readLog({ id: job.id })).origin).toBe('later');
  expect(await causeOf(app, job)).toMatchObject({
    title: 'Exit code 1',
    advice: expect.stringContaining('changed after this job had ended'),
    ending: ['MemoryError'],
  });
});

test.concurrent('the user can name a log that cannot be found', async () => {
  const { schedulerId, folder } = await sbatch('run.sh', 'echo started; exit 1');
  const job = await ended(app, schedulerId);
  await lab.terminal(`cd ${folder.path} && rm slurm-*.out && echo MemoryError >moved.log`);
  expect((await app.api.readLog({ id: job.id })).notice).toMatch(/^There is no log at/);
  expect((await causeOf(app, job)).advice).toMatch(/^There is no log at .* --file PATH/);
  expect(await failureOf(app.api.setLog({ id: job.id, path: 'typo.log' }))).toMatchObject({
    code: 'not-found',
  });
  await app.api.setLog({ id: job.id, path: 'moved.log' });
  // The queue still lists the job, with the old name.
  await app.api.refresh({ cluster: 'lab' });
  expect(await app.log(job)).toBe('MemoryError\n');
  expect(await causeOf(app, job)).toMatchObject({ title: 'Out of memory', isGuess: true });
});

test.concurrent.for(['srun', 'salloc'])('a job of %s is promised no log and no copy', async (program) => {
  const name = randomKey();
  const schedulerId = await lab.terminal(`${program} -J ${name} false; squeue -h -t all -n ${name} -o %i`);
  await ended(morning, schedulerId);
  const { id } = await ended(app, schedulerId);
  expect(await app.api.readLog({ id })).toMatchObject({
    path: null,
    notice: expect.stringMatching(/^It ran interactively/),
  });
  expect((await failureOf(app.api.copyJob({ id }))).message).toMatch(/ran interactively/);
});

test.concurrent('the morning after, a copy is the same job', async () => {
  const script = 'echo "$SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE $DOSE $# $*" >>seen; exit 1';
  const words = '--mem=100M -c 4 --gres=gpu:1 --export=ALL,DOSE=2 --begin=now --contiguous run.sh sampleA 42';
  const { schedulerId, folder } = await sbatch(words, script);
  const { id } = await ended(morning, schedulerId);
  const { request, notes } = await morning.api.copyJob({ id });
  expect(notes).toEqual([
    expect.stringContaining(words),
    expect.stringMatching(/^The script is read from .*run\.sh/),
    'Slurm keeps no quotes, so “sampleA 42” is taken as 2 arguments.',
    'The copy leaves out --begin=now.',
    expect.stringMatching(/variables and modules/),
  ]);
  expect(request).toMatchObject({ fileName: 'run.sh', source: { side: 'cluster', folder: folder.path } });
  const copy = await app.submit('lab', request.script, request);
  await app.reaches(copy, { state: 'failed', name: 'run.sh', cpus: 4, gpus: 1, memoryMb: 100 });
  expect(folder.read('seen')).toBe('4 100 2 2 sampleA 42\n'.repeat(2));

  const later = new Date(Date.now() + 5000);
  utimesSync(`${folder.path}/run.sh`, later, later);
  expect((await morning.api.copyJob({ id })).notes[1]).toMatch(/run\.sh has changed since/);
  rmSync(`${folder.path}/run.sh`);
  expect((await failureOf(morning.api.copyJob({ id }))).message).toContain(words);
});

test.concurrent('a copy keeps an array’s range, or runs only its failed task', async () => {
  const script = 'echo $SLURM_ARRAY_TASK_ID >>ran; [ $SLURM_ARRAY_TASK_ID != 5 ]';
  const { schedulerId, folder } = await sbatch('-a 3-7:2%3 run.sh', script);
  const { id } = await ended(morning, schedulerId, { taskCounts: { succeeded: 2, failed: 1 } });
  expect((await morning.api.copyJob({ id })).request.resources.options).toBe('-a 3-7:2%3');
  const { request, notes } = await morning.api.copyJob({ id, failedOnly: true });
  expect(notes).toContain('The copy runs only task 5, whatever its script says.');
  expect(request.resources.options).toBe('--array=5%3');
  await app.reaches(await app.submit('lab', request.script, request), { state: 'failed' });
  expect(folder.read('ran').trim().split('\n').toSorted()).toEqual(['3', '5', '5', '7']);
});

test.concurrent('options after --wrap are recovered while Slurm has the script, and else pointed out', async () => {
  const { schedulerId } = await sbatch(`-c 2 --wrap 'echo "a b"; exit 1' --mem=70M`, '');
  const { id } = await ended(morning, schedulerId);
  const exact = await app.api.copyJob({ id: (await app.found(schedulerId)).id });
  expect(exact.request).toMatchObject({ args: [], resources: { cpus: 2, memoryMb: 70 } });
  const { request, notes } = await morning.api.copyJob({ id });
  expect(request.script).toMatch(/\necho "a b"; exit 1 --mem=70M\n$/);
  expect(notes.join()).toMatch(/The job had 2 CPUs, 70 MB.*Take any options of sbatch out/);
});

test.concurrent('an array that crosses the edge of what is read is shown whole', async (context) => {
  const name = randomKey();
  const script = '[ $SLURM_ARRAY_TASK_ID = 2 ] && sleep 3';
  const { schedulerId, folder } = await sbatch(`-J ${name} -a 1-2%1 run.sh`, script);
  const whole = { state: 'failed', taskCounts: { failed: 1, succeeded: 1 } };
  const edge = Date.parse((await ended(morning, schedulerId, whole)).endedAt) / 1000 - 1;
  // These logins' clocks put the edge between the two tasks: of the last day, and of the first slice of history.
  const aheadBy = (days) =>
    app.onAnotherComputer(context, {
      setup: `. ${folder.write(
        `ahead-${days}.sh`,
        `date() { echo ${edge + days * 86_400}; }; squeue() { :; }
        sacct() {
          case ${days}$* in 2*--endtime=now*) return;; 2*--endtime=*) mkdir ${folder.path}/once || return;; esac
          command sacct "$@" --name=${name}
        }`,
      )}`,
    });
  const [first, importing] = [await aheadBy(1), await aheadBy(2)];
  await importing.api.importHistory({ cluster: 'lab', days: 1 });
  for (const { api } of [first, importing])
    await eventually(
      async () => expect(await api.listHistory({ filter: { name } })).toMatchObject([whole]),
      30_000,
    );
});

test.concurrent('every attempt counts towards the time, and keeps its log', async () => {
  const name = randomKey();
  const script = '#!/bin/bash\n[ -e saved ] && echo resumed && exit\necho began; : >saved; sleep 5; exit 3\n';
  const { job } = await app.start(script, { name, retry: { times: 1, on: ['exit'] } });
  const { id, totalSeconds, elapsedSeconds, earlierAttempts } = await app.reaches(job, {
    state: 'succeeded',
  });
  expect(earlierAttempts).toMatchObject([{ number: 1, outcome: 'Exit code 3' }]);
  expect(earlierAttempts[0].elapsedSeconds).toBeGreaterThanOrEqual(5);
  expect(totalSeconds).toBe(earlierAttempts[0].elapsedSeconds + elapsedSeconds);
  expect((await app.api.adviseSize({ cluster: 'lab', name })).walltimeSeconds.needed).toBe(totalSeconds);
  expect([await app.log(job, { attempt: 1 }), await app.log(job)]).toEqual(['began\n', 'resumed\n']);
  expect(await failureOf(app.api.readLog({ id, attempt: 2 }))).toMatchObject({ code: 'not-found' });
});
