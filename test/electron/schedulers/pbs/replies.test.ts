import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openpbs, torque } from '../../../../electron/schedulers/pbs/index.ts';
import { formatRanges } from '../../../../shared/format/ranges.ts';
import OPENPBS from '../../../fixtures/pbs/openpbs-23.06.06.json';
import TORQUE from '../../../fixtures/pbs/torque-6.1.3.h5.json';
import { scratchFolder } from '../../../support/folders.ts';

const target = { user: 'alan', server: null, version: '', traits: {} };
const DRIVERS = { openpbs: [openpbs, OPENPBS], torque: [torque, TORQUE] };
const handle = (schedulerId) => ({ schedulerId, token: null, directory: null });
const printed = (stdout) => ({ status: 0, stdout, stderr: '' });
const rowsOf = (driver, stdout) => driver.listQueue(target, []).parse(printed(stdout)).rows;
const outcomes = (rows) => rows.map(({ description, status }) => [description.name, status.state]);
const entry = (id, attributes) =>
  `Job Id: ${id}\n${Object.entries(attributes)
    .map(([name, value]) => `    ${name} = ${String(value)}\n`)
    .join('')}\n`;

/** Runs a command's shell code, where each call of `program` gives the next of the replies. */
function run(command, program, ...replies) {
  const folder = scratchFolder();
  replies.forEach((reply, call) => {
    for (const part of ['stdout', 'stderr', 'status'])
      writeFileSync(join(folder, `${call}.${part}`), `${reply[part]}`);
  });
  const replay = `${program}() { n=0; until mkdir $n 2>/dev/null; do n=$((n + 1)); done; cat $n.stdout; cat $n.stderr >&2; return $(cat $n.status); }`;
  return spawnSync('bash', ['-c', `${replay}\n${command.script}`], { cwd: folder, encoding: 'utf8' });
}
const ask = (query, ...replies) => query.parse(run(query, 'qstat', ...replies));

test('the ways in which an OpenPBS job waits', () => {
  const { rows } = ask(openpbs.listQueue(target, []), OPENPBS['text-waiting-states']);
  expect(rows.map(({ status }) => [status.state, status.reason])).toEqual([
    ['queued', 'Queue not started'],
    ['held', 'Held by you'],
    ['queued', 'Waiting for its start time'],
    ['blocked', expect.stringContaining('never run: Insufficient amount of resource')],
    ['suspended', expect.any(String)],
    ['blocked', expect.stringContaining('could not be staged in')],
  ]);
});

test('a job that has finished is no fault of the poll, and the history tells how it ended', () => {
  const poll = openpbs.listQueue(target, [handle('2.pbs1')]);
  const listing = ask(poll, OPENPBS['state-exiting'], OPENPBS['finished-without-x']);
  expect([outcomes(listing.rows), listing.unreadable]).toEqual([[['slowout', 'finishing']], []]);
  const { rows } = ask(openpbs.accounting(target, { ids: ['2.pbs1'] }), OPENPBS['text-finished']);
  expect(rows.map(({ status }) => [status.state, status.exitCode])).toEqual([
    ['succeeded', 0],
    ['failed', 3],
    ['cancelled', null],
    ['cancelled', null],
    ['timed_out', null],
    ['skipped', null],
  ]);
  expect(rows[0].status.startedAt).toBe(Date.parse('2026-12-25T15:59:41Z'));
});

test('a history that is switched off is not an empty one', () => {
  expect(ask(openpbs.accounting(target, { ids: ['1.pbs1'] }), OPENPBS['history-off-x-live-job'])).toBeNull();
});

test.for([
  ['openpbs', 'down-qstat'],
  ['torque', 'down-qstat'],
  ['torque', 'down-trqauthd'],
])('%s: %s is not an empty queue, nor a job gone', ([kind, name]) => {
  const [driver, replies] = DRIVERS[kind];
  const poll = driver.listQueue(target, [handle('41.server')]);
  expect(() => ask(poll, replies[name])).toThrow(/qstat failed/);
  expect(ask(poll, printed(''), replies[name]).unreadable).toEqual([expect.stringContaining('41.server')]);
});

test('a table in place of the attributes is an error', () => {
  expect(() => rowsOf(openpbs, 'Job ID  Username\n41024.pbs-main.h* alan\n')).toThrow(/not a list of jobs/);
});

test('a long id is kept whole', () => {
  const id = '41024.pbs-main.hpc.example.org';
  expect(openpbs.readSubmitReply(printed(`${id}\n`)).schedulerId).toBe(id);
  expect(rowsOf(openpbs, entry(id, { job_state: 'Q' }))[0].schedulerId).toBe(id);
});

test.for([
  ['openpbs', 'vars-newline-text'],
  ['openpbs', 'vars-trailing-backslash-text'],
  ['torque', 'vars-newline-text'],
])('%s: %s spoils no job, and the variables stay on the cluster', ([kind, name]) => {
  const [driver, replies] = DRIVERS[kind];
  const poll = driver.listQueue(target, []);
  const output = run(
    poll,
    'qstat',
    printed(`Job Id: 7.a\n    Job_Name = 007\n${replies[name].stdout}    job_state = Q\n\n`),
  );
  expect(output.stdout).not.toMatch(/PBS_O_PATH|lines/);
  expect(poll.parse(output).rows).toMatchObject([{ description: { name: '007', workdir: '/home/alan' } }]);
});

test('Torque’s endings, a failed stage-in and a failed stage-out', () => {
  const rows = rowsOf(torque, `${TORQUE['finished-others'].stdout}\n`);
  expect(outcomes(rows)).toEqual(
    expect.arrayContaining([
      ['exit3', 'failed'],
      ['wall', 'timed_out'],
      ['killpend', 'cancelled'],
    ]),
  );
  const status = (name) => rows.find(({ description }) => description.name === name).status;
  expect(status('sigkill')).toMatchObject({ state: 'failed', signal: 9 });
  expect(status('stageout_bad')).toMatchObject({
    state: 'succeeded',
    warning: expect.stringContaining('could not copy'),
  });
});

test('a Torque job is described, also where qstat wraps its lines', () => {
  expect(rowsOf(torque, TORQUE['qstat-f-1-running'].stdout)).toMatchObject([
    {
      status: { state: 'running', hosts: 'trq1', elapsedSeconds: 37 },
      description: {
        account: 'acct1',
        cpus: 2,
        memoryMb: 100,
        limitSeconds: 5400,
        logs: { stdout: '/home/alan/runner.o10' },
      },
    },
  ]);
  expect(rowsOf(torque, TORQUE['qstat-f-finished'].stdout)[0].description.workdir).toBe('/home/alan/proj');
});

test.for([
  ['openpbs', -11, 'failed', /run again/],
  ['torque', -11, 'timed_out', /time limit/],
  ['openpbs', -10, 'failed', /user or group/],
  ['torque', -10, 'out_of_memory', /memory/],
  ['openpbs', -27, 'out_of_memory', /memory/],
  ['torque', -9, 'failed', /log files/],
  ['openpbs', -99, 'failed', /status -99/],
])('%s: the status %i is told in words', ([kind, exitStatus, state, reason]) => {
  const [{ status }] = rowsOf(DRIVERS[kind][0], entry('1.a', { job_state: 'F', Exit_status: exitStatus }));
  expect(status).toMatchObject({ state, reason: expect.stringMatching(reason), exitCode: null });
});

test('an OpenPBS task never takes on the exit status of its array', () => {
  const rows = rowsOf(
    openpbs,
    entry('5[].a', {
      job_state: 'B',
      Exit_status: 0,
      array_indices_remaining: '3-9999',
      max_run_subjobs: 2,
    }) +
      entry('5[1].a', { job_state: 'X', Exit_status: 7, array_index: 1 }) +
      entry('5[2].a', { job_state: 'X', Exit_status: 0, comment: 'Subjob finished' }),
  );
  expect(rows.map((row) => [formatRanges(row.indexes), row.status.state, row.description.throttle])).toEqual([
    ['3-9999', 'queued', 2],
    ['1', 'failed', 2],
  ]);
});

test('Torque’s waiting tasks become one row', () => {
  const tasks = [1, 2, 4].map((index) =>
    entry(`5[${index}].a`, { Job_Name: `map-${index}`, job_state: 'H', Hold_Types: 'l' }),
  );
  const rows = rowsOf(torque, tasks.join(''));
  expect([formatRanges(rows[0].indexes), outcomes(rows)]).toEqual(['1-2,4', [['map', 'queued']]]);
});

test.for([
  ...['openpbs', 'torque'].flatMap((kind) => [
    ...['bad-queue', 'closed-queue', 'denied-queue', 'bad-server'].map((name) => [kind, name, 'queue']),
    [kind, 'bad-value', 'walltimeSeconds'],
    [kind, 'bad-resource', undefined],
    [kind, 'crlf', undefined],
  ]),
  ['openpbs', 'bad-chunk-resource', 'gpus'],
  ['openpbs', 'over-walltime-limit', undefined],
  ['openpbs', 'array-too-big', 'script'],
  ['openpbs', 'select-plus-mem', undefined],
  ['torque', 'over-limit', 'walltimeSeconds'],
  ['torque', 'unknown-dependency', 'script'],
  ['torque', 'bad-workdir', 'script'],
])('%s: %s is a refusal', ([kind, name, field]) => {
  const [driver, replies] = DRIVERS[kind];
  const { failure } = driver.readSubmitReply(replies[`submit-${name}`]);
  expect([failure.code, failure.field]).toEqual(['refused', field]);
  expect(failure.message).not.toMatch(/usage|submit error/);
});

test.for(['openpbs', 'torque'])(
  '%s: an array is accepted, and a server that is down leaves doubt',
  (kind) => {
    const [driver, replies] = DRIVERS[kind];
    expect(driver.readSubmitReply(replies['submit-array']).schedulerId).toMatch(/^\d+\[\]\.\w+$/);
    expect(driver.readSubmitReply(replies['down-qsub'])).toMatchObject({ kind: 'unclear', transient: true });
  },
);

test.for([
  ['openpbs', 'qdel-finished', 0],
  ['openpbs', 'qdel-exiting', 0],
  ['openpbs', 'qdel-unknown', 0],
  ['openpbs', 'down-qdel', 1],
  ['torque', 'qdel-finished', 0],
  ['torque', 'qdel-unknown', 0],
])('%s: a cancel that meets %s exits with %i', ([kind, name, status]) => {
  const [driver, replies] = DRIVERS[kind];
  expect(run(driver.cancel(target, [handle('1.a')]), 'qdel', replies[name]).status).toBe(status);
});

test.for([
  ['openpbs', 22],
  ['torque', 27],
])('%s: a node’s free CPUs are counted', ([kind, freeCpus]) => {
  const [driver, replies] = DRIVERS[kind];
  expect(driver.capacity(target).parse(replies.nodes).nodes).toMatchObject([
    { isUp: true, cpus: 32, freeCpus, memoryMb: 24_103 },
  ]);
});

test('a shortage is spelt out', () => {
  const comment = 'Can Never Run: Insufficient amount of resource: ncpus (R: 500 A: 60 T: 64)';
  const stdout = `Job Id: 7.main\n    job_state = Q\n    comment = ${comment}\n\n`;
  const query = openpbs.whyWaiting({ ...target, user: 'grace' }, { schedulerId: '7.main' });
  expect(query.parse({ status: 0, stdout, stderr: '' }).findings).toEqual([
    'It asks for ncpus=500, where 60 of 64 are free.',
  ]);
});

test('a caching qstat’s times are read in its zone, and its complaints on stdout are answers (made-up replies)', () => {
  const cached = { ...target, traits: { cacheZone: 'America/Denver' } };
  const listed = (id, ctime) => entry(id, { Job_Name: 'a', job_state: 'Q', ctime });
  const { rows, unreadable } = ask(
    openpbs.listQueue(cached, [handle('9.pbs')]),
    printed(listed('1.pbs', 'Mon Jan  5 10:00:00 2026') + listed('2.pbs', 'Wed Jul  1 20:00:00 2026')),
    {
      status: 153,
      stdout: 'qstat: 9.pbs Job has finished, use -x or -H to obtain historical job information\n',
      stderr: '',
    },
  );
  expect(rows.map(({ status }) => new Date(status.queuedAt).toISOString())).toEqual([
    '2026-01-05T17:00:00.000Z',
    '2026-07-02T02:00:00.000Z',
  ]);
  expect(unreadable).toEqual([]);
});
