// Why a job is pending, in plain words. The codes are in https://slurm.schedmd.com/job_reason_codes.html.
import type { SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import type { JobState } from '../../../shared/model/job.ts';
import { lookUp } from '../rows.ts';
import { conditionsIn } from './dependencies.ts';
import type { LimitName } from './limits.ts';
import { textOf } from './values.ts';

const REASONS: Record<string, [JobState, string]> = {
  Priority: ['queued', 'Jobs of higher priority are ahead of it'],
  Resources: ['queued', 'Waiting for free resources'],
  BeginTime: ['queued', 'Waiting for its start time'],
  Dependency: ['queued', 'Waiting for another job'],
  JobArrayTaskLimit: ['queued', 'At the array’s limit of running tasks'],
  Licenses: ['queued', 'Waiting for a free licence'],
  Reservation: ['queued', 'Waiting for its reservation to begin, or for room in it'],
  NodeDown: ['queued', 'A node that it needs is down'],
  PartitionDown: ['queued', 'Its partition is down'],
  PartitionInactive: ['queued', 'Its partition is inactive'],
  Cleaning: ['queued', 'Its last run is still being cleaned up'],
  Prolog: ['queued', 'Its nodes are being prepared'],
  SchedDefer: ['queued', 'The scheduler has not looked at it yet'],
  BurstBufferResources: ['queued', 'Waiting for room in the burst buffer'],
  BurstBufferStageIn: ['queued', 'Its files are being staged in'],
  Constraints: ['queued', 'No node that meets its constraints is available now'],
  FedJobLock: ['queued', 'Waiting for the clusters of the federation to agree'],
  JobHeldUser: ['held', 'Held by you'],
  JobHeldAdmin: ['held', 'Held by an administrator'],
  JobHoldMaxRequeue: ['held', 'Requeued too often'],
  ReservationDeleted: ['held', 'Its reservation was deleted'],
  DependencyNeverSatisfied: ['blocked', 'Depends on a job that did not end as required'],
  PartitionTimeLimit: ['blocked', 'Asks for more time than the partition allows'],
  PartitionConfig: ['blocked', 'Asks for more than the partition has'],
  // Also given while too many of the partition's nodes are down.
  PartitionNodeLimit: ['queued', 'Asks for a number of nodes that the partition does not offer now'],
  MaxMemPerLimit: ['blocked', 'Asks for more memory than the partition allows'],
  BadConstraints: ['blocked', 'No node meets its constraints'],
  InvalidAccount: ['blocked', 'Its account is not valid'],
  InvalidQOS: ['blocked', 'Its QOS is not valid'],
  AccountNotAllowed: ['blocked', 'Its account may not use this partition'],
  QOSNotAllowed: ['blocked', 'Its QOS is not allowed in this partition'],
};

/** Slurm writes these as sentences. */
const SENTENCES: [RegExp, JobState, string][] = [
  [/^ReqNodeNotAvail.*maintenance/i, 'queued', 'It would not end before the coming maintenance'],
  [
    /^ReqNodeNotAvail.*reserved/i,
    'queued',
    'The nodes that it needs are reserved, now or before it would end',
  ],
  [/^ReqNodeNotAvail/, 'queued', 'Nodes that it needs are down or closed'],
  [
    /^Nodes required for job are DOWN/,
    'queued',
    'The nodes that it needs are down, closed, or kept for partitions of higher priority',
  ],
  [/^launch failed requeued held/, 'held', 'Held after it failed to start on its node'],
  [/^job requeued in held state/, 'held', 'Requeued and held'],
];

/** About 150 codes join who sets the limit, its kind and a resource, as QOSMaxCpuPerUserLimit does. The first match counts. */
const LIMITS: [RegExp, LimitName | null, JobState, string][] = [
  [/RunMinsPerUser/, null, 'queued', 'Your running jobs have booked as much time as OWNER allows one user'],
  [
    /RunMinsPerAccount/,
    null,
    'queued',
    'Its account’s running jobs have booked as much time as OWNER allows',
  ],
  [/^QOSMin/, null, 'blocked', 'Asks for less than OWNER requires'],
  [/WallDurationPerJob/, 'MaxWall', 'blocked', 'Asks for more time than OWNER allows one job'],
  [/MinutesPerJob/, null, 'blocked', 'Its size times its walltime is more than OWNER allows one job'],
  [/PerJob/, 'MaxTRES', 'blocked', 'Asks for more THINGS than OWNER allows one job'],
  [/PerNode/, 'MaxTRESPerNode', 'blocked', 'Asks for more THINGS than OWNER allows on one node'],
  [/JobsPerUser/, 'MaxJobsPU', 'queued', 'You have as many jobs running as OWNER allows'],
  [/PerUser/, 'MaxTRESPU', 'queued', 'It would take you over the THINGS that OWNER allows one user'],
  [/JobsPerAccount/, 'MaxJobsPA', 'queued', 'Its account has as many jobs running as OWNER allows'],
  [/PerAccount/, 'MaxTRESPA', 'queued', 'It would take its account over the THINGS that OWNER allows'],
  [/MaxJobs/, 'MaxJobs', 'queued', 'You have as many jobs running as OWNER allows'],
  [/GrpJobs/, 'GrpJobs', 'queued', 'As many jobs are running as OWNER allows in all'],
  [/GrpWall/, 'GrpWall', 'queued', 'The run time of OWNER is used up'],
  [/RunMinutes/, 'GrpTRESRunMins', 'queued', 'Running jobs have booked as much time as OWNER allows'],
  [/Grp.*Minutes/, 'GrpTRESMins', 'queued', 'What is left of the budget of OWNER does not cover it'],
  [/Grp/, 'GrpTRES', 'queued', 'It would go over the THINGS that OWNER allows in all'],
];

const THINGS: Record<string, string> = {
  Cpu: 'CPUs',
  Mem: 'memory',
  Node: 'nodes',
  GRES: 'GPUs',
  License: 'licences',
};

export interface LimitReason {
  owner: 'qos' | 'account';
  name: LimitName | null;
  state: JobState;
  words: string;
}

export function limitBehind(code: string): LimitReason | null {
  if (!/^((QOS|Assoc)(Max|Grp|Min)\w+|Max\w+Per(Account|User))$/.test(code)) return null;
  const limit = LIMITS.find(([pattern]) => pattern.test(code));
  if (!limit) return null;
  const [, name, state, template] = limit;
  const owner = code.startsWith('Assoc') ? 'account' : 'qos';
  const things = THINGS[/(?:Max|Grp)(Cpu|Mem|Node|GRES|License)/.exec(code)?.[1] ?? ''] ?? 'resources';
  const words = template
    .replace('OWNER', owner === 'qos' ? 'its QOS' : 'its account')
    .replace('THINGS', things);
  return { owner, name, state, words };
}

function describeDependency(dependency: string): string | null {
  const conditions = conditionsIn(dependency);
  const [first] = conditions;
  const failed = conditions.find(({ hasFailed }) => hasFailed);
  if (failed && (!dependency.includes('?') || conditions.every(({ hasFailed }) => hasFailed)))
    return `Depends on job ${failed.id}, which did not end as required`;
  if (conditions.length > 1) return `Waiting for jobs ${conditions.map(({ id }) => id).join(', ')}`;
  return first ? `Waiting for job ${first.id} to ${first.event}` : null;
}

export function whyPending(
  field: string,
  dependency: string | null,
): Pick<SchedulerStatus, 'state' | 'reason'> {
  const code = textOf(field);
  if (code === null) return { state: 'queued', reason: null };
  const known = lookUp(REASONS, code);
  if (known)
    return {
      state: known[0],
      reason: (code.startsWith('Dependency') && describeDependency(dependency ?? '')) || known[1],
    };
  const limit = limitBehind(code);
  // With the code, which is what a site's own pages explain.
  if (limit) return { state: limit.state, reason: `${limit.words} (${code})` };
  const sentence = SENTENCES.find(([pattern]) => pattern.test(code));
  if (sentence) return { state: sentence[1], reason: sentence[2] };
  return { state: /\bheld\b/.test(code) ? 'held' : 'queued', reason: code };
}
