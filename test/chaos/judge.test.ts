import { expect, test } from 'vitest';
import { judge, readRecords, readRelaunched, readRuns, readUnlaunched } from './judge.ts';
import { FAULTS, planChaos } from './plan.ts';

/** `count` jobs that each ran once, exited with 200 and are shown so. */
function faultless(count = 1) {
  const keys = Array.from({ length: count }, (_, index) => `k${index + 1}`);
  const ending = { exitCode: 200, signal: null };
  return {
    planned: keys.map((key) => ({ key, ...ending, cancelAfterMs: null })),
    jobs: keys.map((name, index) => ({ name, schedulerId: `${index + 1}`, state: 'failed', ...ending })),
    runs: readRuns(keys.map((key, index) => `${key} ${index + 1} 0\n`).join('')),
    records: readRecords(keys.map((key, index) => `${index + 1}|${key}|FAILED|72:0\n`).join('')),
    finalStates: new Map(keys.map((key) => [key, new Set(['failed'])])),
    workflows: [],
    outside: [],
    touched: [],
    dropped: [],
    onFullDisk: [],
    purged: [],
    unlaunched: [],
    relaunched: [],
  };
}

const shown = (change) => (facts) => Object.assign(facts.jobs[0], change);
const recorded = (lines) => (facts) => (facts.records = readRecords(lines));

test('passes jobs that ran once and are shown as Slurm has them', () => {
  expect(judge(faultless(3))).toMatchObject({ passed: true, counts: { ranOnce: 3 }, findings: [] });
});

test.each([
  ['a job that Jobdeck forgot', 'lost', (facts) => (facts.jobs = [])],
  ['a job that never ran', 'lost', (facts) => (facts.runs = [])],
  ['a second run', 'ranTwice', (facts) => facts.runs.push({ key: 'k1', id: '2' })],
  [
    'a restart that nobody asked for',
    'ranTwice',
    (facts) => facts.runs.push({ key: 'k1', id: '1', restarts: 1 }),
  ],
  ['a lost job shown as failed', 'wrongState', (facts) => facts.dropped.push('k1')],
  ['a second job for one key', 'ranTwice', (facts) => facts.jobs.push(facts.jobs[0])],
  ['a second copy that only Slurm saw', 'ranTwice', recorded('1|k1|FAILED|72:0\n2|k1|COMPLETED|0:0')],
  ['a copy left in the queue', 'wrongState', recorded('1|k1|FAILED|72:0\n2|k1|PENDING|0:0')],
  ['a failure shown as success', 'wrongState', shown({ state: 'succeeded' })],
  ['a job that never settles', 'wrongState', shown({ state: 'finishing' })],
  ['an unknown outcome', 'wrongState', shown({ state: 'unknown' })],
  ['another exit code', 'wrongState', shown({ exitCode: 1 })],
  ['accounting’s garbled exit code', 'wrongState', shown({ exitCode: 72 })],
  ['a signal shown as an exit', 'wrongState', recorded('1|k1|FAILED|0:9')],
  ['a cancel shown as a failure', 'wrongState', recorded('1|k1|CANCELLED by 1001|0:0')],
  ['another job’s id', 'wrongState', shown({ schedulerId: '2' })],
  ['a job that Slurm never had', 'wrongState', recorded('')],
  ['a wrong state that was corrected', 'wrongState', (facts) => facts.finalStates.get('k1').add('succeeded')],
])('fails %s', (_name, verdict, spoil) => {
  const facts = faultless();
  spoil(facts);
  expect(judge(facts)).toMatchObject({ passed: false, counts: { [verdict]: 1, ranOnce: 0 } });
});

test.each([
  ['cancelled', true],
  ['waiting', false],
])('a cancelled job that never reached Slurm and is shown as %s passes: %s', (state, passed) => {
  const facts = { ...faultless(), runs: [], records: [], finalStates: new Map() };
  facts.planned[0].cancelAfterMs = 0;
  shown({ state, schedulerId: null })(facts);
  expect(judge(facts).passed).toBe(passed);
});

test('judges a job by its last attempt when Slurm had to launch it again', () => {
  const facts = faultless();
  recorded('1|k1|NODE_FAIL|0:0\n1|k1|FAILED|72:0')(facts);
  expect(judge(facts).passed).toBe(true);
  recorded('1|k1|FAILED|72:0\n1|k1|CANCELLED|0:0')(facts);
  expect(judge(facts).passed).toBe(false);
});

test('a requeue is one run, and must be shown as a second attempt', () => {
  const facts = { ...faultless(), runs: readRuns('k1 1 0\nk1 1 1\n') };
  facts.planned[0].requeues = true;
  shown({ attempts: 2 })(facts);
  expect(judge(facts).passed).toBe(true);
  expect(judge({ ...facts, runs: readRuns('k1 1 0\nk1 2 1\n') }).counts.ranTwice).toBe(1);
  shown({ attempts: 1 })(facts);
  expect(judge(facts).counts.wrongState).toBe(1);
});

test('judges each task of an array', () => {
  const facts = { ...faultless(), runs: readRuns('k1_0 1_0 0\nk1_1 1_1 0\n') };
  facts.planned[0].taskCodes = [0, 200];
  recorded('1_0|k1|COMPLETED|0:0\n1_1|k1|FAILED|72:0\n1_[0-1%1]|k1|CANCELLED|0:0')(facts);
  shown({ tasks: [0, 1].map((index) => ({ index, state: 'succeeded', exitCode: 0 })) })(facts);
  expect(judge(facts).counts).toMatchObject({ ranOnce: 1, wrongState: 1 });
});

test('excuses a refusal, or seven bits of an exit code, only where the disk was full or purged', () => {
  const refused = { ...faultless(), runs: [], records: [] };
  shown({ schedulerId: null, reason: 'No space left on device' })(refused);
  expect(judge(refused).counts.lost).toBe(1);
  expect(judge({ ...refused, onFullDisk: ['k1'] }).counts.refused).toBe(1);
  const garbled = { ...faultless(), purged: ['k1'] };
  shown({ exitCode: 72 })(garbled);
  expect(judge(garbled).passed).toBe(true);
});

test.each([
  [1, ['succeeded', 'failed: Another run is at work there'], 'ranOnce'],
  [2, ['succeeded', 'succeeded'], 'ranTwice'],
  [0, ['succeeded'], 'lost'],
  [1, ['succeeded', 'failed: exit code 1'], 'wrongState'],
  [1, ['failed: Another run is at work there'], 'wrongState'],
])('a workflow’s task that ran %i times, in runs that ended as %j, counts as %s', (times, texts, verdict) => {
  const endings = texts.map((words) => ({ state: words.split(':')[0], words }));
  const facts = {
    ...faultless(0),
    runs: readRuns('w_a 1 0\n'.repeat(times)),
    workflows: [{ tasks: ['w_a'], endings }],
  };
  expect(judge(facts).counts[verdict]).toBe(1);
});

test('a job that never ran is not lost if slurmd gave up on it, and may not be shown as a success', () => {
  const log = 'Could not launch job 1 and not able to requeue it, cancelling job';
  const facts = { ...faultless(), runs: [], unlaunched: readUnlaunched(log) };
  expect(judge(facts).counts.droppedBySlurm).toBe(1);
  shown({ state: 'succeeded' })(facts);
  expect(judge(facts).counts.wrongState).toBe(1);
});

test('fails a touched stranger, and a wrong ending on the other computer', () => {
  expect(judge({ ...faultless(), touched: ['7'] }).passed).toBe(false);
  const outside = [{ name: 'k1', schedulerId: '1', state: 'succeeded' }];
  expect(judge({ ...faultless(), outside }).passed).toBe(false);
});

test('allows one job in a hundred to be left for the user, and no more', () => {
  const facts = faultless(100);
  facts.jobs[0].needsDecision = true;
  expect(judge(facts)).toMatchObject({ passed: true, counts: { undecided: 1 } });
  facts.jobs[1].needsDecision = true;
  expect(judge(facts).passed).toBe(false);
});

test('a seed fixes the plan, which holds every job and every fault', () => {
  const plan = planChaos(1, 1000);
  expect(planChaos(1, 1000)).toEqual(plan);
  expect(planChaos(2, 1000)).not.toEqual(plan);
  const keys = plan.flatMap(({ jobs }) => jobs.filter(({ isHeld }) => !isHeld).map(({ key }) => key));
  expect(new Set(keys).size).toBe(1000);
  expect(new Set(plan.map(({ faults }) => faults[0].kind))).toEqual(new Set(FAULTS));
});

test('a restart that the controller’s log owns up to is counted apart, and must be shown', () => {
  const log = '[2027-01-02T05:35:45.253] _job_complete: requeue JobId=1 per user/system request\n';
  const facts = { ...faultless(), runs: readRuns('k1 1 0\nk1 1 1\n'), relaunched: readRelaunched(log) };
  expect(judge(facts).counts.wrongState).toBe(1);
  shown({ attempts: 2 })(facts);
  expect(judge(facts)).toMatchObject({ passed: true, counts: { restartedBySlurm: 1, ranOnce: 0 } });
  expect(judge({ ...facts, runs: readRuns('k1 1 0\nk1 2 1\n') }).counts.ranTwice).toBe(1);
});

test('asking the user is no fault only for a purged job that has left no trace', () => {
  const facts = { ...faultless(), runs: [], records: [], purged: ['k1'] };
  shown({ needsDecision: true, reason: 'Its files have been removed' })(facts);
  expect(judge(facts)).toMatchObject({ counts: { undecided: 1 }, findings: [] });
  expect(judge({ ...facts, purged: [] }).findings).toHaveLength(1);
  expect(judge({ ...facts, records: faultless().records }).findings).toHaveLength(1);
});
