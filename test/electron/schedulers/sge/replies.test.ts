import { describe, expect, test } from 'vitest';
import { sge } from '../../../../electron/schedulers/sge/index.ts';
import { megabytesOf, secondsOf, timeOf } from '../../../../electron/schedulers/sge/values.ts';
import replies from '../../../fixtures/sge/8.1.9.json';

const target = { user: 'grace', server: null, version: '8.1.9', traits: {} };
const answer = (stdout) => ({ status: 0, stdout, stderr: '' });
const queue = (stdout) => sge.listQueue(target, []).parse(answer(stdout));
const mixed = replies['qstat-xml-mixed'].stdout;

function records(stdout) {
  const ids = stdout.match(/(?<=jobnumber +)\d+/g);
  return sge
    .accounting(target, { ids })
    .parse(answer(`${stdout}end of records\n`))
    .rows.map(({ status }) => status);
}

describe('the queue', () => {
  test('case 12: each job in error has its own reason', () => {
    const { rows, unreadable } = queue(
      `${mixed}\n== now ==\n1\n\n== details ==\n${replies['qstat-j-eqw'].stdout}`,
    );
    const blocked = rows.filter(({ status }) => status.state === 'blocked');
    expect(Object.fromEntries(blocked.map((row) => [row.schedulerId, row.status.reason]))).toEqual({
      4: 'In an error state (Eqw): its script exited with 100',
      11: expect.stringMatching(/^In an error state \(Eqw\): can't open output file/),
      12: expect.stringMatching(/^In an error state \(Eqw\): can't chdir to /),
    });
    expect(unreadable).toEqual([]);
  });

  test.for([
    ['hr', 'running'],
    ['Rr', 'running'],
    ['t', 'queued'],
    ['Rq', 'queued'],
    ['hRq', 'held'],
    ['S', 'suspended'],
    ['T', 'suspended'],
    ['dr', 'finishing'],
    ['Ehqw', 'blocked'],
    ['Pw', null],
  ])('the letters %s mean %s', ([letters, state]) => {
    expect(queue(mixed.replace(/<state>\w+/, `<state>${letters}`)).rows[0].status.state).toBe(state);
  });

  test('a broken entry is named, and the others are read', () => {
    const whole = queue(mixed).rows;
    const { rows, unreadable } = queue(mixed.replace('<JB_name>', '<JB_name><'));
    expect(rows).toEqual(whole.slice(1));
    expect(unreadable).toEqual([expect.stringContaining(`>${whole[0].schedulerId}<`)]);
  });

  test('only a whole listing is an answer', () => {
    expect(queue(replies['qstat-xml-empty'].stdout).rows).toEqual([]);
    for (const text of ['', mixed.slice(0, mixed.lastIndexOf('</job_info>'))])
      expect(() => queue(text)).toThrow('not a list of jobs');
    expect(() => sge.listQueue(target, []).parse(replies['master-down-qstat-xml'])).toThrow('commlib error');
  });

  test('other users’ jobs are theirs', () => {
    const stdout = replies['qstat-xml-odd-names'].stdout.replaceAll('>grace<', '>ada<');
    expect(queue(stdout).rows).toEqual([]);
    const others = sge.listOthers(target, null).parse(answer(stdout));
    expect(others).toContainEqual(
      expect.objectContaining({ user: 'ada', name: expect.stringContaining('<') }),
    );
  });

  test('qdel’s reply tells deleted jobs from those being killed', () => {
    const said =
      replies['delete-known-and-unknown'].stdout + replies['delete-task'].stdout.replace('23.7', '23.1');
    const rows = sge.readCancelReply(answer(`${mixed}\n== qdel ==\n${said}`));
    expect(rows.map(({ schedulerId, indexes, status }) => [schedulerId, indexes, status.state])).toEqual([
      ['23', [[1, 1]], 'finishing'],
      ['19', null, 'cancelled'],
      ['20', null, 'cancelled'],
    ]);
  });
});

describe('accounting', () => {
  test.for([
    ['qacct-ok', [{ state: 'succeeded', exitCode: 0 }]],
    ['qacct-exit3', [{ state: 'failed', exitCode: 3 }]],
    ['qacct-segv', [{ state: 'failed', exitCode: null, signal: 11 }]],
    ['qacct-h_rt', [{ state: 'timed_out' }]],
    ['qacct-deleted-running', [{ state: 'failed', signal: 9 }]],
    ['qacct-exit100', [{ state: 'failed', interruption: 'requeued' }]],
    ['qacct-eqw-then-cleared', [{ state: 'succeeded' }]],
    ['qacct-exit99-rerun', [{ interruption: 'requeued' }, { state: 'succeeded' }]],
  ])('%s', ([name, expected]) => expect(records(replies[name].stdout)).toMatchObject(expected));

  test('a job that never started is no success, though its exit status is 0', () => {
    const [, failure] = replies['qacct-eqw-then-cleared'].stdout.split(/^=+$/m);
    expect(records(failure)).toMatchObject([
      { state: 'failed', startedAt: null, reason: expect.stringContaining('could not start it (opening') },
    ]);
  });
});

test.for([
  ['submit-array', { kind: 'accepted', schedulerId: '23' }],
  ['submit-bad-queue', { failure: { field: 'queue' } }],
  ['submit-bad-pe', { failure: { field: 'parallelEnvironment' } }],
  ['submit-bad-project', { failure: { field: 'account' } }],
  ['submit-bad-resource', { kind: 'refused' }],
  ['submit-bad-time', { kind: 'refused' }],
  ['submit-bad-option', { kind: 'refused' }],
  ['submit-array-from-zero', { kind: 'refused' }],
  ['submit-verify-unsatisfiable', { kind: 'refused' }],
  ['directive-lookalike', { kind: 'refused' }],
  ['submit-plain', { kind: 'accepted' }],
  ['name-space', { kind: 'unclear', transient: false }],
  ['master-down-qsub', { kind: 'unclear', transient: true }],
])('qsub’s reply in %s', ([name, expected]) =>
  expect(sge.readSubmitReply(replies[name])).toMatchObject(expected),
);

test('times and sizes are read as Grid Engine writes them', () => {
  expect(['90', '1:0:0', '::30', '1::', '2.5s', 'INFINITY'].map(secondsOf)).toEqual([
    90,
    3600,
    30,
    3600,
    2.5,
    null,
  ]);
  expect(['1G', '1g', '7.309MB', '1048576', '0.000B'].map(megabytesOf)).toEqual([1024, 954, 8, 1, null]);
  for (const text of ['Tue Jan  5 01:02:03 2027', '01/05/2027 01:02:03.456', '2027-01-05T01:02:03'])
    expect(timeOf(text)).toBe(Date.parse('2027-01-05T01:02:03Z'));
  expect(['-/-', 'Thu Jan  1 00:00:00 1970'].map(timeOf)).toEqual([null, null]);
});

test('a verifier’s rejection is a refusal in the site’s words', () => {
  // As qsub 8.1.9 printed it, with -jsv.
  const stderr = 'Unable to run job: Name a project with -P.\nExiting.\n';
  expect(sge.readSubmitReply({ status: 1, stdout: '', stderr })).toMatchObject({
    kind: 'refused',
    failure: { message: 'Grid Engine refused the job: Name a project with -P.' },
  });
});

test.for([
  ['', 'failed sending gdi request'],
  ['', 'got syncron message receive timeout error'],
  ['12\n', 'warning: your job is not allowed to run in any queue'],
])('after the made-up reply %j with “%s” the job may exist', ([stdout, words]) => {
  const stderr = `Unable to run job: ${words}\nExiting.\n`;
  expect(sge.readSubmitReply({ status: 1, stdout, stderr }).kind).toBe('unclear');
});
