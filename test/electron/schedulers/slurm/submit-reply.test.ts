import { describe, expect, test } from 'vitest';
import { readDryRun } from '../../../../electron/schedulers/dry-run.ts';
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

  const FAILED = 'sbatch: error: Batch job submission failed:';

  // The wording is that of Slurm's source.
  test.for([
    [
      `sbatch: error: Name a project with -A.\n${FAILED} Unspecified error`,
      'Name a project with -A',
      /site’s message/,
    ],
    [
      'sbatch: error: Name a project.\nallocation failure: Unspecified error',
      'Name a project',
      /site’s message/,
    ],
    [
      'sbatch: error: No.\nsbatch: error: cli_filter plugin terminated with error',
      'No. cli_filter',
      /site’s message/,
    ],
    [`${FAILED} Time limit specification required, but not provided`, 'Time limit', /Give a walltime/],
    [
      `${FAILED} Requested partition configuration not available now`,
      'Requested partition',
      /partition’s limits/,
    ],
    [
      `sbatch: error: QOSMinGRES\n${FAILED} Job violates accounting/QOS policy`,
      'QOSMinGRES',
      /at least as many GPUs/,
    ],
    [
      `sbatch: error: QOSMinCpuNotSatisfied\n${FAILED} Job violates accounting/QOS policy`,
      'QOSMinCpu',
      /at least/,
    ],
  ])('%j is a refusal in the site’s words', ([stderr, words, nextStep]) => {
    expect(slurm.readSubmitReply(reply('', `${stderr}\n`, 1))).toMatchObject({
      kind: 'refused',
      failure: {
        message: expect.stringContaining(`Slurm refused the job: ${words}`),
        nextStep: expect.stringMatching(nextStep),
      },
    });
  });

  test.for([
    reply('', `${FAILED} Unspecified error\n`, 1),
    reply('', `sbatch: error: slurm_receive_msg: failed\n${FAILED} Unspecified error\n`, 1),
    reply('', `sbatch: error: Connection reset by peer\n${FAILED} Unspecified error\n`, 1),
    reply('', `sbatch: error: Welcome.\n${FAILED} Unexpected message received\n`, 1),
    reply('', `${FAILED} Invalid authentication credential\n`, 1),
    reply(''),
    reply('', '', 137),
    reply('41002\n', '', 1),
    reply('', 'sbatch: error: our site says no\n', 1),
    reply('', 'sbatch: invalid partition?\nsbatch: error: Socket timed out on send/recv operation\n', 1),
  ])('%j is neither a job nor a refusal', (output) => {
    expect(slurm.readSubmitReply(output).kind).toBe('unclear');
  });

  test('what a site’s wrapper prints on its standard output is shown', () => {
    expect(slurm.readSubmitReply(reply('Project ab12 has expired.\n', '', 1))).toMatchObject({
      kind: 'unclear',
      reason: 'Project ab12 has expired',
    });
  });

  test('in a dry run, unknown words are a refusal, and a fault of the link or the shell is none', () => {
    const read = (output) =>
      readDryRun('Slurm', 'sbatch --test-only', output, (given) => slurm.readSubmitReply(given));
    expect(read(reply('Project ab12 has expired.\n', '', 1)).refusal.message).toBe(
      'sbatch --test-only did not take the job: Project ab12 has expired.',
    );
    expect(() => read(reply('', 'sbatch: error: Socket timed out on send/recv operation\n', 1))).toThrow(
      /failed/,
    );
    expect(() => read(reply('', '', 137))).toThrow(/failed/);
  });
});
