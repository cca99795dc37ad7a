import { readFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { explainFailure } from '../../../electron/diagnosis/failure-causes.ts';
import { pipelineCalls } from '../../../electron/engine/api/pipelines.ts';
import { inspectFiles } from '../../../electron/monitor/inspection.ts';
import { NO_CHOICES } from '../../../shared/model/capacity.ts';
import { describeAdvice } from '../../../shared/model/pipeline.ts';
import { failureOf } from '../../support/engine.ts';
import { pipelineRig } from '../../support/pipelines.ts';

const recorded = (name) =>
  readFileSync(join(import.meta.dirname, '../../fixtures/pipelines', `${name}.txt`), 'utf8');
const [CLUSTER, SLURM] = [recorded('snakemake-7-cluster'), recorded('snakemake-7-slurm')];
const [FIRST, SECOND] = ['.snakemake/log/1.snakemake.log', '.snakemake/log/2.snakemake.log'];
const upTo = (text, words) => text.slice(0, text.indexOf(words));
const told = ({ events }) => events.map((event) => `${event.kind} ${event.pipeline.state}`);
const countsOf = ({ steps }) => Object.fromEntries(steps.map(({ name, counts }) => [name, counts]));

/** The engine's calls. A cancel is stored, and stays unsent as the stand-in cluster cannot be signed in to. */
const callsOn = (rig) =>
  pipelineCalls(
    { repository: rig.repository, clusters: { get: () => ({ ...rig.cluster, settled() {} }) } },
    rig.pipelines,
  );
async function causeOf(rig, schedulerId) {
  const { run } = rig.cluster.link;
  // The rig's link gives only text, and a job's log is read as bytes.
  const withBytes = (command) =>
    run(command).then((output) => ({ ...output, bytes: Buffer.from(output.stdout) }));
  const cluster = { ...rig.cluster, link: { run: withBytes } };
  return (await explainFailure(cluster, rig.stored(schedulerId), async () => NO_CHOICES)).causes[0];
}
const cancelled = ({ repository }) =>
  repository.list().flatMap(({ cancelRequested, schedulerId }) => (cancelRequested ? schedulerId : []));

describe('Snakemake 7, from recorded logs', () => {
  test('a run is followed through half a line, a retry and a restart, and is told of twice', async () => {
    const rig = pipelineRig();
    const head = (state) => rig.job(1070, 'head', state, { ago: 5, minutes: 5, log: 'head.out' });
    const [liver, lung] = ['snakejob.align.2.sh', 'snakejob.align.3.sh'];
    const start = upTo(CLUSTER, "80'.");
    rig.write(FIRST, start);
    rig.write('head.out', start);
    const bystander = rig.job(1071, 'train', 'running', { ago: 6, log: 'train.out' });
    const [run] = await rig.poll(
      head('running'),
      bystander,
      rig.job(1079, liver, 'running'),
      rig.job(1080, lung, 'queued'),
    );
    expect(run).toMatchObject({
      tool: 'snakemake',
      folder: rig.folder,
      state: 'running',
      isGuess: false,
      head: { id: `j${rig.stored(1070).id}`, isGuess: false },
      progress: { done: 0, total: 4 },
    });
    expect(countsOf(run)).toEqual({ align: { running: 1, queued: 1 }, all: {}, report: {} });

    const middle = upTo(CLUSTER, '[Fri Jan  1 04:02:43');
    rig.write(FIRST, middle.slice(start.length));
    await rig.poll(
      rig.job(1079, liver, 'succeeded'),
      rig.job(1080, lung, 'failed'),
      rig.job(1084, lung, 'running', { ago: 2 }),
    );
    expect(rig.events).toEqual([]);

    rig.restart();
    expect(rig.pipelines.list()).toMatchObject([{ id: run.id, counts: { succeeded: 1, running: 1 } }]);
    // Between two jobs, the run is not over.
    expect(await rig.poll(rig.job(1084, lung, 'failed', { ago: 2 }))).toMatchObject([{ state: 'running' }]);
    const late = upTo(CLUSTER, 'Shutting down');
    rig.write(FIRST, late.slice(middle.length));
    await rig.poll();
    expect(rig.events).toMatchObject([
      { kind: 'first-failure', failure: { jobId: `j${rig.stored(1084).id}`, sample: 'sample=lung' } },
    ]);
    rig.write(FIRST, CLUSTER.slice(late.length));
    await rig.poll(head('failed'));
    rmSync(join(rig.folder, FIRST));
    rig.restart();
    await rig.poll();
    expect(rig.details(run.id)).toMatchObject({
      state: 'failed',
      reason: 'Error in rule align',
      counts: { succeeded: 1, failed: 1 },
      steps: [{ name: 'align', planned: 2, retries: 1 }, {}, {}],
      failures: [{ jobId: `j${rig.stored(1084).id}`, sample: 'sample=lung' }],
    });
    expect(told(rig)).toEqual(['first-failure running', 'end failed']);
    const voices = [1070, 1071, 1080].map((id) => rig.pipelines.announcerOf(rig.stored(id)));
    expect(voices).toEqual(['pipeline', 'job', 'pipeline']);
    expect(rig.commands.filter(({ schedulerCalls }) => schedulerCalls)).toEqual([]);
  });

  const bothRuns = ({ job }) => [
    job(1079, 'snakejob.align.2.sh', 'succeeded'),
    job(1080, 'snakejob.align.3.sh', 'failed'),
    job(1084, 'snakejob.align.3.sh', 'failed'),
    job(1085, 'snakejob_align_3', 'succeeded'),
    job(1086, 'snakejob_report_1', 'succeeded'),
  ];

  test.for([
    ['while Jobdeck was closed', true, ['end failed', 'end succeeded']],
    ['before the cluster was added', false, []],
  ])('two runs in one folder that came and went %s stay apart', async ([_when, isKnown, news]) => {
    const rig = pipelineRig();
    if (isKnown) await rig.poll();
    rig.restart();
    rig.write(FIRST, CLUSTER);
    rig.write(SECOND, SLURM);
    const [failed, mended] = await rig.poll(bothRuns(rig));
    expect(failed).toMatchObject({ state: 'failed', progress: { done: 1, total: 4 } });
    expect(mended).toMatchObject({ state: 'succeeded', progress: { done: 3, total: 3 } });
    expect(countsOf(mended)).toEqual({
      align: { succeeded: 1 },
      report: { succeeded: 1 },
      all: { succeeded: 1 },
    });
    expect(told(rig).toSorted()).toEqual(news);
  });

  test('its log names jobs that a profile has renamed, but not a job elsewhere that has such an id', async () => {
    const rig = pipelineRig();
    rig.write(FIRST, CLUSTER.replaceAll('\n', '\r\n'));
    const runs = await rig.poll(
      rig.job(1079, 'smk-align-liver', 'succeeded'),
      rig.job(1080, 'other', 'failed', { workdir: '/elsewhere' }),
    );
    expect(runs).toMatchObject([{ unseenJobs: 2, steps: [{ name: 'align', jobIds: ['j1'] }, {}, {}] }]);
  });

  test.for([
    ['Your job 12 ("snakejob.a.1.sh") has been submitted', '12'],
    ['Job <12> is submitted to queue <normal>.', '12'],
    ['12.pbs01', '12.pbs01'],
    ['12;cluster2', '12'],
  ])('another scheduler’s reply, %s, names the job', async ([reply, id]) => {
    const rig = pipelineRig();
    rig.write(FIRST, `Submitted job 1 with external jobid '${reply}'.\n`);
    expect(await rig.poll(rig.job(id, 'snakejob.a.1.sh', 'queued'))).toMatchObject([
      { isGuess: false, state: 'queued' },
    ]);
  });

  test('a head that runs out of time ends the run, and a silent log ends it as unknown', async () => {
    const rig = pipelineRig();
    rig.write(FIRST, upTo(CLUSTER, '[Fri Jan  1 04:02:33'));
    rig.write('head.out', CLUSTER);
    rig.write(SECOND, upTo(SLURM, 'Finished job 3'));
    const runs = await rig.poll(
      rig.job(1070, 'head', 'timed_out', { ago: 5, minutes: 4, log: 'head.out' }),
      rig.job(1079, 'snakejob.align.2.sh', 'succeeded'),
      rig.job(1085, 'snakejob_align_3', 'succeeded', { ago: 90 }),
    );
    expect(runs).toMatchObject([
      { state: 'timed_out', reason: 'Its head job ran out of time' },
      { state: 'unknown', reason: 'All of its jobs succeeded, but its log has no end' },
    ]);
  });

  test('a head that runs out of time before its job ends gives the only news', async () => {
    const rig = pipelineRig();
    for (const name of [FIRST, 'head.out']) rig.write(name, recorded('snakemake-7-killed'));
    const job = (state) => rig.job(1819, 'snakejob.b.0.sh', state);
    await rig.poll(rig.job(1, 'head', 'timed_out', { ago: 5, minutes: 4, log: 'head.out' }), job('running'));
    expect(await rig.poll(job('succeeded'))).toMatchObject([{ state: 'timed_out' }]);
    expect([rig.pipelines.announcerOf(rig.stored(1)), rig.events]).toEqual(['job', []]);
  });

  test('a head that is stopped is no cancel, cannot continue, and leaves its run behind when it starts again', async () => {
    const rig = pipelineRig();
    // Snakemake's words on SIGTERM, added to the recording.
    const log = `${recorded('snakemake-7-killed')}Will exit after finishing currently running jobs (scheduler).\n`;
    for (const name of [FIRST, 'head.out']) rig.write(name, log);
    const head = (state, more) => rig.job(1, 'head', state, { ago: 5, minutes: 4, log: 'head.out', ...more });
    await rig.poll(head('running'), rig.job(1819, 'snakejob.b.0.sh', 'running'));
    const job = rig.job(1819, 'snakejob.b.0.sh', 'succeeded');
    expect(await rig.poll(head('running'), job)).toMatchObject([{ state: 'running' }]);
    expect(await rig.poll(head('queued', { ago: 0, status: { restarts: 1 } }))).toMatchObject([
      { state: 'unknown', reason: 'Its head job was stopped, and has started again' },
    ]);
    await rig.poll(head('timed_out', { ago: 0, minutes: 0, status: { restarts: 1 } }));
    expect([rig.pipelines.announcerOf(rig.stored(1)), rig.events]).toEqual(['job', []]);
    expect(await causeOf(rig, 1)).toMatchObject({
      maxParts: null,
      advice: expect.stringContaining('--unlock'),
    });
  });

  test('a job whose output is discarded has its rule’s log', async () => {
    const rig = pipelineRig();
    // Stand-in lines, as Snakemake 7 writes them.
    rig.write(
      FIRST,
      "rule count:\n    log: logs/a.log\n    jobid: 1\nSubmitted job 1 with external jobid '7'.\n",
    );
    rig.write('logs/a.log', 'UnicodeDecodeError: invalid start byte');
    await rig.poll(rig.job(7, 'snakejob.count.1.sh', 'failed', { ago: 1, log: '/dev/null' }));
    expect((await causeOf(rig, 7)).title).toBe('The program raised UnicodeDecodeError');
  });

  test('a killed run is over once a later one redoes its work', async () => {
    const rig = pipelineRig();
    rig.write(FIRST, recorded('snakemake-7-killed'));
    expect(await rig.poll(rig.job(1819, 'snakejob.b.0.sh', 'succeeded', { ago: 4 }))).toMatchObject([
      { state: 'running', progress: { done: 1, total: 1 } },
    ]);
    rig.write(SECOND, recorded('snakemake-7-redone'));
    await rig.poll(rig.job(1823, 'snakejob.b.0.sh', 'succeeded', { ago: 2 }));
    rig.restart();
    expect(rig.pipelines.list()).toMatchObject([
      { state: 'unknown', reason: 'Its log has no end, and p2 has since redone its work' },
      { id: 'p2', state: 'succeeded' },
    ]);
  });

  test('a failed local rule is a step with an error, until its log is overwritten', async () => {
    const rig = pipelineRig();
    const error = 'cat: template.html: No such file or directory';
    rig.write('report.log', error);
    rig.write(FIRST, recorded('snakemake-7-local-rule'));
    const [{ id }] = await rig.poll(rig.job(1560, 'snakejob.a.1.sh', 'succeeded'));
    expect(rig.details(id)).toMatchObject({
      progress: { done: 1, total: 2 },
      counts: { succeeded: 1, failed: 1 },
      steps: [
        { name: 'a', isLocal: false },
        { name: 'report', isLocal: true, counts: { failed: 1 } },
      ],
      failures: [{ jobId: null, localId: '0', step: 'report' }],
    });
    const why = async () => (await callsOn(rig).whyLocalRuleFailed({ id, localId: '0' })).causes[0];
    expect((await why()).lines).toEqual(['Error in rule report:', error]);
    utimesSync(join(rig.folder, FIRST), 1, 1);
    expect(await why()).toMatchObject({
      lines: ['Error in rule report:'],
      advice: expect.stringContaining('overwritten'),
    });
  });

  test('a rule’s log shows only for the job that wrote it', async () => {
    const rig = pipelineRig();
    rig.write('count.log', 'Error: SECOND run');
    for (const id of [1, 2]) rig.write(`${id}.out`, recorded('snakemake-7-job-with-log'));
    const earlier = new Date(Date.now() - 20_000);
    utimesSync(join(rig.folder, '1.out'), earlier, earlier);
    const job = (id) => rig.job(id, `snakejob.count.${id}.sh`, 'failed', { ago: 1, log: `${id}.out` });
    await rig.poll(job(1), job(2));
    expect(await causeOf(rig, 1)).toMatchObject({
      lines: ['Error in rule count:'],
      advice: expect.stringContaining('overwritten'),
    });
    expect((await causeOf(rig, 2)).lines).toEqual(['Error in rule count:', 'Error: SECOND run']);
  });

  test('a job that fails as its step is killed for memory gets advice above its peak', async () => {
    const rig = pipelineRig();
    rig.write('job.out', recorded('snakemake-7-job-over-memory'));
    const status = { exitCode: 1, peakMemoryMb: 402 };
    const [{ id }] = await rig.poll(
      rig.job(1671, 'snakejob_big_1', 'failed', { log: 'job.out', memoryMb: 200, status }),
    );
    await inspectFiles(rig.cluster, () => false);
    const { steps, advice } = rig.details(id);
    expect(describeAdvice(steps[0], advice[0])).toEqual(['600 MB of memory in place of 200 MB']);
    expect(await causeOf(rig, 1671)).toMatchObject({ title: 'Out of memory', fix: { memoryMb: 600 } });
  });

  test('an end that came over a weekend counts, though the retry was never seen', async () => {
    const rig = pipelineRig();
    rig.write(SECOND, upTo(SLURM, 'Finished job 3'));
    await rig.poll(rig.job(1085, 'snakejob_align_3', 'failed'));
    rig.write(SECOND, SLURM.slice(SLURM.indexOf('Finished job 3')));
    rig.cluster.record.checkedAt = Date.now();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3 * 86_400_000 });
    onTestFinished(() => vi.useRealTimers());
    rig.restart();
    expect(rig.pipelines.list()).toMatchObject([{ state: 'running' }]);
    expect(await rig.poll()).toMatchObject([{ state: 'succeeded', unseenJobs: 1 }]);
  });

  test('a cancel stops the head, its jobs, and a job that it submits before it dies', async () => {
    const rig = pipelineRig();
    for (const name of [FIRST, 'head.out']) rig.write(name, upTo(CLUSTER, 'Shutting down'));
    const [{ id }] = await rig.poll(
      rig.job(1070, 'head', 'running', { ago: 5, log: 'head.out' }),
      rig.job(1071, 'train', 'running', { ago: 5 }),
      rig.job(1079, 'snakejob.align.2.sh', 'running'),
    );
    await callsOn(rig).cancelPipeline({ id, guessed: [] });
    expect(cancelled(rig)).toEqual(['1070', '1079']);
    rig.restart();
    await rig.poll(
      rig.job(1080, 'snakejob.align.3.sh', 'queued'),
      rig.job(1099, 'snakejob.align.9.sh', 'queued'),
    );
    expect(cancelled(rig)).toEqual(['1070', '1079', '1080']);
  });
});

describe('a guess', () => {
  test('never succeeds, and leaves out what ran long before', async () => {
    const { poll, job } = pipelineRig();
    const runs = await poll(
      job(1, 'snakejob.a.1.sh', 'succeeded', { ago: 300 }),
      job(2, 'snakejob.a.1.sh', 'succeeded', { ago: 100 }),
      job(4, 'snakejob.c.3.sh', 'succeeded', { ago: 40 }),
      job(3, 'snakejob.b.2.sh', 'succeeded', { ago: 95, minutes: 50 }),
    );
    expect(runs).toMatchObject([
      { isGuess: true, state: 'unknown', counts: { succeeded: 1 } },
      { isGuess: true, state: 'unknown', counts: { succeeded: 3 } },
    ]);
  });

  test('is cancelled only as far as the user has named its jobs', async () => {
    const rig = pipelineRig();
    const worker = (id) => rig.job(id, 'dask-worker', 'running');
    const [{ id, head }] = await rig.poll(rig.job(1, 'client', 'running', { ago: 9 }), worker(2), worker(3));
    expect(head).toEqual({ id: 'j1', isGuess: true });
    const { cancelPipeline } = callsOn(rig);
    expect((await failureOf(cancelPipeline({ id, guessed: [] }))).nextStep).toContain('--guessed');
    expect(cancelled(rig)).toEqual([]);
    await cancelPipeline({ id, guessed: ['j2'] });
    await rig.poll(worker(4));
    expect(cancelled(rig)).toEqual(['2']);
  });

  test('can be undone for good, and redone', async () => {
    const rig = pipelineRig();
    const [{ id }] = await rig.poll(rig.job(1, 'dask-worker', 'running'));
    await callsOn(rig).groupPipeline({ id, isGrouped: false });
    rig.restart();
    expect(await rig.poll(rig.job(2, 'dask-worker', 'failed'))).toMatchObject([{ id, isGrouped: false }]);
    expect([rig.pipelines.announcerOf(rig.stored(2)), rig.events]).toEqual(['job', []]);
    expect(callsOn(rig).groupPipeline({ id, isGrouped: true }).counts).toEqual({ running: 1, failed: 1 });
  });

  test('is not made of jobs that only sound like a tool’s', async () => {
    const { poll, job } = pipelineRig();
    const names = ['nf-rnaseq', 'snakemake', '8cb8c359-3930-40ec-a5df-3da736d2b4e9', 'dask-scheduler'];
    const plain = job(9, 'plain', 'running', { log: '123_0_log.out' });
    expect(
      await poll(
        plain,
        names.map((name, at) => job(at + 1, name, 'running')),
      ),
    ).toEqual([]);
  });
});

test('submitit’s arrays are runs of their own, and Hydra’s share their dated folder', async () => {
  const { poll, job } = pipelineRig();
  const array = (id, name, more) => job(id, name, 'succeeded', { indexes: [[0, 0]], ...more });
  const sweep = '/data/multirun/2030-01-01/12-00-00';
  // Hydra's paths follow its source. The second is all that accounting keeps before Slurm 24.05.
  const runs = await poll(
    array(1, 'fit', { log: '/data/logs/%A_%a_0_log.out' }),
    array(2, 'fit', { command: 'sbatch /data/logs/.submission_file_0a1b.sh' }),
    array(3, 'train', { log: `${sweep}/.submitit/%A_%a/%A_%a_0_log.out` }),
    array(4, 'train', { command: `sbatch ${sweep}/.submitit/.submission_file_0a1b.sh` }),
  );
  const submitit = {
    tool: 'submitit',
    name: 'fit',
    folder: '/data/logs',
    state: 'succeeded',
    isGuess: false,
  };
  expect(runs).toMatchObject([
    submitit,
    submitit,
    { tool: 'hydra', folder: sweep, counts: { succeeded: 2 } },
  ]);
});

test('Snakemake 8, in stand-in lines that follow its Slurm plugin’s source, is known by its run id', async () => {
  const rig = pipelineRig();
  const [one, two] = ['8cb8c359-3930-40ec-a5df-3da736d2b4e9', 'rna_92db70f3-2c3b-4b45-9f5a-d01c2c49f821'];
  const log = '.snakemake/slurm_logs/rule_map/liver/%j.log';
  const rows = [rig.job(1, one, 'succeeded', { log }), rig.job(2, two, 'running', { log })];
  const before = await rig.poll(rows);
  expect(before).toMatchObject([{ state: 'finishing', isGuess: false }, { steps: [{ name: 'map' }] }]);
  rig.write(
    FIRST,
    `SLURM run ID: ${one}\nJob stats:\njob      count\n-----  -------\nall          1\nmap          1\ntotal        2\n
rule map:\n    jobid: 1\n    wildcards: sample=liver
Job 1 has been submitted with SLURM jobid 1 (log: ${rig.folder}/${log.replace('%j', '1')}).
Finished jobid: 1 (Rule: map)\n1 of 2 steps (50%) done\nlocalrule all:\n    jobid: 0
Finished jobid: 0 (Rule: all)\n2 of 2 steps (100%) done\nComplete log(s): ${FIRST}\n`,
  );
  expect(await rig.poll()).toMatchObject([
    {
      id: before[0].id,
      state: 'succeeded',
      steps: [
        { name: 'map', planned: 1 },
        { name: 'all', isLocal: true, counts: { succeeded: 1 } },
      ],
    },
    { state: 'running' },
  ]);
});

describe('Nextflow, in stand-in lines that follow published logs', () => {
  const entry = (text) => `Jan-01 12:00:00.000 [Task submitter] DEBUG nextflow.Session - ${text}\n`;
  const launch = (name) =>
    entry(`$> nextflow run -name ${name}`) +
    entry(`Launching \`https://github.com/nf-core/rnaseq\` [${name}] DSL2`);
  const GOODBYE = entry('> Execution complete -- Goodbye');
  function task(rig, id, sample, state, more) {
    const hash = `ab/${String(id).replace('_', '').padEnd(6, 'f')}`;
    const workdir = `${rig.folder}/work/${hash.padEnd(33, '0')}`;
    return {
      log: `work/${hash.padEnd(33, '0')}/.command.log`,
      end: (exit) =>
        entry(
          `Task completed > TaskHandler[jobId: ${id}; id: 1; name: RNA:ALIGN (${sample}); status: COMPLETED; exit: ${exit}; error: -; workDir: ${workdir} started: 1; exited: -; ]`,
        ),
      retried: entry(`[${hash}] NOTE: Process \`RNA:ALIGN (${sample})\` failed -- Execution is retried (1)`),
      resubmitted: entry(`[${hash}] Re-submitted process > RNA:ALIGN (${sample})`),
      line: entry(`[SLURM] submitted process RNA:ALIGN (${sample}) > jobId: ${id}; workDir: ${workdir}`),
      row: rig.job(id, `nf-RNA_ALIGN_(${sample})`, state, { workdir, ...more }),
    };
  }

  test('two runs share a work folder, and the second renames the first one’s log', async () => {
    const rig = pipelineRig();
    const [a, b] = [task(rig, 1, 'a', 'running'), task(rig, 2, 'b', 'failed')];
    rig.write('.nextflow.log', launch('sad_turing') + a.line);
    await rig.poll(a.row);
    renameSync(join(rig.folder, '.nextflow.log'), join(rig.folder, '.nextflow.log.1'));
    rig.write('.nextflow.log.1', GOODBYE);
    const error =
      entry("Error executing process > 'RNA:ALIGN (b)'") + entry('Session aborted -- Cause: Process');
    rig.write('.nextflow.log', launch('happy_curie') + b.line + error + GOODBYE);
    expect(await rig.poll(task(rig, 1, 'a', 'succeeded').row, b.row)).toMatchObject([
      { name: 'nf-core/rnaseq (sad_turing)', state: 'succeeded', log: `${rig.folder}/.nextflow.log.1` },
      { state: 'failed', reason: 'Error in process RNA:ALIGN (b)', folder: rig.folder },
    ]);
  });

  test('an array is claimed through its tasks, and named after none of them', async () => {
    const rig = pipelineRig();
    rig.write(
      '.nextflow.log',
      launch('sad_turing') + task(rig, '7_0', 'a').line + task(rig, '7_1', 'b').line,
    );
    const { row } = task(rig, 7, 'a', 'queued', { indexes: [[0, 1]] });
    expect(await rig.poll(row)).toMatchObject([
      { isGuess: false, steps: [{ counts: { queued: 2 }, samples: [null] }] },
    ]);
  });

  test('tasks of one name and tag are no retries of each other', async () => {
    const rig = pipelineRig();
    const tasks = ['failed', 'succeeded', 'succeeded'].map((state, at) => task(rig, at + 1, 'S1', state));
    rig.write('.nextflow.log', launch('sad_curie') + tasks.map(({ line }) => line).join(''));
    expect(await rig.poll(tasks.map(({ row }) => row))).toMatchObject([
      { counts: { failed: 1, succeeded: 2 }, progress: { done: 2, total: 3 }, steps: [{ retries: 0 }] },
    ]);
  });

  test('a job that accounting lists late and with no folder joins its run, and has its log', async () => {
    const rig = pipelineRig();
    const [a, b, c] = [1, 2, 3].map((id) => task(rig, id, `s${id}`, 'succeeded'));
    rig.write(
      '.nextflow.log',
      launch('sad_turing') + a.line + b.line.replace(' (s2)', '') + c.line + GOODBYE,
    );
    rig.write(b.log, 'ERROR: no index');
    expect(await rig.poll(a.row)).toMatchObject([{ unseenJobs: 2 }]);
    const late = (id, name) => rig.job(id, name, 'failed', { workdir: null });
    expect(await rig.poll(late(2, 'nf-RNA_ALIGN'), late(3, 'other'))).toMatchObject([
      { unseenJobs: 1, counts: { succeeded: 1, failed: 1 } },
    ]);
    expect((await causeOf(rig, 2)).lines).toEqual(['ERROR: no index']);
  });

  test('an array’s failed task has its sample and its log, and counts once when it is retried', async () => {
    const rig = pipelineRig();
    const [a, b, retry] = [task(rig, '7_0', 'A'), task(rig, '7_1', 'B'), task(rig, 8, 'B', 'succeeded')];
    const array = (index, state) => task(rig, 7, '1', state, { indexes: [[index, index]], log: '/dev/null' });
    rig.write('.nextflow.log', launch('sad_turing') + array(0).line);
    const [{ id }] = await rig.poll(array(0, 'succeeded').row, array(1, 'failed').row);
    rig.write('.nextflow.log', a.end(0) + b.end(1));
    rig.write(b.log, 'ERROR: truncated fastq for B');
    await rig.poll();
    expect(rig.details(id).failures).toMatchObject([{ sample: 'B' }]);
    expect(await causeOf(rig, 7)).toMatchObject({ tasks: '1', lines: ['ERROR: truncated fastq for B'] });

    rig.write('.nextflow.log', b.retried + retry.line + retry.resubmitted + GOODBYE);
    await rig.poll(retry.row);
    expect(rig.details(id)).toMatchObject({
      reason: null,
      progress: { done: 2, total: 2 },
      failures: [],
      steps: [{ retries: 1 }],
    });
  });

  test('a process gets advice from all of its tries', async () => {
    const rig = pipelineRig();
    const asked = { limitSeconds: 36_000, cpus: 1 };
    const tasks = [
      task(rig, 1, 'a', 'out_of_memory', { ...asked, ago: 30, memoryMb: 2048 }),
      task(rig, 2, 'a', 'succeeded', {
        ...asked,
        ago: 20,
        minutes: 8,
        memoryMb: 32_768,
        status: { peakMemoryMb: 3200, cpuSeconds: 240 },
      }),
    ];
    const [a, b] = tasks;
    rig.write(
      '.nextflow.log',
      launch('sad_turing') + a.line + a.end(137) + a.retried + b.line + b.resubmitted + GOODBYE,
    );
    const [{ id }] = await rig.poll(tasks.map(({ row }) => row));
    const { state, steps, advice, failures } = rig.details(id);
    expect({ state, failures }).toEqual({ state: 'succeeded', failures: [] });
    expect(steps).toMatchObject([{ name: 'RNA:ALIGN', retries: 1, cpuEfficiency: 0.5, meanSeconds: 480 }]);
    expect(describeAdvice(steps[0], advice[0])).toEqual([
      '4 GB of memory in place of 32 GB',
      '10m of walltime in place of 10h',
    ]);
  });

  test('a thousand jobs take two commands, and a log that has not grown is not read again', async () => {
    const rig = pipelineRig();
    const tasks = Array.from({ length: 1000 }, (_, at) => task(rig, at + 1, `s${at}`, 'queued'));
    rig.write('.nextflow.log', launch('sad_turing') + tasks.map(({ line }) => line).join(''));
    expect(await rig.poll(tasks.map(({ row }) => row))).toMatchObject([
      { isGuess: false, counts: { queued: 1000 } },
    ]);
    expect(rig.commands).toHaveLength(2);
    await rig.poll();
    expect(rig.commands).toHaveLength(3);
  });
});
