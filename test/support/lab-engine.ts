import { chownSync, mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { startEngine } from './engine.ts';
import { lab } from './lab.ts';

/** `expect.poll` for concurrent tests, where the global one loses track of its test. */
export function eventually(check, timeout = 120_000) {
  return vi.waitFor(check, { timeout, interval: 400 });
}

/** A line of shell that waits until the test makes this file, though not for ever. */
export function awaitFile(name) {
  return `for _ in $(seq 600); do [ -e ${name} ] && break; sleep 0.5; done`;
}

/** One engine for a whole file of concurrent tests, with the shared lab as its cluster `lab`. */
export function engineOnLab(settings = {}) {
  vi.setConfig({ maxConcurrency: 16 });
  const app = startEngine({ closeWith: afterAll });
  let root;

  const addCluster = (name, more = {}, engine = app) =>
    engine.api.addCluster({
      name,
      settings: { connection: lab.connection, pollSeconds: 5, jobsFolder: join(root, '.jobs'), ...more },
    });
  beforeAll(async () => {
    root = await lab.workdir();
    await addCluster('lab', settings);
  });

  const giveToUser = (path) => {
    const { uid, gid } = statSync(root);
    chownSync(path, uid, gid);
    return path;
  };
  /** A folder of the lab's user. The lab shares our disk. */
  const newFolder = () => {
    const path = giveToUser(mkdtempSync(join(root, 'job-')));
    return {
      path,
      read: (name) => readFileSync(join(path, name), 'utf8'),
      write: (name, text = '') => {
        writeFileSync(join(path, name), text);
        return giveToUser(join(path, name));
      },
    };
  };
  const reaches = (job, expected) =>
    eventually(async () => {
      const details = await app.show(job);
      expect(details).toMatchObject(expected);
      return details;
    });

  return {
    ...app,
    addCluster,
    /** Another data folder with the same login, to which the lab's jobs are new. */
    async onAnotherComputer({ onTestFinished }, more) {
      const other = startEngine({ closeWith: onTestFinished });
      await addCluster('lab', more, other);
      return other;
    },
    newFolder,
    reaches,
    /** Submits in a new working folder. */
    start: async (script, request = {}, cluster = 'lab') => {
      const folder = newFolder();
      return { folder, job: await app.submit(cluster, script, { workdir: folder.path, ...request }) };
    },
    /** The job that a poll finds under this id. */
    found: (schedulerId, cluster = 'lab', engine = app) =>
      eventually(async () => {
        const jobs = await engine.api.listJobs({ cluster });
        const matching = jobs.filter((job) => job.schedulerId === schedulerId);
        expect(matching).toHaveLength(1);
        return matching[0];
      }),
  };
}
