import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { formatDuration, HOUR_MS } from '../../shared/format/duration.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import {
  describeJob,
  type JsonOption,
  print,
  printError,
  printFailure,
  printNotice,
  printTroubles,
} from './output.ts';
import { withEngine } from './engine-client.ts';
import { durationOption } from './option-values.ts';

const LOOK_MS = 5000;
const MANUAL_WAIT_MS = 60_000;
/** As `timeout` has it. */
const TIMED_OUT_STATUS = 124;

/** A cluster that is merely out of reach comes back by itself, so commands that wait go on. */
export function tolerateOutage(error: unknown): void {
  const failure = toFailure(error);
  if (failure.code !== 'unreachable' && failure.code !== 'timeout') throw error;
  printFailure(failure);
}

/** Waits for the job to end, and meanwhile says when its cluster needs the user. */
export async function waitUntilFinal(api: Api, { id, cluster, state }: Job): Promise<Job> {
  if (isFinal(state)) return api.waitForJob({ id });
  await api.signIn({ cluster }).catch(tolerateOutage);
  let [askedAt, wasSignedOut] = [-Infinity, false];
  const look = async (): Promise<void> => {
    const clusters = await api.listClusters({ cluster });
    const isSignedOut = clusters[0]?.link === 'signed-out';
    if (isSignedOut && !wasSignedOut) printTroubles(clusters);
    wasSignedOut = isSignedOut;
    // In manual mode nobody else would ask.
    if (
      clusters[0]?.settings.pollSeconds !== null ||
      clusters[0].link !== 'connected' ||
      performance.now() - askedAt < MANUAL_WAIT_MS
    )
      return;
    askedAt = performance.now();
    await api.refresh({ cluster });
  };
  await look();
  const looking = setInterval(() => void look().catch(() => {}), LOOK_MS);
  return api.waitForJob({ id }).finally(() => clearInterval(looking));
}

/** In steps, as one timer holds at most 24 days. It does not keep the command alive. */
async function timeUp(seconds: number): Promise<null> {
  for (let left = seconds * 1000; left > 0; left -= HOUR_MS)
    await sleep(Math.min(left, HOUR_MS), null, { ref: false });
  return null;
}

function notInTime(jobs: Job[], seconds: number): Failure {
  const live = jobs.filter(({ state }) => !isFinal(state));
  return {
    code: 'timeout',
    message: `After ${formatDuration(seconds)}, Jobdeck was still waiting for ${(live.length > 0 ? live : jobs).map(({ id }) => id).join(', ')}.`,
    nextStep: 'Nothing was cancelled. Wait again, or give a longer --timeout.',
  };
}

const isStuck = ({ state, needsDecision }: Job): boolean =>
  state === 'blocked' || state === 'held' || needsDecision;

/** It may have been released since the last poll. */
async function tellIfStillStuck(api: Api, { id, cluster }: Job): Promise<void> {
  await api.refresh({ cluster });
  const job = await api.showJob({ id });
  if (isStuck(job)) printNotice(`${describeJob(job)}\nIt will not go on without you.`);
}

function wait(
  ids: string[],
  { timeout = Infinity, ...options }: JsonOption & { timeout?: number },
): Promise<void> {
  return withEngine(async (api) => {
    const current = (): Promise<Job[]> => Promise.all(ids.map((id) => api.showJob({ id })));
    const before = await current();
    for (const job of before.filter(isStuck)) tellIfStillStuck(api, job).catch(() => {});
    const ended = await Promise.race([
      Promise.all(before.map((job) => waitUntilFinal(api, job))),
      timeUp(timeout),
    ]);
    const jobs = ended ?? (await current());
    print(options, jobs.length === 1 ? jobs[0] : { jobs }, () => jobs.map(describeJob).join('\n'));
    if (!ended) printError(notInTime(jobs, timeout));
    process.exitCode = ended ? Number(jobs.some(({ state }) => state !== 'succeeded')) : TIMED_OUT_STATUS;
  });
}

export function addWaitCommand(program: Command): void {
  program
    .command('wait <id...>')
    .description('wait until jobs have ended; exits 0 only if all succeeded')
    .option('--timeout <time>', `give up after this long, with status ${TIMED_OUT_STATUS}`, durationOption)
    .option('--json', 'print JSON')
    .action(wait);
}
