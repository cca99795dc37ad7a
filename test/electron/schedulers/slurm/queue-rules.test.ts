// The reply is a stand-in, written in the columns that the query asks for.
import { expect, test } from 'vitest';
import { slurm } from '../../../../electron/schedulers/slurm/index.ts';

const stdout = `partition|PartitionName=main AllowAccounts=ALL AllowQos=ALL QoS=N/A PriorityTier=2 PreemptMode=REQUEUE
partition|PartitionName=faculty AllowAccounts=science AllowQos=ALL QoS=wide MaxMemPerNode=1000 PriorityTier=2
partition|PartitionName=spare DenyAccounts=physics DenyQos=debug QoS=N/A PriorityTier=1 PreemptMode=REQUEUE
association|nova|physics||debug,normal||2|02:00:00|cpu=8|
association|other|physics||debug||||cpu=1|
qos|normal||||||
qos|debug||1||00:30:00||
qos|wide|||gres/gpu=2||cpu=64|
running|physics|debug|main
parent|nova|physics|science
`;
const rules = slurm
  .queueRules({ user: 'ada', version: '24.11', traits: { clusterName: 'nova' } })
  .parse({ status: 0, stdout, stderr: '' });
const JOB = {
  queue: 'main',
  account: 'physics',
  qos: null,
  cpus: 4,
  gpus: 0,
  memoryMb: null,
  limitSeconds: 600,
};

test.for<[object, unknown[]]>([
  [{}, []],
  [{ cpus: 16 }, ['Account physics allows 8 CPUs, and the job asks for 16.']],
  [{ limitSeconds: 9000 }, ['Account physics allows 2h for one job.']],
  [{ qos: 'debug', limitSeconds: 3600 }, ['QOS debug allows 30m for one job.']],
  // The partition's QOS comes before the account, whose parent the partition admits.
  [{ queue: 'faculty', cpus: 16 }, []],
  [{ queue: 'faculty', gpus: 4 }, ['QOS wide allows 2 GPUs, and the job asks for 4.']],
  [{ queue: 'faculty', memoryMb: 2048 }, [expect.stringContaining('of memory on a node')]],
  [{ queue: 'spare' }, ['The partition does not take the account physics.']],
])('%j meets %j', ([job, obstacles]) => {
  expect(rules.rule({ ...JOB, ...job }).obstacles).toEqual(obstacles);
});

test('tells of a limit on running jobs, of preemption and of the usual QOS', () => {
  expect(rules.rule(JOB)).toMatchObject({ hold: null, isPreemptible: false });
  expect(rules.rule({ ...JOB, qos: 'debug' }).hold).toContain('1 job at once');
  expect(rules.rule({ ...JOB, queue: 'spare' }).isPreemptible).toBe(true);
  expect(rules.usualQos('physics')).toBe('normal');
});
