import { expect, test } from 'vitest';
import { slurm } from '../../electron/schedulers/slurm/index.ts';
import { formOf, settingsOf, suggestedName } from '../../renderer/clusters/cluster-form.ts';
import { draftOf, requestOf } from '../../renderer/submit/draft.ts';
import { clusterSettingsSchema } from '../../shared/cluster.ts';
import { requestSchema } from '../../shared/request.ts';

test('a request opened as a draft is submitted unchanged', () => {
  const request = requestSchema.parse({
    script: 'run\n',
    name: 'align',
    workdir: '~/work',
    args: ['two words', ' padded '],
    outputs: ['out/a.bam'],
    resources: { queue: 'gpu', account: 'bio', walltimeSeconds: 90_061, cpus: 4, memoryMb: 1537, gpus: 2 },
    guards: { maxRunSeconds: 30, maxOutputMb: 2048 },
    retry: { times: 2, on: ['timed_out'], timeFactor: 1.5 },
  });
  expect(requestSchema.parse(requestOf(draftOf('nova', request), slurm.info))).toEqual(request);
});

test('a cluster’s settings are saved unchanged', () => {
  const settings = clusterSettingsSchema.parse({
    connection: { kind: 'ssh', host: 'nova', user: 'ada', port: 2222, identityFile: '~/key' },
    setup: 'module load slurm',
    pollSeconds: null,
    lagSeconds: 0,
    maxActiveJobs: 7,
    guards: { maxOutputMb: 100 },
  });
  expect(
    clusterSettingsSchema.parse(settingsOf(formOf({ name: 'nova', settings, scheduler: slurm.info }))),
  ).toEqual(settings);
});

test('a pasted ssh command gives host, user and a name', () => {
  const form = { ...formOf(null), host: ' ssh ada@login2.nova.example.edu ' };
  expect(settingsOf(form).connection).toMatchObject({ host: 'login2.nova.example.edu', user: 'ada' });
  expect(suggestedName(form)).toBe('nova');
});
