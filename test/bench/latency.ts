// From the moment that a job's script ends until a watching client has heard of it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isFinal } from '../../shared/model/job.ts';
import { median, percentile, report, time } from './report.ts';
import { openRig, until } from './rig.ts';

/** Notes become visible only once they are 30 s old, as on a file system that caches. */
const LATE_NOTES = `cd() { case $1 in */inbox) mkdir -p "$1.late"; find "$1" -type f ! -newermt '-30 seconds' -exec mv -t "$1.late" {} +; builtin cd "$1.late";; *) builtin cd "$@";; esac; }`;

const CONDITIONS = {
  '': {},
  ', 40 ms round trip': { roundTripMs: 40 },
  ', notes 30 s late': { setup: LATE_NOTES },
};

const PLAIN_POLL_MS = 60_000;

/** Submits `count` jobs that end `gapMs` apart once `letEnd` is called. */
export async function startEndingJobs(lab, count, gapMs, options = {}) {
  const heard = { exit: new Map(), verdict: new Map() };
  const note = (kind, { name }) => heard[kind].has(name) || heard[kind].set(name, Date.now());
  const onJob = (job) => {
    if (job.origin === 'jobdeck' && job.exitCode === 3) note('exit', job);
    if (job.origin === 'jobdeck' && isFinal(job.state)) note('verdict', job);
  };
  const rig = await openRig(lab, 'latency', { ...options, onJob });
  const names = Array.from({ length: count }, (_, position) => `ends-${position}`);
  const gateOf = (name) => join(rig.workdir, `${name}.gate`);
  // Reading a pipe costs no CPU while it waits.
  const jobs = await Promise.all(
    names.map((name) =>
      rig.submit(`#!/bin/bash\nmkfifo ${name}.gate; read <${name}.gate; date +%s%3N >${name}.end; exit 3`, {
        name,
      }),
    ),
  );
  await until(() => jobs.every(({ id }) => rig.jobs.get(id)?.state === 'running'), 200);
  const endOf = (name) => Number(readFileSync(join(rig.workdir, `${name}.end`), 'utf8'));
  return {
    rig,
    jobs,
    endOf,
    async letEnd() {
      for (const name of names) await sleep(gapMs).then(() => writeFileSync(gateOf(name), '\n'));
    },
    async delays() {
      await until(() => heard.verdict.size === count, 200);
      await rig.close();
      const since = (times) => names.map((name) => times.get(name) - endOf(name));
      return { exit: since(heard.exit), verdict: since(heard.verdict) };
    },
  };
}

async function plainPollDelays(lab, { jobs, endOf }) {
  const delays = new Map();
  while (delays.size < jobs.length) {
    await sleep(PLAIN_POLL_MS);
    const live = new Set((await lab.terminal('squeue --me -h -o %A')).split('\n'));
    for (const { schedulerId, name } of jobs)
      if (!live.has(schedulerId) && !delays.has(name)) delays.set(name, Date.now() - endOf(name));
  }
  return [...delays.values()];
}

const spread = (delays) => `median ${time(median(delays))}, p95 ${time(percentile(delays, 0.95))}`;

async function measure(lab, count, gapMs, settleMs) {
  const runs = [];
  for (const options of Object.values(CONDITIONS))
    runs.push(startEndingJobs(lab, count, gapMs, { ...options, hasManyJobs: true }));
  const started = await Promise.all(runs);
  await sleep(settleMs);
  const [plain, ...delays] = await Promise.all([
    plainPollDelays(lab, started[0]),
    ...started.map((ending) => ending.letEnd().then(() => ending.delays())),
  ]);
  return delays.map((measured, position) => ({
    ...measured,
    condition: Object.keys(CONDITIONS)[position],
    baseline: `60 s poll: ${spread(plain)}`,
  }));
}

export default async function latency(lab) {
  // The lone jobs end further apart than the allowance for early polls, and out of step with the 2 s look.
  const [lone, stream] = await Promise.all([measure(lab, 7, 23_300, 0), measure(lab, 60, 1010, 20_000)]);
  for (const [position, { condition, exit, verdict, baseline }] of stream.entries()) {
    const exits = [...exit, ...lone[position].exit];
    const alone = lone[position];
    report({
      work: `A job ends → its exit code shows${condition}`,
      measured: spread(exits),
      baseline,
      target: 'median ≤ 2 s, p95 ≤ 3 s',
      isMet: median(exits) <= 2000 && percentile(exits, 0.95) <= 3000,
    });
    report({
      work: `A lone job ends → the verdict${condition}`,
      measured: spread(alone.verdict),
      baseline: alone.baseline,
      target: 'median ≤ 5 s',
      isMet: median(alone.verdict) <= 5000,
    });
    report({
      work: `One ends each second → the verdict${condition}`,
      measured: spread(verdict),
      baseline,
      target: 'p95 ≤ 25 s',
      isMet: percentile(verdict, 0.95) <= 25_000,
    });
  }
}
