// Turns a job's ad, from the queue or the history, into rows.
import type { Description, SchedulerRow, SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import { intersect, type Ranges, subtract } from '../../../shared/format/ranges.ts';
import type { Output } from '../../../shared/format/shell.ts';
import { instantOf, lookUp, newDescription, newStatus, unknownState } from '../rows.ts';
import type { Listing } from '../scheduler.ts';
import { tokenIn } from '../token.ts';
import { LABEL } from './commands.ts';
import { tasksIn } from './dropped.ts';
import { eventRowIn } from './events.ts';
import { logsOfAds } from './logs.ts';
import { type Ad, adIn, printing, readLines } from './records.ts';
import {
  COMPLETED,
  completion,
  DROPPED,
  HELD,
  holdReason,
  IDLE,
  IS_HELD_FOR_MEMORY,
  LIVE_STATES,
  type Meaning,
  MEMORY_HOLD,
  removal,
  REMOVED,
} from './states.ts';
import { hostOf, isWhole, numberOf } from './values.ts';

export const TIME_LIMIT =
  'min({JobdeckWalltime ?: 1e9, AllowedJobDuration ?: 1e9, AllowedExecuteDuration ?: 1e9, MaxRuntime ?: 1e9})';

export function limitOf(field: string | undefined): number | null {
  const seconds = numberOf(field);
  return seconds && seconds < 1e9 ? seconds : null;
}

const COLUMNS = {
  cluster: 'ClusterId',
  proc: 'ProcId',
  status: 'JobStatus',
  lastStatus: 'LastJobStatus',
  token: 'JobdeckToken',
  isArray: 'JobdeckArray ?: (TotalSubmitProcs > 1)',
  now: 'time()',
  queuedAt: 'QDate',
  startedAt: 'JobCurrentStartDate',
  executingAt: 'JobCurrentStartExecutingDate',
  changedAt: 'EnteredCurrentStatus',
  starts: 'NumJobStarts',
  exitCode: 'ExitCode',
  signal: 'ExitBySignal =?= true ? ExitSignal : undefined',
  slot: 'RemoteHost ?: LastRemoteHost',
  cpuSeconds: 'RemoteUserCpu + RemoteSysCpu',
  usedMb: 'MemoryUsage',
  cpus: 'RequestCpus',
  // The default is an expression that follows the job's use, and so is no request.
  memoryMb: 'unparse(RequestMemory)',
  gpus: 'RequestGPUs',
  limit: TIME_LIMIT,
  total: 'TotalSubmitProcs',
  nextProc: 'JobMaterializeNextProcId',
  throttle: 'JobMaterializeLimit',
  paused: 'JobMaterializePaused',
  isDropped: 'JobdeckDropped',
  dropped: 'JobStatus =?= 3 || JobStatus =?= 4 ? "" : unparse(JobdeckDropped)',
  awaits: 'JobdeckAwaits',
  gateFor: 'JobdeckGateFor',
  startAt: 'JobdeckStartAt ?: DeferralTime',
  rejection: 'LastRejMatchReason',
  holdCode: 'HoldReasonCode',
  isHeldForMemory: IS_HELD_FOR_MEMORY,
  holdReason: 'HoldReason',
  removeReason: 'RemoveReason',
  account: 'AcctGroup',
  workdir: 'Iwd',
  stdout: 'Out',
  stderr: 'Err',
  program: 'Cmd',
  name: 'JobBatchName',
};

export type JobAd = Ad<typeof COLUMNS> & { cluster: string };

export const PRINT_JOBS = printing('job', COLUMNS);
/** As awk counts, after the tag. */
export const IS_ARRAY_FIELD = Object.keys(COLUMNS).indexOf('isArray') + 2;

/** Submitting the DAGMan job may take as long as the submit command is allowed to. */
const GATE_APPEARS_WITHIN_SECONDS = 150;
/** What max_idle alone leaves in JobMaterializeLimit. */
const NO_THROTTLE = 2 ** 31 - 1;

/** An ad without `proc` is that of a cluster whose jobs are made a few at a time. */
export function jobAdIn(line: string): JobAd | null {
  const ad = adIn(line, 'job', COLUMNS);
  const isReadable = ad?.proc === undefined ? isWhole(ad?.nextProc) : isWhole(ad.proc) && isWhole(ad.status);
  return ad && isReadable && isWhole(ad.cluster) ? { ...ad, cluster: ad.cluster } : null;
}

function waiting({ awaits, now, queuedAt, startAt, rejection }: JobAd, hasGate: boolean): Meaning {
  const parents = `job${awaits?.includes(' ') ? 's' : ''} ${awaits?.replaceAll(' ', ', ')}`;
  if (awaits && !hasGate && Number(now) - Number(queuedAt) > GATE_APPEARS_WITHIN_SECONDS)
    return {
      state: 'blocked',
      reason: `The DAGMan job that was to start it after ${parents} is gone or held. Cancel it and run it again.`,
    };
  if (awaits) return { state: 'queued', reason: `Waiting for ${parents}` };
  if (Number(startAt) > Number(now)) return { state: 'queued', reason: 'Waiting for its start time' };
  const said = rejection?.trim();
  return { state: 'queued', reason: said === 'no match found' ? 'No free slot fits it yet' : (said ?? null) };
}

function meaningOf(ad: JobAd, hasGate: boolean): Meaning {
  const { status = '' } = ad;
  if (status === REMOVED) return removal(ad.removeReason);
  if (ad.isDropped === 'true' && !ad.startedAt) return DROPPED;
  if (status === COMPLETED) return completion(numberOf(ad.exitCode), numberOf(ad.signal));
  if (status === IDLE) return waiting(ad, hasGate);
  const state = lookUp(LIVE_STATES, status);
  if (status !== HELD) return state ? { state, reason: null } : unknownState(LABEL, status);
  const reason = holdReason(ad.isHeldForMemory === 'true' ? MEMORY_HOLD : ad.holdCode, ad.holdReason);
  return { state: 'held', reason };
}

/** The run that the ad is about. A job that is idle or held again is about its next one. */
function attemptOf(ad: JobAd): Partial<SchedulerStatus> {
  const hasEnded = ad.status === REMOVED || ad.status === COMPLETED;
  const status = ad.status === REMOVED ? ad.lastStatus : ad.status;
  const starts = numberOf(ad.starts) ?? 0;
  const startedAt = status === IDLE || status === HELD ? null : instantOf(ad.startedAt);
  const endedAt = hasEnded ? instantOf(ad.changedAt) : null;
  if (startedAt === null) return { restarts: starts, endedAt };
  // The count rises only once the program runs, which is after its inputs have been copied.
  const isCounted = hasEnded || !(Number(ad.executingAt) < Number(ad.startedAt));
  const until = endedAt ?? instantOf(ad.now);
  return {
    restarts: Math.max(0, starts - Number(isCounted)),
    startedAt,
    endedAt,
    elapsedSeconds: until && Math.max(0, (until - startedAt) / 1000),
    hosts: hostOf(ad.slot),
    cpuSeconds: numberOf(ad.cpuSeconds) || null,
    peakMemoryMb: numberOf(ad.usedMb) || null,
  };
}

export function nameOf({ name, program }: { name?: string; program?: string }): string {
  return name ?? program?.split('/').at(-1) ?? 'job';
}

function describe(ad: JobAd, ads: JobAd[], isArray: boolean): Description {
  const throttle = numberOf(ad.throttle);
  return newDescription({
    name: nameOf(ad),
    account: ad.account ?? null,
    workdir: ad.workdir ?? null,
    cpus: numberOf(ad.cpus),
    memoryMb: numberOf(ad.memoryMb),
    gpus: numberOf(ad.gpus) || null,
    limitSeconds: limitOf(ad.limit),
    throttle: throttle && throttle < NO_THROTTLE ? throttle : null,
    logs: logsOfAds(ads, isArray),
  });
}

/** The tasks that HTCondor has yet to make. */
function unmade(ads: JobAd[], hasGate: boolean): [Ranges, Meaning][] {
  const ad = ads.find(({ status }) => status !== REMOVED && status !== COMPLETED);
  if (!isWhole(ad?.nextProc) || !isWhole(ad.total) || Number(ad.nextProc) >= Number(ad.total)) return [];
  const later: Ranges = [[Number(ad.nextProc), Number(ad.total) - 1]];
  const dropped = tasksIn(ad.dropped ?? '');
  const wait = waiting({ ...ad, rejection: 'Waiting for earlier tasks to make room' }, hasGate);
  const paused: Record<string, Meaning> = {
    1: { state: 'held', reason: 'Held with the rest of its cluster' },
    '-1': { state: 'blocked', reason: 'HTCondor could not make this task; `condor_q -factory` says why' },
  };
  return [
    [subtract(later, dropped), lookUp(paused, ad.paused ?? '') ?? wait],
    [intersect(later, dropped), DROPPED],
  ];
}

function clusterRows(ads: JobAd[], source: SchedulerStatus['source'], hasGate: boolean): SchedulerRow[] {
  const [first] = ads as [JobAd];
  const jobs = ads.filter(({ proc }) => proc !== undefined);
  const isArray = ads.some((ad) => ad.isArray === 'true' || Number(ad.proc) > 0);
  const common = {
    schedulerId: first.cluster,
    token: tokenIn(first.token ?? ''),
    description: describe(first, jobs, isArray),
  };
  const rowOf = (ad: JobAd, indexes: Ranges, known: Partial<SchedulerStatus>): SchedulerRow => ({
    ...common,
    indexes: isArray ? indexes : null,
    status: newStatus(source, { queuedAt: instantOf(ad.queuedAt), ...known }),
  });
  return [
    ...jobs.map((ad) =>
      rowOf(ad, [[Number(ad.proc), Number(ad.proc)]], {
        ...meaningOf(ad, hasGate),
        ...attemptOf(ad),
        taskId: `${ad.cluster}.${ad.proc}`,
      }),
    ),
    ...unmade(ads, hasGate).flatMap(([indexes, meaning]) =>
      indexes.length > 0 ? rowOf(first, indexes, { ...meaning, restarts: 0 }) : [],
    ),
  ];
}

/** The DAGMan jobs that wait on behalf of ours give no rows of their own. */
export function rowsOf(ads: JobAd[], source: SchedulerStatus['source']): SchedulerRow[] {
  const gated = new Set(ads.filter(({ status }) => status !== HELD).map(({ gateFor }) => gateFor));
  const clusters = Map.groupBy(
    ads.filter(({ gateFor }) => !gateFor),
    ({ cluster }) => cluster,
  );
  return [...clusters].flatMap(([cluster, group]) => clusterRows(group, source, gated.has(cluster)));
}

export function readListing(program: string, output: Output, source: 'queue' | 'accounting'): Listing {
  const { rows, unreadable } = readLines(program, output, (line) => jobAdIn(line) ?? eventRowIn(line));
  const ads = rows.filter((row) => 'cluster' in row);
  return { rows: [...rowsOf(ads, source), ...rows.filter((row) => 'schedulerId' in row)], unreadable };
}
