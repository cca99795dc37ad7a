import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jobIdOf, resourcesOf } from '../../../../electron/schedulers/slurm/values.ts';
import { expandHosts } from '../../../../electron/schedulers/slurm/hostlist.ts';
import { slurm } from '../../../../electron/schedulers/slurm/index.ts';
import { JobdeckError } from '../../../../shared/model/failure.ts';
import { countOf } from '../../../../shared/format/ranges.ts';
import {
  accountingLine,
  queueLine,
  readAccounting,
  readQueue,
  recorded,
  recordedRows,
  reply,
  target,
  VERSIONS,
} from '../../../support/slurm-replies.ts';

const byName = (rows) =>
  Object.fromEntries(rows.map(({ description, status }) => [description.name, status]));

describe.for(VERSIONS)('replies recorded from Slurm %s', (version) => {
  test('the version is read', () => {
    expect(slurm.probe().parse(recorded(version, 'version')).version).toMatch(`${version}.`);
  });

  test('the queue’s states and reasons are told apart, and estimates are not taken for times', () => {
    const waiting = { startedAt: null, endedAt: null, elapsedSeconds: null };
    expect(byName(recordedRows(version, 'squeue-all-states'))).toMatchObject({
      ok: { state: 'succeeded', exitCode: 0, hosts: 'node1' },
      exit3: { state: 'failed' },
      long: { state: 'running', startedAt: expect.any(Number), endedAt: null },
      suspend: { state: 'suspended', endedAt: null },
      cancelme: { state: 'cancelled', exitCode: null, startedAt: expect.any(Number) },
      cancelpending: { state: 'cancelled', startedAt: null, endedAt: expect.any(Number) },
      neverkill: { state: 'cancelled', reason: expect.stringContaining('Depends on a job') },
      held: { state: 'held', reason: 'Held by you', ...waiting },
      adminheld: { state: 'held', reason: 'Held by an administrator', ...waiting },
      requeuehold: { state: 'held', ...waiting },
      dep: { state: 'queued', ...waiting },
      gpuwait: { state: 'queued', ...waiting },
      never: { state: 'blocked', ...waiting },
      toolong: { state: 'blocked', ...waiting },
    });
  });

  test('a heterogeneous job is one job', () => {
    const rows = recordedRows(version, 'squeue-all-states').filter((row) => row.description.name === 'het');
    expect(rows).toMatchObject([{ schedulerId: '34', indexes: null }]);
  });

  test('exit codes, requeues, GPUs and log names are read from the queue', () => {
    const rows = recordedRows(version, 'squeue-long-format');
    const job = (id) => rows.find(({ schedulerId }) => schedulerId === id);
    expect(job('3').status).toMatchObject({ state: 'failed', exitCode: 3, signal: null });
    expect(job('19').status.restarts).toBe(1);
    expect(job('29').description).toMatchObject({ cpus: 1, memoryMb: 256, gpus: 2 });
    expect(['3', '15', '31'].map((id) => job(id).description.logs.stdout)).toEqual([
      'slurm-%j.out',
      '%x-%j.log',
      'slurm-%A_%a.out',
    ]);
  });

  test('ranges of waiting tasks are read whole', () => {
    const ids = recorded(version, 'squeue-array-ranges-full')
      .stdout.match(/^[^|\n]+/gm)
      .map(jobIdOf);
    const sizes = ids
      .slice(0, 3)
      .map(({ schedulerId, indexes, throttle }) => [schedulerId, [countOf(indexes), throttle]]);
    expect(Object.fromEntries(sizes)).toEqual({ 31: [12, 2], 32: [40, null], 33: [31, 4] });
  });

  test('accounting’s endings are read by their state', () => {
    expect(byName(recordedRows(version, 'sacct-all-states'))).toMatchObject({
      ok: { state: 'succeeded', exitCode: 0 },
      exit3: { state: 'failed', exitCode: 3 },
      segv: { state: 'failed', exitCode: null, signal: 11 },
      unwritable: { state: 'failed', signal: null, reason: expect.stringContaining('log folder') },
      cancelme: { state: 'cancelled', exitCode: null },
      requeue: { state: 'finishing', interruption: 'requeued' },
      long: { state: 'running', endedAt: null },
    });
  });

  test('tasks cancelled while waiting never started', () => {
    expect(recordedRows(version, 'sacct-array-cancelled').at(-1)).toMatchObject({
      indexes: [
        [6, 9],
        [13, 20],
      ],
      status: { state: 'cancelled', startedAt: null },
    });
  });

  test('a preempted job has a row for each attempt', () => {
    const rows = recordedRows(version, 'sacct-preempted-duplicates').filter(
      (row) => row.description.name === 'victim',
    );
    expect(rows).toMatchObject([
      { status: { interruption: 'preempted' }, description: { limitSeconds: null } },
      { status: { state: 'queued' } },
    ]);
  });

  test.for([
    ['ctld-down-squeue', readQueue, /Unable to contact/],
    ['ctld-frozen-squeue', readQueue, /timed out/],
    ['dbd-down-sacct', readAccounting, /Connection refused/],
    ['squeue-default', readQueue, /not a list of jobs/],
  ])('%s is an error, not an empty list', ([name, read, message]) => {
    expect(() => read(recorded(version, name))).toThrow(message);
  });

  test('a log tells how its own job ended, and no other', () => {
    const { stdout } = recorded(version, 'log-timeout-oom');
    const states = ['1', '10', '0', '100'].map((id) => slurm.endingInLog(stdout, id)?.state);
    expect(states).toEqual(['timed_out', 'out_of_memory', undefined, undefined]);
  });
});

describe('made-up replies', () => {
  const accounted = (fields) => readAccounting(reply(accountingLine({ JobID: '41006', ...fields }))).rows[0];
  const queued = (fields) => readQueue(reply(queueLine({ JobArrayID: '41011', ...fields }))).rows[0];

  test.for([
    ['FAILED', '2:0', { state: 'failed', exitCode: 2 }],
    ['FAILED', '0:0', { state: 'failed', exitCode: null }],
    ['OUT_OF_MEMORY', '0:125', { state: 'out_of_memory', exitCode: null, signal: null }],
    ['TIMEOUT', '0:0', { state: 'timed_out', exitCode: null }],
    ['NODE_FAIL', '0:0', { state: 'failed', interruption: 'node' }],
    ['constructor', '0:0', { state: null, reason: expect.stringContaining('constructor') }],
  ])('%s with exit code %s', ([State, ExitCode, expected]) => {
    expect(accounted({ State, ExitCode }).status).toMatchObject(expected);
  });

  test.for([0, 1])('no rows and a munge error are a failed poll, with status %i', (status) => {
    const stderr = 'squeue: error: Munge encode failed: Failed to access "/run/munge/munge.socket.2"\n';
    expect(() => readQueue(reply('', stderr, status))).toThrow(/Munge/);
  });

  test('no rows and another program’s warning are an empty queue', () => {
    expect(readQueue(reply('', 'aklog: authentication token has expired\n'))).toEqual({
      rows: [],
      unreadable: [],
    });
  });

  test('accounting that is switched off is told from accounting that fails', () => {
    expect(readAccounting(reply('', 'Slurm accounting storage is disabled\n', 1))).toBeNull();
  });

  test.for([
    [
      'DependencyNeverSatisfied',
      'afterok:41005(failed)',
      'blocked',
      'Depends on job 41005, which did not end as required',
    ],
    ['Dependency', 'afterok:5_*(unfulfilled)', 'queued', 'Waiting for job 5 to succeed'],
    ['Dependency', 'afterok:5(failed)?afterany:6(unfulfilled)', 'queued', 'Waiting for jobs 5, 6'],
  ])('%s with %s is put in words', ([Reason, Dependency, state, reason]) => {
    expect(queued({ State: 'PENDING', Reason, Dependency }).status).toMatchObject({ state, reason });
  });

  test.for([
    ['QOSMaxCpuPerUserLimit', 'queued', 'It would take you over the CPUs that its QOS allows one user'],
    ['AssocGrpGRES', 'queued', 'It would go over the GPUs that its account allows in all'],
    ['AssocGrpCPUMinutesLimit', 'queued', 'What is left of the budget of its account does not cover it'],
    ['MaxMemoryPerAccount', 'queued', 'It would take its account over the memory that its QOS allows'],
    ['QOSMaxWallDurationPerJobLimit', 'blocked', 'Asks for more time than its QOS allows one job'],
    ['QOSMinGRES', 'blocked', 'Asks for less than its QOS requires'],
    [
      'MaxCpuRunMinsPerUser',
      'queued',
      'Your running jobs have booked as much time as its QOS allows one user',
    ],
    [
      'MaxGRESRunMinsPerAccount',
      'queued',
      'Its account’s running jobs have booked as much time as its QOS allows',
    ],
  ])('the limit %s is put in words', ([Reason, state, words]) => {
    expect(queued({ State: 'PENDING', Reason }).status).toMatchObject({
      state,
      reason: `${words} (${Reason})`,
    });
  });

  test('a reason that is not known is shown as it is', () => {
    expect(queued({ State: 'PENDING', Reason: 'Novel' }).status).toMatchObject({
      state: 'queued',
      reason: 'Novel',
    });
  });

  test('a component that cannot start blocks its heterogeneous job', () => {
    const stdout =
      queueLine({ JobArrayID: '7+1', JobID: '8', State: 'PENDING', Reason: 'PartitionTimeLimit' }) +
      queueLine({ JobArrayID: '7+0', State: 'PENDING', Reason: 'None' });
    expect(readQueue(reply(stdout)).rows).toMatchObject([{ schedulerId: '7', status: { state: 'blocked' } }]);
  });

  const step = (name, fields) =>
    accountingLine({ JobID: `7.${name}`, JobIDRaw: `7.${name}`, End: '1798214500', NNodes: '1', ...fields });
  test.for([
    [
      'tasks that share nodes',
      step('batch', { TotalCPU: '00:00.500', MaxRSS: '2048K' }) +
        step('0', {
          TotalCPU: '1-00:00:00',
          MaxRSS: '100M',
          NNodes: '2',
          TRESUsageInTot: 'cpu=1,mem=800M,vmem=9G',
        }),
      [86_400.5, 400],
    ],
    [
      'a step not yet filed',
      step('batch', { TotalCPU: '00:01.000' }) + step('0', { End: 'Unknown' }),
      [null, null],
    ],
    ['a site that measures nothing', step('batch', { TotalCPU: '00:00:00' }), [null, null]],
  ])('usage with %s', ([, steps, expected]) => {
    const { rows } = readAccounting(reply(accountingLine({ JobID: '7', State: 'COMPLETED' }) + steps));
    expect(rows.map(({ status }) => [status.cpuSeconds, status.peakMemoryMb])).toEqual([expected]);
  });

  test('host lists are expanded', () => {
    expect(expandHosts('gpu[09-10,12],r[1-2]n[1-2],login')).toEqual(
      'gpu09 gpu10 gpu12 r1n1 r1n2 r2n1 r2n2 login'.split(' '),
    );
  });

  test('a throttled array’s rows share one id', () => {
    const stdout = [
      'CLUSTER: alpha\n',
      queueLine({ JobArrayID: '41020_[3-9%2]', State: 'PENDING' }),
      queueLine({ JobArrayID: '41020_1', JobID: '41021', State: 'RUNNING' }),
      queueLine({ JobArrayID: '41020_2', JobID: '41022', State: 'RUNNING' }),
    ].join('');
    expect(readQueue(reply(stdout))).toMatchObject({
      unreadable: [],
      rows: [
        {
          schedulerId: '41020',
          indexes: [[3, 9]],
          status: { state: 'queued' },
          description: { throttle: 2 },
        },
        { schedulerId: '41020', indexes: [[1, 1]], status: { state: 'running', taskId: '41021' } },
        { schedulerId: '41020', indexes: [[2, 2]], status: { state: 'running', taskId: '41022' } },
      ],
    });
  });

  test('words where numbers are expected give no made-up values', () => {
    const row = accounted({
      State: 'CANCELLED by 5001',
      Start: 'None',
      End: '1798214500',
      Elapsed: '00:00:00',
      Timelimit: 'Partition_Limit',
      NodeList: 'None assigned',
    });
    expect(row).toMatchObject({
      status: { state: 'cancelled', startedAt: null, elapsedSeconds: null, hosts: null },
      description: { limitSeconds: null },
    });
  });

  test('memory is per node, so that a retry does not ask each node for the sum', () => {
    expect(resourcesOf('cpu=8,mem=16G,node=4,gres/gpu:a100=2')).toEqual({ cpus: 8, memoryMb: 4096, gpus: 2 });
  });

  test.for([
    ['sbatch -p gpu -o a.log --error=b.log job.sh', { stdout: 'a.log', stderr: 'b.log' }],
    ['sbatch --parsable job.sh -o result.bam', { stdout: 'slurm-%j.out', stderr: null }],
    ['sbatch -o a.log --wrap cc -o program -e main', { stdout: 'a.log', stderr: null }],
  ])('the log of `%s`', ([SubmitLine, logs]) => {
    expect(accounted({ State: 'COMPLETED', SubmitLine }).description.logs).toEqual(logs);
  });
});

describe.for([
  ['squeue', readQueue, (id, name) => queueLine({ JobArrayID: id, State: 'RUNNING', Name: name })],
  [
    'sacct',
    readAccounting,
    (id, name) =>
      accountingLine({ JobID: id, State: 'FAILED', JobName: name, SubmitLine: `sbatch -J ${name}` }),
  ],
])('%s never silently loses a row', ([, read, lineOf]) => {
  const options = { seed: 20_251_225, numRuns: 500 };
  const text = fc.string({
    unit: fc.constantFrom('a', '7', ' ', '|', '\n', '\t', '_', '[', 'é', '🧪', 'CLUSTER: '),
  });
  // `7_` directly before an id makes a well-formed row of another job, which nothing can tell.
  const noiseText = text.filter((noise) => !/\d_\d*$/.test(noise));
  const jobs = fc
    .uniqueArray(fc.tuple(fc.integer({ min: 1, max: 99_999 }).map(String), text), {
      minLength: 1,
      selector: ([id]) => id,
    })
    .map((pairs) => pairs.map(([id, name]) => ({ id, name, line: lineOf(id, name) })));
  const linesOf = (listed) => listed.map(({ line }) => line).join('');
  const idsOf = (listed) => listed.map(({ id, schedulerId }) => id ?? schedulerId);
  /** Null if the reply was turned down as a whole. */
  const tryToRead = (stdout) => {
    try {
      return read(reply(stdout));
    } catch (error) {
      if (error instanceof JobdeckError) return null;
      throw error;
    }
  };

  test('whatever the names hold', async () => {
    await fc.assert(
      fc.asyncProperty(jobs, async (listed) => {
        const { rows, unreadable } = read(reply(linesOf(listed)));
        expect(unreadable).toEqual([]);
        expect(rows.map((row) => [row.schedulerId, row.description.name])).toEqual(
          listed.map(({ id, name }) => [id, name]),
        );
      }),
      options,
    );
  });

  test('when the output is cut inside one', async () => {
    await fc.assert(
      fc.asyncProperty(jobs, fc.nat(), async (listed, cut) => {
        const { line } = listed.at(-1);
        const whole = listed.slice(0, -1);
        const listing = tryToRead(linesOf(whole) + line.slice(0, 1 + (cut % (line.length - 2))));
        expect(listing && [idsOf(listing.rows), listing.unreadable.length]).toEqual(
          whole.length > 0 ? [idsOf(whole), 1] : null,
        );
      }),
      options,
    );
  });

  test('when noise comes between them, with or without a newline', async () => {
    await fc.assert(
      fc.asyncProperty(jobs, fc.array(noiseText, { minLength: 1 }), async (listed, noise) => {
        const listing = tryToRead(
          listed.map(({ line }, position) => (noise[position] ?? '') + line).join(''),
        );
        fc.pre(listing !== null);
        const found = idsOf(listing.rows);
        expect(idsOf(listed)).toEqual(expect.arrayContaining(found));
        // The monitor takes no job for gone whose id is a number in an unreadable line.
        const mentioned = listing.unreadable.join(' ').match(/\d+/g) ?? [];
        expect([...found, ...mentioned]).toEqual(expect.arrayContaining(idsOf(listed)));
      }),
      options,
    );
  });
});

test.for([
  ['EXPEDITING', 'queued', 'Requeued, and first in line'],
  ['REVOKED', null, 'Another cluster of the federation took it'],
])('the state %s, in a made-up row, is no ending', ([State, state, reason]) => {
  const [{ status }] = readQueue(reply(queueLine({ JobArrayID: '7', State }))).rows;
  expect(status).toMatchObject({ state, reason, endedAt: null });
});

test('from 24.05, accounting is asked for the log’s name', () => {
  const asks = (version) =>
    slurm.accounting({ ...target(), version }, { ids: ['1'] }).script.includes('StdOut');
  expect([asks('23.11.4'), asks('24.05.0')]).toEqual([false, true]);
  const fields = {
    JobID: '15',
    State: 'COMPLETED',
    WorkDir: '/home/ada/run',
    StdOut: '/home/ada/run/%x-%j.log',
  };
  expect(readAccounting(reply(accountingLine(fields))).rows[0].description.logs).toEqual({
    stdout: '%x-%j.log',
    stderr: null,
  });
});

// Made-up rows, in the pattern that Slurm 22.05.8 and 24.11 give for a job that ran from 858 to 862.
test.for([
  ['a requeue', ['864', '4464', '0:00'], { state: 'queued', startedAt: null, endedAt: null }],
  ['a cancel', ['858', '862', '0:04'], { state: 'finishing', startedAt: 858_000, endedAt: 862_000 }],
  ['an exit within a second', ['858', '858', '0:00'], { state: 'finishing', startedAt: 858_000 }],
])('a job that is cleaned up after %s shows no forecast as a run', ([, times, expected]) => {
  const [StartTime, EndTime, TimeUsed] = times;
  const fields = { JobArrayID: '7', State: 'COMPLETING', Reason: 'None', NodeList: 'node1' };
  const { rows } = readQueue(reply(queueLine({ ...fields, StartTime, EndTime, TimeUsed })));
  expect(rows).toMatchObject([{ status: expected }]);
});
