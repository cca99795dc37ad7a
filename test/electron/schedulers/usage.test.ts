// Replies that no lab of ours gives. The Jobstats comment and the GPU figures are as their users have published them,
// and the lines of PBS and volclava are from our recordings.
import { expect, test } from 'vitest';
import { schedulersNamed } from '../../../electron/schedulers/registry.ts';

function readingsOf(kind, stdout, isRunning = true) {
  const target = { user: 'ada', server: null, version: '24.11', traits: {} };
  const query = schedulersNamed(kind)[0].usage(target, {
    schedulerId: '7',
    index: null,
    taskId: null,
    isRunning,
  });
  return query.parse({ status: 0, stdout, stderr: '' });
}

test('a Jobstats summary gives each node and GPU', () => {
  const comment =
    'JS1:H4sIAMMP3WMC/12NQQrDIBRE7/LXthj1q9/LhFAlFLSGRhdFvHuTphTS5TDz3jR4ZB9WcA18iHG6RC5n3GPJZYpjCik/X+CUIEXaCNIM6hr8rxi0sUSEKNgXKfcUwAmjub4Sg9tSN/3AYF7qeJY2kOAsbrxUSIL3Y3TyHxuDUiuJovf+f2Ok/WD7SX8DnGNK388AAAA=';
  expect(readingsOf('slurm', `|${comment}\n`, false)).toEqual({
    source: 'Jobstats',
    readings: [
      {
        host: 'della-l03g5',
        cpuSeconds: 27_606.9,
        memoryMb: 1601,
        gpus: [{ uuid: '3', percent: null, memoryMb: 835 }],
      },
    ],
  });
  for (const other of ['JS1:Short', 'JS1:None', 'ask the administrators'])
    expect(readingsOf('slurm', `|${other}\n`, false).source).toBe('sacct');
});

test('Slurm’s GPU accounting is read from the steps that have a GPU', () => {
  const idle = 'cpu=00:00:00,energy=0,fs/disk=8193,gres/gpumem=0,gres/gpuutil=0,mem=192K,pages=0,vmem=0\n';
  const busy =
    'cpu=00:01:15,energy=0,fs/disk=410805,gres/gpumem=1692M,gres/gpuutil=99,mem=32156K,pages=22,vmem=0\n';
  expect(readingsOf('slurm', idle + busy).readings).toEqual([
    { host: null, cpuSeconds: 75, memoryMb: 33, gpus: [{ uuid: 'all', percent: 99, memoryMb: 1692 }] },
  ]);
  expect(readingsOf('slurm', idle).readings[0].gpus).toEqual([]);
});

test('PBS tells a running job’s usage, and nothing until its node has reported', () => {
  const entry = (memory) =>
    `Job Id: 7.pbs\n    resources_used.cput = 00:00:00\n    resources_used.mem = ${memory}\n\n`;
  expect(readingsOf('openpbs', entry('7236kb')).readings).toMatchObject([{ cpuSeconds: 0, memoryMb: 8 }]);
  expect(readingsOf('openpbs', entry('0kb')).readings).toMatchObject([{ cpuSeconds: null, memoryMb: null }]);
});

test('volclava tells a running job’s memory', () => {
  const line = 'Resource usage collected. MEM: 6 Mbytes SWAP: 11 Mbytes; PGID: 133; PIDs: 133 142 600;\n';
  expect(readingsOf('lsf', line).readings).toMatchObject([{ cpuSeconds: null, memoryMb: 6 }]);
});
