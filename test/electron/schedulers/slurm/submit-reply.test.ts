import { describe, expect, test } from 'vitest';
import { slurm } from '../../../../electron/schedulers/slurm/index.ts';
import { recorded, reply, VERSIONS, target } from '../../../support/slurm-replies.ts';

describe.for(VERSIONS)('replies recorded from sbatch %s', (version) => {
  const read = (name) => slurm.readSubmitReply(recorded(version, name));

  test.for([
    ['submit-completed', null],
    ['submit-plain', null],
    ['submit-warning', null],
    ['submit-cluster-flag', 'lab'],
  ])('%s is accepted', ([name, server]) => {
    const [schedulerId] = recorded(version, name).stdout.match(/\d+/);
    expect(read(name)).toEqual({ kind: 'accepted', schedulerId, server });
  });

  test.for([
    ['account', 'account'],
    ['partition', 'queue'],
    ['qos', 'qos'],
    ['gres', undefined],
    ['memory', 'memoryMb'],
    ['constraint', 'constraint'],
    ['time', 'script'],
    ['option', 'script'],
    ['array', 'script'],
    ['qos-wall', 'walltimeSeconds'],
  ])('a wrong %s is refused', ([what, field]) => {
    const { kind, failure } = read(`submit-invalid-${what}`);
    expect([kind, failure.field]).toEqual(['refused', field]);
    expect(failure.message).toMatch(/^Slurm refused the job: (?!sbatch).*[^.]\.$/);
  });

  test('the site’s limit on queued jobs is no refusal', () => {
    expect(read('submit-qos-limit-3').kind).toBe('over-limit');
  });

  test.for(['ctld-down-sbatch', 'ctld-frozen-sbatch'])('after %s the job may exist', (name) => {
    expect(read(name)).toMatchObject({ kind: 'unclear', transient: true });
  });
});

test('Slurm 24.11 refuses a dependency on a job that it has forgotten', () => {
  const outcome = slurm.readSubmitReply(recorded('24.11', 'submit-dependency-on-purged-failed'));
  expect(outcome).toMatchObject({ kind: 'refused', failure: { field: 'script' } });
});

describe('made-up replies', () => {
  test.for([
    'Submitted batch job 41002 on cluster alpha\n',
    '41002;alpha\n',
    'Hours left:\n500\n41002;alpha\r\n',
  ])('%j is job 41002 on alpha', (stdout) => {
    expect(slurm.readSubmitReply(reply(stdout))).toEqual({
      kind: 'accepted',
      schedulerId: '41002',
      server: 'alpha',
    });
  });

  test('later commands go to the cluster that took the job', () => {
    const jobs = [{ schedulerId: '41002' }];
    const commands = [
      slurm.listQueue(target('alpha'), jobs),
      slurm.accounting(target('alpha'), { ids: ['41002'] }),
      slurm.cancel(target('alpha'), jobs),
      slurm.control(target('alpha'), 'hold', jobs),
    ];
    for (const { script } of commands) expect(script).toContain('--clusters=alpha');
  });

  test.for([
    reply(''),
    reply('', '', 137),
    reply('41002\n', '', 1),
    reply('', 'sbatch: error: our site says no\n', 1),
    reply('', 'sbatch: invalid partition?\nsbatch: error: Socket timed out on send/recv operation\n', 1),
  ])('%j is neither a job nor a refusal', (output) => {
    expect(slurm.readSubmitReply(output).kind).toBe('unclear');
  });
});
