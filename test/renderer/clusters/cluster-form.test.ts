import { expect, test } from 'vitest';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { formOf, settingsOf, suggestedName } from '../../../renderer/clusters/cluster-form.ts';
import { serviceOf } from '../../../renderer/clusters/webhook-form.ts';
import { clusterSettingsSchema } from '../../../shared/model/cluster-settings.ts';

test('a cluster’s settings are saved unchanged', () => {
  const settings = clusterSettingsSchema.parse({
    connection: { kind: 'ssh', host: 'nova', user: 'ada', port: 2222, identityFile: '~/key' },
    setup: 'module load slurm',
    pollSeconds: null,
    lagSeconds: 0,
    maxActiveJobs: 7,
    guards: { maxOutputMb: 100 },
    prologue: 'umask 027\nulimit -c 0',
    epilogue: 'rm -rf "$SCRATCH_DIR"',
    traits: { maxArraySize: '501' },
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

test('its options are read too, and one that is not is named', () => {
  const read = (host, more) => settingsOf({ ...formOf(null), host, ...more }).connection;
  const expected = { host: 'nova', user: 'ada', port: 2241, identityFile: '~/key' };
  expect(read('ssh -X -p 2241 ada@nova -i~/key')).toMatchObject(expected);
  expect(read('ssh -p 22 -l ada nova', { port: '2241', identityFile: '~/key' })).toMatchObject(expected);
  expect(() => read('ssh -J gate nova')).toThrow('Jobdeck cannot read “-J” in the host.');
});

// Only the names are read. Nothing is called.
test.each([
  ['http://127.0.0.1/other-topic', 'ntfy'],
  ['https://hooks.slack.com/services/x', 'slack'],
])('after an ntfy server of one’s own, %s is taken for %s', (address, service) => {
  expect(serviceOf({ address, service: '' }, { service: 'ntfy' })).toBe(service);
});
