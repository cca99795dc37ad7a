// How each fault is brought about. Each resolves once it has mended what it broke.
import { appendFileSync, globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isFinal } from '../../shared/model/job.ts';
import { submitStrangers, touchedStrangers } from './strangers.ts';
import { until } from './until.ts';

/** Longer than Jobdeck waits for a folder. */
const HANG_MS = 11_000;
/** Longer than an sbatch that has outlived its connection takes. */
const IN_FLIGHT_MS = 3000;

async function queueOf(lab) {
  const lines = await lab.admin('squeue', '--noheader', '--format=%A %j %o');
  return Array.from(lines.matchAll(/^(\d+) (\S+) (.*)$/gm), ([, id, name, script]) => ({ id, name, script }));
}

/** `facts` collects what the judge must know of the damage. */
export function faultsOf({ lab, disks, computers, facts, signal }) {
  const [first] = computers;
  const { relay } = first;
  const stateOf = ({ key, computer }) => computers[computer].jobs.get(key)?.state ?? 'waiting';
  const unfinished = () => facts.planned.filter((job) => !isFinal(stateOf(job))).map(({ key }) => key);
  const daemon = (action, name, remedy) => async (ms) => {
    await lab.control(action, name);
    await sleep(ms);
    await lab.control(remedy, name);
  };

  /** While both computers are away. */
  async function unwatched(work) {
    for (const computer of computers) computer.relay.block();
    await first.killAndRestart(() => sleep(IN_FLIGHT_MS).then(work));
    for (const computer of computers) computer.relay.mend();
  }

  async function loseState() {
    const endless = new Set(facts.planned.filter(({ isEndless }) => isEndless).map(({ key }) => key));
    const isLeft = ({ name }) => endless.has(name) || name === 'stranger';
    await until(async () => (await queueOf(lab)).every(isLeft), signal, 500);
    facts.touched.push(...(await touchedStrangers(lab, facts.strangers)));
    const lost = (await queueOf(lab)).filter(({ name }) => endless.has(name));
    const ids = lost.map(({ id }) => Number(id));
    const [lastId] = await submitStrangers(lab, 1);
    await lab.admin('scancel', '--name=stranger');
    await lab.control('stop', 'slurmctld');
    for (const file of globSync(join(lab.folder, 'state', 'job_state*'))) rmSync(file);
    appendFileSync(join(lab.folder, 'extra.conf'), `FirstJobId=${Math.min(...ids)}\n`);
    await lab.control('up');
    facts.dropped.push(...lost.map(({ name }) => name));
    facts.strangers = await submitStrangers(lab, Number(lastId) - Math.min(...ids));
    facts.strangerCount += facts.strangers.length;
    if (!lost.every(({ id }) => facts.strangers.includes(id))) throw new Error('The ids were not reused.');
  }

  return {
    'kill the engine': (ms) => first.killAndRestart(() => sleep(ms / 4)),
    'cut the link': async (ms) => {
      relay.block();
      await sleep(ms / 2);
      relay.mend();
    },
    // The engine must notice by itself. What it sent into the silence arrives after it has moved on.
    'drop the link silently': async (ms) => {
      const line = relay.line();
      line?.hold();
      await until(() => !line || relay.line() !== line, signal);
      await sleep(ms / 4);
      line?.deliver();
    },
    'stop slurmctld': daemon('stop', 'slurmctld', 'up'),
    'freeze slurmctld': daemon('freeze', 'slurmctld', 'thaw'),
    'stop slurmdbd': daemon('stop', 'slurmdbd', 'up'),
    'freeze slurmdbd': daemon('freeze', 'slurmdbd', 'thaw'),
    // It is left an hour behind the cluster's, so that an engine which waits out the step gets no further.
    'step the clock': async (ms) => {
      first.setClock('+1h');
      await sleep(ms / 2);
      first.setClock('-1h');
    },
    'hang a file system': async (ms) => {
      disks.hang();
      await sleep(HANG_MS + ms / 2);
      disks.resume();
    },
    'fill a file system': async (ms) => {
      facts.onFullDisk.push(...unfinished());
      await disks.fill();
      await sleep(ms / 2);
      await disks.empty();
    },
    // As a site's purge would, it spares what jobs in the queue are using.
    'purge job folders': (ms) =>
      unwatched(async () => {
        await sleep(ms / 2);
        facts.purged.push(...unfinished());
        const queue = await queueOf(lab);
        for (const folder of globSync(join(disks.jobsFolder, '*', '{jobs,inbox}', '*')))
          if (!queue.some(({ script }) => script.startsWith(`${folder}/`)))
            rmSync(folder, { recursive: true, force: true });
      }),
    // One of the held jobs has a cancel waiting when a stranger takes its id.
    'reuse ids': async (_ms, { jobs }) => {
      const held = jobs.filter(({ isHeld }) => isHeld);
      await until(() => held.every((job) => stateOf(job) === 'held'), signal);
      relay.block();
      await first.api.cancelJobs({ ids: [first.jobs.get(held[0].key).id] });
      await unwatched(loseState);
    },
  };
}
