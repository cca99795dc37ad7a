import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newTask, withStatus } from '../../../../electron/jobs/task-facts.ts';
import { statusOf } from '../../../../electron/jobs/task-status.ts';
import { lsf, openlava } from '../../../../electron/schedulers/lsf/index.ts';
import { formatRanges } from '../../../../shared/format/ranges.ts';

const recorded = JSON.parse(
  readFileSync(join(import.meta.dirname, '../../../fixtures/lsf/volclava-2.2.json'), 'utf8'),
);
const target = { user: 'grace', ...openlava.probe().parse(recorded.probe) };
const reply = (stdout) => ({ status: 0, stdout, stderr: '' });

const queue = (name, traits = {}) =>
  openlava.listQueue({ ...target, traits: { ...target.traits, ...traits } }).parse(recorded[name]).rows;
const history = (name) => openlava.accounting(target, { ids: ['1'] }).parse(recorded[name])?.rows;
const labelOf = ({ schedulerId, indexes }) => schedulerId + (indexes ? `[${formatRanges(indexes)}]` : '');
const statesOf = (rows) => Object.fromEntries(rows.map((row) => [labelOf(row), row.status.state]));

/** What is shown after each of these statuses of one job. */
function story(...rows) {
  let task = newTask(null, 0);
  return rows.map(({ status }) => {
    task = withStatus(task, status, 0);
    return { ...statusOf(task, { isOwn: false, stop: null }), earlier: task.earlierAttempts.length };
  });
}

describe('volclava', () => {
  test('is told from IBM’s LSF, also while its daemon is down', () => {
    expect(target).toMatchObject({ version: '2.2', traits: { history: 'yes', maxArraySize: '1000' } });
    expect(openlava.probe().parse(recorded['down probe']).version).toBe('2.2');
    expect(lsf.probe().parse(recorded.probe)).toBeNull();
  });

  test('tells an empty queue from a daemon that is down', () => {
    expect([queue('empty queue'), history('empty history')]).toEqual([[], []]);
    expect(() => queue('down queue')).toThrow('Connection refused');
  });

  test('lists every state, whatever a job’s name says', () => {
    const rows = queue('queue');
    expect(statesOf(rows)).toEqual({
      '1[1]': 'succeeded',
      '1[2]': 'timed_out',
      2: 'out_of_memory',
      3: 'finishing',
      4: 'failed',
      5: 'held',
      6: 'running',
      '7[1-3]': 'held',
      8: 'blocked',
    });
    expect(rows.find((row) => labelOf(row) === '6').description).toMatchObject({
      name: 'a>, Status <DONE>',
      account: 'physics',
      workdir: '/home/grace',
      cpus: 2,
      memoryMb: 100,
      limitSeconds: 5400,
      logs: { stdout: 'run.%J', stderr: 'err.%J' },
    });
  });

  test('gives the outcomes of forgotten jobs from its history', () => {
    expect(statesOf(history('history'))).toEqual({
      '1[1]': 'succeeded',
      '1[2]': 'timed_out',
      2: 'failed',
      3: 'cancelled',
      4: 'failed',
    });
  });

  test.for([
    ['2', ['out_of_memory', 'out_of_memory', 'out_of_memory']],
    ['3', ['finishing', 'cancelled', 'cancelled']],
  ])('keeps the better account of why job %s was killed', ([id, states]) => {
    const [listed, filed] = [queue('queue'), history('history')].map((rows) =>
      rows.find((row) => labelOf(row) === id),
    );
    expect(story(listed, filed, listed).map(({ state }) => state)).toEqual(states);
  });

  test('does not take a kill as the job starts for an exit with 2', () => {
    const rows = [...queue('killed at start: queue'), ...history('killed at start: history')];
    expect(story(...rows).map(({ state }) => state)).toEqual(['finishing', 'cancelled']);
  });

  test('does without a history that is closed to users', () => {
    const { traits } = openlava.probe().parse(recorded['closed probe']);
    expect(history('closed history')).toBeUndefined();
    expect(statesOf(queue('queue', traits))).toMatchObject({ 3: 'cancelled', 4: 'failed' });
  });

  test.for([
    ['slow.1.1', '1', 1, 'succeeded'],
    ['slow.1.2', '1[2]', 2, 'timed_out'],
    ['slow.1.2', '1', 1, undefined],
    ['killed.out', '3', null, 'cancelled'],
    ['killed.out', '33', null, undefined],
    ['three.out', '4', null, undefined],
  ])('reads the job report in %s for job %s, task %s', ([file, id, index, state]) => {
    expect(openlava.endingInLog(recorded[`report ${file}`].stdout, id, index)?.state).toBe(state);
  });

  test('does not end a job that passes through EXIT as it is requeued', () => {
    const [running, exited, back] = ['running', 'requeue: exited', 'requeue: back'].map(
      (name) => queue(name)[0],
    );
    expect(story(running, exited, history('requeue: history')[0], back)).toMatchObject([
      { state: 'running' },
      { state: 'finishing' },
      { state: 'finishing' },
      { state: 'held', startedAt: null, earlier: 1 },
    ]);
  });

  test('does not take lost contact for a failure', () => {
    const rows = ['before', 'lost', 'back', 'done'].map(
      (moment) => queue(`contact: ${moment}`, { history: 'no' })[0],
    );
    expect(story(...rows)).toMatchObject([
      { state: 'running', reason: null },
      { state: 'running', reason: expect.stringContaining('lost contact') },
      { state: 'running', reason: null },
      { state: 'unknown', reason: expect.stringContaining('lost its exit status'), earlier: 0 },
    ]);
  });

  test('leaves a job of ours whose status it lost to the wrapper’s record', () => {
    const stdout = recorded['contact: done'].stdout.replace(
      'Command <',
      'Command <# jobdeck:0123456789abcdef-1;',
    );
    expect(openlava.listQueue(target).parse(reply(stdout))).toEqual({ rows: [], unreadable: [] });
  });

  test.for([
    ['queue', 'queue'],
    ['limit', 'walltimeSeconds'],
    ['slots', 'tasks'],
    ['memory', 'memoryMb'],
    ['option', 'script'],
    ['parent', 'script'],
  ])('names the field for a refused %s', ([name, field]) => {
    expect(openlava.readSubmitReply(recorded[`refused ${name}`])).toMatchObject({ failure: { field } });
  });

  test('does not believe “Job not submitted” after a fault of communication', () => {
    expect(openlava.readSubmitReply(recorded['down bsub'])).toMatchObject({
      kind: 'unclear',
      transient: true,
    });
  });

  test('says why a job waits, and what a queue allows', () => {
    expect(openlava.whyWaiting(target, { schedulerId: '8' }).parse(recorded.why).findings).toEqual([
      expect.stringContaining('never satisfied'),
      'It waits for done(4).',
    ]);
    expect(openlava.choices(target).parse(recorded.choices).queues).toMatchObject([
      { name: 'short', isDefault: false, maxSeconds: 600, maxCpus: 8, maxMemoryMb: 2048 },
      { name: 'normal', isDefault: true, isOpen: true, maxSeconds: null },
    ]);
    const perSlot = { ...target, traits: { memoryLimitPer: 'slot' } };
    expect(openlava.choices(perSlot).parse(recorded.choices).queues[0].maxMemoryMb).toBeNull();
  });

  test('separates the streams that bpeek prints', () => {
    const peek = (stream) =>
      execFileSync(
        'bash',
        ['-c', `bpeek() { cat; }\n${openlava.peekLog(target, { schedulerId: '6', index: null }, stream)}`],
        { input: recorded.bpeek.stdout, encoding: 'utf8' },
      );
    expect([peek('stdout'), peek('stderr')]).toEqual(['out\n\n', 'err\n']);
  });

  test('shifts no column for a second host on its own line, or a blank one', () => {
    const read = (stdout) => openlava.listOthers(target, null).parse(reply(stdout));
    const { stdout } = recorded.others;
    expect(read(stdout)).toMatchObject([
      { schedulerId: '9', name: 'two words', state: 'running', cpus: 2, elapsedSeconds: 3 },
      { schedulerId: '10[1]', name: 'w', state: 'running', cpus: 1 },
      { schedulerId: '10[2]', name: 'w', state: 'queued', cpus: null },
    ]);
    const narrow = stdout
      .replace(/lavahost:lavahost( two words.*)/, `lavahost$1\n${' '.repeat(45)}other`)
      .replace(/-( +w\[2\])/, ' $1');
    expect(read(narrow)).toEqual(read(stdout));
  });
});

// No recordings: these inputs are made up, in the formats of IBM's command reference and of users' reports.
describe('IBM’s LSF, as documented', () => {
  const site = { user: 'ada', version: '10.1.0.14', traits: {} };
  const started =
    'Thu Dec 31 23:59:00: Started 6 Task(s) on Host(s) <4*a> <2*b>, Allocated 6 Slot(s) on Host(s) <4*a> <2*b>;';
  const read = (status, ...lines) =>
    lsf
      .listQueue(site)
      .parse(
        reply(
          [
            `Listed at ${Date.UTC(2027, 0, 1, 1) / 1000} for /home/ada`,
            `Job <41>, User <ada>, Project <default>, Status <${status}>, Queue <q>, Command <x>, Job Description <jobdeck:0123456789abcdef-1>`,
            'Thu Dec 31 23:58:00: Submitted from host <login>, CWD <$HOME>;',
            ...lines,
            'End of the list',
          ].join('\n'),
        ),
      ).rows[0];

  test.for([
    { word: 'TERM_MEMLIMIT', expected: { state: 'out_of_memory' } },
    { word: 'TERM_RUNLIMIT', expected: { state: 'timed_out' } },
    { word: 'TERM_OWNER', expected: { state: 'cancelled' } },
    { word: 'TERM_PREEMPT', expected: { state: 'failed', interruption: 'preempted' } },
    { word: 'TERM_EXTERNAL_SIGNAL', expected: { state: 'failed', exitCode: 1 } },
  ])('prefers $word to the exit code, across a new year', ({ word, expected }) => {
    const row = read(
      'EXIT',
      started,
      'Fri Jan  1 00:01:00: Exited with exit code 1. The CPU time used is 9.5 seconds.',
      `Fri Jan  1 00:01:00: Completed <exit>; ${word}: killed.`,
      ' MAX MEM: 1.5 Gbytes;  AVG MEM: 1 Gbytes',
    );
    expect(row).toMatchObject({
      token: '0123456789abcdef-1',
      status: { ...expected, elapsedSeconds: 120, hosts: 'a,b', cpuSeconds: 9.5, peakMemoryMb: 1536 },
    });
  });

  test('quotes a state that it does not know', () => {
    expect(read('NOVEL').status).toMatchObject({ state: null, reason: expect.stringContaining('NOVEL') });
  });

  test('reads the cause in a job report, and not one in the job’s own text', () => {
    const rule = '-'.repeat(60);
    const report = (ending) =>
      `Subject: Job 41: <x> in cluster <c> Exited\n\n${rule}\necho TERM_OWNER\n${rule}\n\n${ending}\n\nResource usage summary:\n`;
    const verdict = (ending) => lsf.endingInLog(report(ending), '41', null)?.state;
    expect(verdict('TERM_MEMLIMIT: killed.\nExited with exit code 130.')).toBe('out_of_memory');
    expect(verdict('Exited with exit code 130.')).toBeUndefined();
  });

  test('lists others’ jobs by named fields', () => {
    const table =
      'JOBID|JOBINDEX\n41|2|bob|RUN|q|8|75 second(s)|90.0/a|x|y[2]\n42|0|ada|PEND|q|-|0 second(s)|-|z\n';
    expect(lsf.listOthers(site, null).parse(reply(table))).toMatchObject([
      {
        schedulerId: '41[2]',
        name: 'x|y',
        state: 'running',
        cpus: 8,
        elapsedSeconds: 75,
        limitSeconds: 5400,
      },
    ]);
  });
});
