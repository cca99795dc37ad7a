import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { randomKey } from '../../shared/model/request.ts';
import { spawnEngine } from './engine-process.ts';
import { startEngine } from './engine.ts';
import { scratchFolder } from './folders.ts';
import { ownLab } from './own-lab.ts';
import { startRelay } from './relay.ts';

/** `expect.poll` for concurrent tests, where the global one loses track of its test. */
export const eventually = (check) => vi.waitFor(check, { timeout: 160_000, interval: 400 });

/** Starts a requeued job, which Slurm would hold back for two minutes, and waits until `hasRun` passes. */
export async function startRequeued(lab, id, hasRun) {
  // slurmd drops a job that is launched in the same second in which its last attempt was ended.
  await sleep(1000);
  await eventually(async () => {
    // Slurm holds a job that has failed to launch.
    await lab.admin('scontrol', 'release', id).catch(() => {});
    await lab.admin('scontrol', 'update', `job=${id}`, 'StartTime=now').catch(() => {});
    hasRun();
  });
}

/** A lab that is up for the tests of one file. */
export function labForFile(name, settings) {
  vi.setConfig({ maxConcurrency: 6, testTimeout: 300_000 });
  const lab = ownLab(name, settings);
  beforeAll(() => lab.start());
  afterAll(() => lab.stop());
  return lab;
}

/** For scripts and the setup line: `gate NAME` waits until the test opens it. */
const gateFunction = (folder) =>
  `gate() { : >"${folder}/$1.reached"; while [ -d ${folder} ] && [ ! -e "${folder}/$1.open" ]; do sleep 0.3; done; }`;

/**
 * One test's engine, with `lab` as its cluster of that name, reached through a relay.
 * `setup` is shell code for the login shell, where `$here` is the working folder and `first` is true once.
 * A `killable` engine is a process of its own, which `stop` ends with SIGKILL.
 */
export async function openSite(lab, { onTestFinished }, { setup = '', killable = false, ...settings } = {}) {
  const folder = scratchFolder();
  const workdir = lab.userFolder();
  const relay = await startRelay(lab, folder);
  const path = (name) => join(workdir, name);
  const read = (name) => (existsSync(path(name)) ? readFileSync(path(name), 'utf8') : '');
  const lines = (name) => read(name).split('\n').filter(Boolean);
  writeFileSync(
    path('setup.sh'),
    [
      `here=${workdir}`,
      'first() { command mkdir "$here/first" 2>/dev/null; }',
      gateFunction(workdir),
      setup,
    ].join('\n'),
  );

  let engine;
  const site = {
    folder,
    workdir,
    relay,
    path,
    read,
    lines,
    write: (name, text = '') => writeFileSync(path(name), text),
    remove: (name) => rmSync(path(name)),
    open: (gate) => site.write(`${gate}.open`),
    reached: (gate) => eventually(() => expect(existsSync(path(`${gate}.reached`)), gate).toBe(true)),
    get api() {
      return engine.api;
    },
    async start() {
      engine = killable ? await spawnEngine(folder) : startEngine({ folder, closeWith: () => {} });
    },
    stop: () => (killable ? engine.kill() : engine.close()),

    /** Each run of the script adds its Slurm id to `runs(name)`. */
    request: (name, body = '', directives = []) => ({
      name,
      workdir,
      script: [
        '#!/bin/bash',
        ...directives.map((directive) => '#SBATCH '.concat(directive)),
        gateFunction(workdir),
        `echo $SLURM_JOB_ID >>${name}.runs`,
        `${body}\n`,
      ].join('\n'),
    }),
    submit: async (...job) =>
      (await site.api.submit({ cluster: 'lab', key: randomKey(), request: site.request(...job) })).job,
    /** For a submission whose answer may never come. */
    send: (...job) => void site.submit(...job).catch(() => {}),
    runs: (name) => lines(`${name}.runs`),
    /** Waits until our one job of this name matches. */
    reaches: (name, expected) =>
      eventually(async () => {
        const jobs = await site.api.listJobs({ cluster: 'lab' });
        const named = jobs.filter((job) => job.origin === 'jobdeck' && job.name === name);
        expect(named, named.map(({ state, reason }) => `${state}: ${reason}`).join()).toMatchObject([
          expected,
        ]);
        return named[0];
      }),
    cluster: async (cluster = 'lab') => (await site.api.listClusters({ cluster }))[0],
    clusterReaches: (expected) =>
      eventually(async () => expect(await site.cluster()).toMatchObject(expected)),
    refresh: () => site.api.refresh({ cluster: 'lab' }),
    /** What the controller has of the jobs that were submitted from here. */
    async queue(name) {
      const rows = await lab.admin(
        'squeue',
        '-h',
        '-t',
        'all',
        '-S',
        'i',
        `--name=${name}`,
        '-o',
        '%A %T %Z',
      );
      return rows
        .split('\n')
        .map((row) => row.split(' '))
        .filter((row) => row[2] === workdir)
        .map(([id, state]) => ({ id, state }));
    },
    queueReaches: (name, states) =>
      eventually(async () => {
        const rows = await site.queue(name);
        expect(rows.map(({ state }) => state)).toEqual(states);
        return rows;
      }),
  };
  await site.start();
  onTestFinished(async () => {
    await site.stop();
    relay.close();
  });
  await site.api.addCluster({
    name: 'lab',
    settings: {
      connection: relay.connection,
      pollSeconds: 5,
      jobsFolder: path('.jobs'),
      setup: `. ${path('setup.sh')}`,
      ...settings,
    },
  });
  return site;
}

/** Shell code that runs `body` for every submission. */
export const insteadOfSbatch = (body) => `sbatch() { ${body}; }`;

export const containing = (text) => expect.stringContaining(text);
export const warningOf = (text) => ({ warnings: expect.arrayContaining([containing(text)]) });
