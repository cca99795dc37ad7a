import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { amongTasks, tasksIn } from '../../../../electron/schedulers/htcondor/dropped.ts';
import { htcondor } from '../../../../electron/schedulers/htcondor/index.ts';
import { logsOfAds } from '../../../../electron/schedulers/htcondor/logs.ts';
import { removal } from '../../../../electron/schedulers/htcondor/states.ts';
import { unionOf } from '../../../../shared/format/ranges.ts';
import recorded from '../../../fixtures/htcondor/23.9.json';

const target = { user: 'grace', server: null, version: '23.9.6', traits: {} };
const printed = (stdout) => ({ status: 0, stdout, stderr: '' });

test.for([
  ['submit-ok', { kind: 'accepted', schedulerId: '2' }],
  ['submit-array', { kind: 'accepted', schedulerId: '19' }],
  ['submit-file', { kind: 'accepted', schedulerId: /cluster (\d+)/.exec(recorded['submit-file'].stdout)[1] }],
  ['submit-unused-key-terse', { kind: 'accepted' }],
  ['submit-missing-executable', { kind: 'refused', failure: { field: 'script' } }],
  ['submit-bad-universe', { kind: 'refused', failure: { field: 'script' } }],
  ['submit-no-queue-line', { kind: 'refused', failure: { field: 'script' } }],
  ['submit-bad-initialdir', { kind: 'refused', failure: { field: 'workdir' } }],
  [
    'submit-bad-memory',
    {
      failure: { message: 'HTCondor refused the job: Parse error in expression: RequestMemory = 4 bananas.' },
    },
  ],
  ['submit-queue-zero', { kind: 'unclear', transient: false }],
  ['schedd-down-submit', { kind: 'unclear', transient: true }],
])('the reply %s', ([name, expected]) => {
  expect(htcondor.readSubmitReply(recorded[name])).toMatchObject(expected);
});

test('a failed commit with no reason is no refusal, as the job may exist', () => {
  const stderr = '\nERROR: Failed to commit job submission into the queue.\n';
  expect(htcondor.readSubmitReply({ status: 1, stdout: '', stderr }).kind).toBe('unclear');
});

test.for([
  ['q-mixed', 'not a list of jobs'],
  ['q-bad-constraint', 'condor_q failed'],
  ['schedd-down-q', 'condor_q failed'],
  ['schedd-frozen-q', 'condor_q failed'],
])('the reply %s is an error, never an empty queue', ([name, message]) => {
  expect(() => htcondor.listQueue(target, []).parse(recorded[name])).toThrow(message);
});

test('only silence with status 0 is an empty queue', () => {
  expect(htcondor.listQueue(target, []).parse(printed('\n'))).toEqual({ rows: [], unreadable: [] });
});

/** What the queue would print for ads with these attributes, and no others. */
function statusesOf(...ads) {
  const query = htcondor.listQueue(target, []);
  const asked = Array.from(
    query.script.matchAll(/-format "%v\$s" (?:'([^']*)'|(\S+))/g),
    ([, a, b]) => a ?? b,
  );
  const lineOf = (ad) =>
    ['job', ...asked.slice(1).map((name) => ad[name] ?? 'undefined'), '.\n'].join('\x1f');
  return query.parse(printed(ads.map(lineOf).join(''))).rows.map(({ status }) => status);
}

test('a child whose DAGMan job is gone or held is blocked, once that has had time to appear', () => {
  const child = { ClusterId: 8, ProcId: 0, JobStatus: 1, JobdeckAwaits: '6 7', QDate: 1000, 'time()': 2000 };
  const gate = { ClusterId: 9, ProcId: 0, JobStatus: 2, JobdeckGateFor: 8 };
  expect(statusesOf(child, gate)).toMatchObject([{ state: 'queued', reason: 'Waiting for jobs 6, 7' }]);
  expect(statusesOf({ ...child, QDate: 1990 })).toMatchObject([{ state: 'queued' }]);
  expect(statusesOf(child)).toMatchObject([{ state: 'blocked' }]);
  expect(statusesOf(child, { ...gate, JobStatus: 5 })).toMatchObject([{ state: 'blocked' }]);
});

test.for([
  [{ JobStatus: 3, ExitCode: 0 }, 'cancelled'],
  [{ JobStatus: 5, ExitCode: 0, HoldReason: 'two\nlines' }, 'held'],
  [{ JobStatus: 4 }, 'unknown'],
  [{ JobStatus: 9 }, null],
])('the status of %j decides, not a stale or missing exit code', ([ad, state]) => {
  expect(statusesOf({ ClusterId: 8, ProcId: 0, ...ad })).toMatchObject([{ state }]);
});

test('a collector that is down is not a pool without machines', () => {
  expect(() => htcondor.capacity(target).parse(recorded['collector-down-status'])).toThrow(
    'condor_status failed',
  );
});

test('the analysis names the request that no slot meets', () => {
  const { findings } = htcondor.whyWaiting(target, { schedulerId: '11' }).parse(recorded['q-analyze']);
  expect(findings).toEqual(['No slot has as many CPUs free as it asks for.']);
});

test('a machine’s free CPUs and GPUs are those of its unclaimed slots', () => {
  const slots = [
    'gpu1|Unclaimed|6|1|16.0|64000|4|A100|false',
    'static|Claimed|1|0|2.0|4000|0|undefined|false',
    'static|Unclaimed|1|0|2.0|4000|0|undefined|false',
    'drained|Drained|8|0|8.0|4000|0|undefined|false',
  ].map((fields) => `slot|${fields}|.\n`.replaceAll('|', '\x1f'));
  const priorities = 'priority other@pool 9000.0 3.0\npriority physics.grace@pool 505.038 2.0\n';
  expect(htcondor.capacity(target).parse(printed(slots.join('') + priorities))).toMatchObject({
    nodes: [
      { name: 'gpu1', cpus: 16, freeCpus: 6, gpus: [{ type: 'A100', total: 4, free: 1 }] },
      { name: 'static', cpus: 2, freeCpus: 1, gpus: [], state: 'Partly claimed' },
      { name: 'drained', isUp: false, freeCpus: 0, state: 'Drained' },
    ],
    standing: [
      { label: 'User priority as physics.grace', value: '505 (lower goes first), with 2 CPUs in use' },
    ],
  });
});

const policy = (expression) =>
  `The job attribute PeriodicRemove expression '${expression}' evaluated to TRUE`;

test.for([
  [policy('JobStatus == 2 && (time() - JobCurrentStartDate) > 5'), 'timed_out'],
  [policy('(time() - JobCurrentStartDate) > 5 || NumJobStarts > 3'), 'cancelled'],
  [policy('JobStatus == 5 && time() - EnteredCurrentStatus > 60'), 'cancelled'],
  ['Job removed by SYSTEM_PERIODIC_REMOVE due to wall time exceeded allowed max.', 'timed_out'],
  [policy('JobStatus == 2 && MemoryUsage > RequestMemory'), 'out_of_memory'],
  [policy('RequestMemory > 4096'), 'cancelled'],
  ['Job removed by SYSTEM_PERIODIC_REMOVE due to memory usage exceeding its request.', 'out_of_memory'],
  ['its run time would be exceeded (by user grace)', 'cancelled'],
])('removed with “%s” is %s', ([said, state]) => {
  expect(removal(said).state).toBe(state);
});

test.for([
  [['0 run0/out', '1 run1/out'], '/d/run%P/out'],
  [['3 3.3.out', '4 3.4.out'], '/d/3.%P.out'],
  [['1 50%/1/1.out', '2 50%/2/2.out'], '/d/50%%/%P/%P.out'],
  [['0 all.out', '1 all.out'], '/d/all.out'],
  [['0 a.out', '1 b.out'], undefined],
  [['0 a.out'], undefined],
])('the logs %j of an array follow %s', ([tasks, pattern]) => {
  const ads = tasks.map((task) => ({ workdir: '/d', proc: task.split(' ')[0], stdout: task.split(' ')[1] }));
  expect(logsOfAds(ads, true)?.stdout).toBe(pattern);
});

test('cancelled tasks read back as they were noted', async () => {
  const spans = fc.array(fc.tuple(fc.nat(500), fc.nat(20)).map(([first, more]) => [first, first + more]));
  await fc.assert(
    fc.property(spans, spans, (a, b) => {
      const noted = `false || ${amongTasks(unionOf(a))} || ${amongTasks(unionOf(b))}`;
      expect(tasksIn(noted)).toEqual(unionOf([...a, ...b]));
    }),
    { seed: 1 },
  );
});

test('a cancel that cannot reach the scheduler fails, and one that finds nothing does not', () => {
  const { script } = htcondor.cancel(target, [{ schedulerId: '7' }, { schedulerId: '1) || true' }]);
  const cancelWith = (said) =>
    execFileSync('bash', ['-c', `condor_rm() { echo "$SAID" >&2; return 1; }\n${script}`], {
      env: { ...process.env, SAID: said },
      stdio: 'pipe',
    });
  expect(script).not.toContain('true');
  expect(() => cancelWith("\nCouldn't find/remove all jobs matching constraint (x)")).not.toThrow();
  expect(() => cancelWith("condor_rm: Can't find address for schedd condorhost")).toThrow('find address');
});
