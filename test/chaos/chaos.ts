// Carries out a plan against a lab of its own, and collects what the judge needs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isFinal } from '../../shared/model/job.ts';
import { ownLab } from '../support/own-lab.ts';
import { Computer } from './computer.ts';
import { mountDisks } from './disks.ts';
import { faultsOf } from './faults.ts';
import { judge, readRecords, readRuns, RECORD_FORMAT } from './judge.ts';
import { planChaos } from './plan.ts';
import { submitStrangers, touchedStrangers } from './strangers.ts';
import { until } from './until.ts';
import {
  relaunchedIn,
  releaseUnlaunched,
  runsFile,
  runWorkflow,
  submitAndCancel,
  unlaunchedIn,
} from './work.ts';

/** Ended jobs leave the queue within an outage, sbatch gives up within one, and a requeued job is held back for 15 s. */
const settingsOf = (folder) => [
  'MinJobAge=5',
  'MessageTimeout=2',
  `AuthInfo=socket=${folder}/munge/socket,cred_expire=15`,
];

const tally = (words) =>
  Object.fromEntries([...Map.groupBy(words, String)].map(([word, all]) => [word, all.length]));

/** Asks by id, as a query by time leaves out jobs that were cancelled before they could start. */
async function slurmRecords({ lab, signal }, shown) {
  const isIdle = (names) => names.split('\n').every((name) => ['', 'stranger'].includes(name));
  await until(async () => isIdle(await lab.admin('squeue', '-ho', '%j').catch(String)), signal, 1000);
  const [lastId] = await submitStrangers(lab, 1);
  await lab.admin('scancel', lastId);
  const ids = Array.from({ length: Number(lastId) }, (_, index) => index + 1).join(',');
  let records;
  // Accounting may show the last job's ending seconds before it has filed those that ran just before.
  const isFiled = ({ schedulerId, name }) =>
    schedulerId === null ||
    records.some(({ id, name: filed }) => id.split('_')[0] === schedulerId && filed === name);
  await until(
    async () => {
      records = readRecords(await lab.admin('sacct', '-XnPD', `--jobs=${ids}`, '-o', RECORD_FORMAT));
      return records.some(({ id, state }) => id === lastId && state === 'CANCELLED') && shown.every(isFiled);
    },
    signal,
    1000,
  );
  return records;
}

/** Each array comes with its tasks. */
async function jobsOn({ api }) {
  const withTasks = async (job) => ({ ...job, tasks: (await api.listTasks({ id: job.id })).tasks });
  const jobs = await api.listJobs({});
  return Promise.all(jobs.map((job) => (job.taskCounts && job.origin === 'jobdeck' ? withTasks(job) : job)));
}

async function play(rounds, scene, log) {
  const { lab, disks, computers, facts, signal } = scene;
  const faults = faultsOf(scene);
  const shown = ({ key, computer }) => computers[computer].jobs.get(key);
  const stateOf = (job) => shown(job)?.state ?? 'waiting';
  const calls = [];
  const errors = [];
  const workflows = [];
  const begin = (key, work) =>
    calls.push(work.catch((error) => errors.push(`failed call ${key}: ${error.message}`)));
  for (const [number, round] of rounds.entries()) {
    const { jobs, workflow, faults: strikes, strikeAfterJobs } = round;
    log(`Round ${number + 1} of ${rounds.length}: ${strikes.map(({ kind }) => kind).join(' and ')}`);
    facts.planned.push(...jobs);
    begin(
      workflow.key,
      runWorkflow(scene, workflow).then((result) => workflows.push(result)),
    );
    for (const job of jobs) begin(job.key, submitAndCancel(scene, job));
    await until(() => jobs.filter((job) => stateOf(job) !== 'waiting').length >= strikeAfterJobs, signal);
    await Promise.all(
      strikes.map(({ kind, afterMs, lastsMs }) => sleep(afterMs).then(() => faults[kind](lastsMs, round))),
    );
    // Otherwise the next fault would strike an engine that is only backing off.
    await until(() => jobs.every((job) => stateOf(job) !== 'waiting'), signal);
  }

  log('Waiting for the last jobs to end');
  const isSettled = (job) => isFinal(stateOf(job)) || shown(job)?.needsDecision;
  const releasing = setInterval(() => void releaseUnlaunched(lab).catch(() => {}), 3000);
  try {
    await until(() => facts.planned.every(isSettled), signal, 500);
    await Promise.all(calls);
  } finally {
    clearInterval(releasing);
  }
  const records = await slurmRecords(
    scene,
    facts.planned.flatMap((job) => shown(job) ?? []),
  );
  const listed = (await Promise.all(computers.map(jobsOn))).flat();
  const own = listed.filter(({ origin, partOf }) => origin === 'jobdeck' && !partOf);
  const verdict = judge({
    ...facts,
    workflows,
    jobs: own,
    outside: listed.filter(({ origin }) => origin === 'outside'),
    touched: [...facts.touched, ...(await touchedStrangers(lab, facts.strangers))],
    runs: readRuns(readFileSync(runsFile(disks), 'utf8')),
    records,
    unlaunched: unlaunchedIn(lab),
    relaunched: relaunchedIn(lab),
    finalStates: new Map(computers.flatMap(({ finalStates }) => [...finalStates])),
  });
  return {
    ...verdict,
    passed: verdict.passed && errors.length === 0,
    findings: [...verdict.findings, ...errors],
    states: tally(own.map(({ state }) => state)),
    faults: tally(rounds.flatMap((round) => round.faults.map(({ kind }) => kind))),
    work: {
      arrays: facts.planned.filter(({ taskCodes }) => taskCodes).length,
      'requeued jobs': own.filter(({ attempts }) => attempts > 1).length,
      'jobs from the second computer': facts.planned.filter(({ computer }) => computer === 1).length,
      workflows: workflows.length,
      'workflows started on both computers': workflows.filter(({ endings }) => endings.length > 1).length,
      strangers: facts.strangerCount,
    },
    everUnconfirmed: computers.reduce((sum, { everUnconfirmed }) => sum + everUnconfirmed.size, 0),
  };
}

/** After a failure the lab's folder stays, with Slurm's logs and the engines' databases. */
export async function runChaos({ seed, jobs, labName, log = () => {}, signal }) {
  const lab = ownLab(labName, settingsOf(ownLab(labName).folder));
  const computers = ['first', 'second'].map((name) => new Computer(join(lab.folder, name)));
  const facts = {
    planned: [],
    dropped: [],
    onFullDisk: [],
    purged: [],
    strangers: [],
    strangerCount: 0,
    touched: [],
  };
  let disks, result;
  try {
    await lab.start();
    disks = await mountDisks(lab);
    const settings = { pollSeconds: 5, lagSeconds: 20, jobsFolder: disks.jobsFolder };
    for (const computer of computers) await computer.open(lab, settings);
    result = await play(planChaos(seed, jobs), { lab, disks, computers, facts, signal }, log);
    return { ...result, folder: lab.folder };
  } finally {
    for (const computer of computers) await computer.close();
    await disks?.unmount();
    await (result?.passed ? lab.stop() : lab.control('down'));
  }
}
