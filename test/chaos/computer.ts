import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { apiOver } from '../../shared/api/client.ts';
import { isFinal } from '../../shared/model/job.ts';
import { spawnEngine } from '../support/engine-process.ts';
import { startRelay } from '../support/relay.ts';

/** With this, a process's time of day is off by what the file says. Its monotonic clock stays true, as a real one does. */
function clockFrom(file) {
  const library = readdirSync('/usr/lib')
    .map((name) => join('/usr/lib', name, 'faketime', 'libfaketimeMT.so.1'))
    .find(existsSync);
  if (!library) throw new Error('The chaos run needs Debian’s libfaketime.');
  return {
    LD_PRELOAD: library,
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_CACHE_DURATION: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    NO_FAKE_STAT: '1',
  };
}

/**
 * A user's computer: an engine with a clock and a network link of its own, watched through its deaths.
 * Like the command line, it repeats only calls that got no answer.
 */
export class Computer {
  /** Its own jobs by name, as last shown. */
  jobs = new Map();
  /** By name, every final state ever shown. */
  finalStates = new Map();
  everUnconfirmed = new Set();
  relay;
  #folder;
  #engine;
  #isClosed = false;

  api = apiOver(async (name, input) => {
    for (;;) {
      try {
        return await (await this.#engine).api[name](input);
      } catch (error) {
        if (error.failure?.code !== 'engine-gone' || this.#isClosed) throw error;
        await sleep(100);
      }
    }
  });

  constructor(folder) {
    this.#folder = folder;
  }

  async open(lab, settings) {
    mkdirSync(this.#folder, { mode: 0o700 });
    this.setClock('+0');
    this.relay = await startRelay(lab, this.#folder);
    this.#engine = this.#start();
    await this.api.addCluster({ name: 'lab', settings: { ...settings, connection: this.relay.connection } });
  }

  /** `offset` is such as `-1h`. */
  setClock(offset) {
    writeFileSync(`${this.#folder}.partial`, offset);
    renameSync(`${this.#folder}.partial`, `${this.#folder}.clock`);
  }

  async killAndRestart(meanwhile) {
    const engine = await this.#engine;
    this.#engine = engine
      .kill()
      .then(meanwhile)
      .then(() => this.#start());
    await this.#engine;
  }

  async close() {
    this.#isClosed = true;
    await this.#engine?.then((engine) => engine.kill()).catch(() => {});
    this.relay?.close();
  }

  async #start() {
    const clock = clockFrom(`${this.#folder}.clock`);
    const engine = await spawnEngine(this.#folder, (changes) => this.#see(changes), clock);
    this.#see(await engine.api.watch({}));
    return engine;
  }

  #see({ jobs = [] }) {
    for (const job of jobs.filter(({ origin }) => origin === 'jobdeck')) {
      this.jobs.set(job.name, job);
      if (job.state === 'unconfirmed') this.everUnconfirmed.add(job.name);
      if (isFinal(job.state))
        this.finalStates.set(job.name, new Set(this.finalStates.get(job.name)).add(job.state));
    }
  }
}
