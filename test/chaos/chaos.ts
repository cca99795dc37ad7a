// Carries out a plan against a lab of its own, and collects what the judge needs.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isFinal } from '../../shared/job.ts';
import { ownLab } from '../support/own-lab.ts';
import { startRelay } from '../support/relay.ts';
import { SurvivingClient } from './client.ts';
import { judge, readRecords, readRuns, RECORD_FORMAT } from './judge.ts';
import { planChaos } from './plan.ts';

/** Ended jobs leave the queue within an outage, and sbatch gives up within one. */
const LAB_SETTINGS = ['MinJobAge=5', 'MessageTimeout=2'];
/** Only a stuck engine needs this long; the judge then finds its jobs unfinished. */
const PATIENCE_MS = 300_000;

async function until(test, signal, intervalMs = 10) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await test()) && Date.now() < deadline) await sleep(intervalMs, undefined, { signal });
}

/** Each resolves once it has mended what it broke. */
function faultsOf(lab, relay, client) {
  const daemon = (action, name, remedy) => async (ms) => {
    await lab.control(action, name);
    await sleep(ms);
    await lab.control(remedy, name);
  };
  return {
    'kill the engine': (ms) => client.killAndRestart(ms / 4),
    'cut the link': async (ms) => {
      relay.block();
      await sleep(ms / 2);
      relay.mend();
    },
    // The engine must notice by itself. What it sent into the silence arrives after it has moved on.
    'drop the link silently': async (ms) => {
      const line = relay.line();
      line?.hold();
      await until(() => !line || relay.line() !== line);
      await sleep(ms / 4);
      line?.deliver();
    },
    'stop slurmctld': daemon('stop', 'slurmctld', 'up'),
    'freeze slurmctld': daemon('freeze', 'slurmctld', 'thaw'),
    'stop slurmdbd': daemon('stop', 'slurmdbd', 'up'),
    'freeze slurmdbd': daemon('freeze', 'slurmdbd', 'thaw'),
  };
}

async function submitAndCancel(client, workdir, { key, ending, cancelAfterMs }, signal) {
  // A requeue by Slurm would be a second run that is not Jobdeck's doing.
  const script = `#!/bin/bash\n#SBATCH --no-requeue\necho "${key} $SLURM_JOB_ID" >>runs\n${ending}\n`;
  const cancel = async () => {
    await until(() => client.jobs.has(key), signal);
    await sleep(cancelAfterMs, undefined, { signal });
    await client.api.cancelJobs({ ids: [client.jobs.get(key).id] });
  };
  await Promise.all([
    client.api.submit({ cluster: 'lab', key, request: { script, name: key, workdir } }),
    cancelAfterMs !== null && cancel(),
  ]);
}

/** Asks by id, as a query by time leaves out jobs that were cancelled before they could start. */
async function slurmRecords(lab, shown, signal) {
  await until(async () => (await lab.admin('squeue', '--noheader').catch(String)) === '', signal, 1000);
  const lastId = Number(await lab.terminal('sbatch --parsable --hold --output=/dev/null --wrap=true'));
  await lab.admin('scancel', String(lastId));
  const ids = Array.from({ length: lastId }, (_, index) => index + 1).join(',');
  let records;
  // Accounting may show the last job's ending seconds before it has filed those that ran just before.
  const isFiled = ({ schedulerId, name }) =>
    schedulerId === null || records.some(({ id, key }) => id === schedulerId && key === name);
  await until(
    async () => {
      records = readRecords(await lab.admin('sacct', '-XnPD', `--jobs=${ids}`, '-o', RECORD_FORMAT));
      return (
        records.some(({ id, state }) => Number(id) === lastId && state === 'CANCELLED') &&
        shown.every(isFiled)
      );
    },
    signal,
    1000,
  );
  return records.filter(({ id }) => Number(id) !== lastId);
}

async function play(rounds, { lab, relay, client, log, signal }) {
  const workdir = lab.userFolder();
  const settings = { connection: relay.connection, pollSeconds: 5, jobsFolder: lab.userFolder() };
  await client.api.addCluster({ name: 'lab', settings });
  const faults = faultsOf(lab, relay, client);
  const stateOf = ({ key }) => client.jobs.get(key)?.state ?? 'waiting';
  const calls = [];
  const errors = [];
  for (const [round, { jobs, faults: strikes, strikeAfterJobs }] of rounds.entries()) {
    log(`Round ${round + 1} of ${rounds.length}: ${strikes.map(({ kind }) => kind).join(' and ')}`);
    for (const job of jobs)
      calls.push(
        submitAndCancel(client, workdir, job, signal).catch((error) =>
          errors.push(`failed call ${job.key}: ${error.message}`),
        ),
      );
    await until(() => jobs.filter((job) => stateOf(job) !== 'waiting').length >= strikeAfterJobs, signal);
    await Promise.all(
      strikes.map(({ kind, afterMs, lastsMs }) => sleep(afterMs, lastsMs).then(faults[kind])),
    );
    // Otherwise the next fault would strike an engine that is only backing off.
    await until(() => jobs.every((job) => stateOf(job) !== 'waiting'), signal);
  }

  log('Waiting for the last jobs to end');
  const planned = rounds.flatMap(({ jobs }) => jobs);
  const isSettled = (job) => isFinal(stateOf(job)) || client.jobs.get(job.key)?.needsDecision;
  await until(() => planned.every(isSettled), signal, 500);
  await Promise.all(calls);
  const records = await slurmRecords(lab, [...client.jobs.values()], signal);
  const jobs = await client.api.listJobs({});
  const runs = readRuns(readFileSync(join(workdir, 'runs'), 'utf8'));
  const verdict = judge({ planned, jobs, runs, records, finalStates: client.finalStates });
  const adopted = new Set(jobs.map(({ schedulerId }) => schedulerId));
  const tally = (words) =>
    Object.fromEntries([...Map.groupBy(words, String)].map(([w, all]) => [w, all.length]));
  return {
    ...verdict,
    passed: verdict.passed && errors.length === 0,
    findings: [...verdict.findings, ...errors],
    states: tally(jobs.map(({ state }) => state)),
    faults: tally(rounds.flatMap((round) => round.faults.map(({ kind }) => kind))),
    everUnconfirmed: client.everUnconfirmed.size,
    revokedCopies: records.filter(({ id }) => !adopted.has(id)).length,
  };
}

/** After a failure the lab's folder stays, with Slurm's logs and the engine's database. */
export async function runChaos({ seed, jobs, labName, log = () => {}, signal }) {
  const lab = ownLab(labName, LAB_SETTINGS);
  let relay, client, result;
  try {
    await lab.start();
    const dataFolder = join(lab.folder, 'jobdeck');
    mkdirSync(dataFolder, { mode: 0o700 });
    relay = await startRelay(lab, dataFolder);
    client = new SurvivingClient(dataFolder);
    result = await play(planChaos(seed, jobs), { lab, relay, client, log, signal });
    return { ...result, folder: lab.folder };
  } finally {
    await client?.close().catch(() => {});
    relay?.close();
    await (result?.passed ? lab.stop() : lab.control('down'));
  }
}
