import { setTimeout as sleep } from 'node:timers/promises';
import { apiOver } from '../../shared/client.ts';
import { isFinal } from '../../shared/job.ts';
import { spawnEngine } from '../support/engine-process.ts';

/** Watches an engine through its deaths. Like the command line, it repeats only calls that got no answer. */
export class SurvivingClient {
  /** Our jobs by name, as last shown. */
  jobs = new Map();
  /** By name, every final state ever shown. */
  finalStates = new Map();
  everUnconfirmed = new Set();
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
    this.#engine = this.#start();
  }

  async killAndRestart(pauseMs) {
    const engine = await this.#engine;
    this.#engine = engine
      .kill()
      .then(() => sleep(pauseMs))
      .then(() => this.#start());
    await this.#engine;
  }

  async close() {
    this.#isClosed = true;
    await (await this.#engine).kill();
  }

  async #start() {
    const engine = await spawnEngine(this.#folder, (changes) => this.#see(changes));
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
