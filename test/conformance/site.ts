import { posix } from 'node:path';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { ActivityLog } from '../../electron/connection/activity-log.ts';
import { Link } from '../../electron/connection/link.ts';
import { SecretVault } from '../../electron/connection/secret-vault.ts';
import { schedulersNamed } from '../../electron/schedulers/registry.ts';
import { clusterSettingsSchema } from '../../shared/model/cluster-settings.ts';
import { randomKey } from '../../shared/model/request.ts';
import { quote } from '../../shared/format/shell.ts';
import { startEngine } from '../support/engine.ts';
import { scratchFolder } from '../support/folders.ts';

export const bash = (...lines) => ['#!/bin/bash', ...lines, ''].join('\n');

/**
 * For the tests of one file: an engine with the host as its cluster `site`, and a terminal on that host.
 * Nothing is read from the local disk, so the host may be anywhere.
 */
export function siteAt({ connection, scheduler, resources = {}, patienceSeconds = 240, ...given }) {
  vi.setConfig({ maxConcurrency: 6, testTimeout: patienceSeconds * 2000 });
  const settings = clusterSettingsSchema.parse({ connection, pollSeconds: 5, lagSeconds: 30, ...given });
  const folder = scratchFolder();
  const secrets = new SecretVault(folder, null).of('terminal');
  const link = new Link({
    cluster: 'terminal',
    settings,
    activity: new ActivityLog(),
    secrets,
    folder,
    needsPerson: false,
  });
  const eventually = (check) => vi.waitFor(check, { timeout: patienceSeconds * 1000, interval: 700 });
  const terminal = async (script) => {
    const { status, stdout, stderr } = await link.run({ purpose: 'Test', script, timeoutSeconds: 120 });
    if (status !== 0) throw new Error(`${script} ended with ${status}: ${stderr}`);
    return stdout;
  };

  async function newFolder() {
    const path = (await terminal(`mktemp -d ${quote(site.root)}/job-XXXXXX`)).trim();
    const at = (name) => quote(posix.join(path, name));
    return {
      path,
      read: (name) => terminal(`cat ${at(name)} 2>/dev/null; true`),
      write: (name, text = '') => terminal(`printf %s ${quote(text)} >${at(name)}`),
    };
  }

  function withHelpers(app) {
    const send = async (script, request = {}) => {
      const folder = request.workdir ? null : await newFolder();
      const full = {
        script,
        workdir: folder?.path,
        ...request,
        resources: { ...resources, ...request.resources },
      };
      return { folder, ...(await app.api.submit({ cluster: 'site', key: randomKey(), request: full })) };
    };
    return {
      ...app,
      send,
      /** Submits in a new working folder, unless the request names one. */
      async start(script, request) {
        const sent = await send(script, request);
        expect(sent.refusal).toBeNull();
        return sent;
      },
      reaches: (job, expected) =>
        eventually(async () => {
          const details = await app.show(job);
          expect(details).toMatchObject(expected);
          return details;
        }),
      /** The job that a poll finds under the id that a submit command printed. */
      found: (printed) =>
        eventually(async () => {
          const number = Number.parseInt(printed);
          const jobs = (await app.api.listJobs({ cluster: 'site' })).filter(
            (job) => Number.parseInt(job.schedulerId) === number,
          );
          expect(jobs).toHaveLength(1);
          return jobs[0];
        }),
    };
  }

  /** Another engine with a data folder of its own. */
  async function newEngine(closeWith) {
    const app = withHelpers(startEngine({ closeWith }));
    await app.api.addCluster({
      name: 'site',
      scheduler,
      settings: { ...settings, jobsFolder: `${site.root}/.jobs` },
    });
    return app;
  }

  const site = {
    eventually,
    terminal,
    newFolder,
    newEngine,
    reopen: (app, closeWith) => withHelpers(startEngine({ folder: app.folder, closeWith })),
    /** Runs one of the driver's queries by itself. */
    ask: (query) => link.query(query),
    async submitFromTerminal(script) {
      const folder = await newFolder();
      await folder.write('job.sh', script);
      const printed = await terminal(`cd ${quote(folder.path)} && chmod +x job.sh && ${site.fixture.submit}`);
      return { folder, printed: printed.trim() };
    },
  };

  let closeEngine;
  beforeAll(async () => {
    await link.connect(null);
    site.root = (await terminal('mktemp -d ~/jobdeck-conformance-XXXXXX')).trim();
    site.app = await newEngine((close) => (closeEngine = close));
    const { scheduler: info, host } = await site.app.cluster('site');
    site.info = info;
    site.driver = schedulersNamed(info.kind)[0];
    site.target = {
      server: null,
      user: host.user,
      version: host.schedulerVersion,
      traits: { ...host.traits, ...settings.traits },
    };
    site.fixture = (await import(`./fixtures/${info.kind}.ts`)).default;
  });
  afterAll(async () => {
    const jobs = (await site.app?.api.listJobs({ cluster: 'site' })) ?? [];
    const ids = jobs.filter(({ origin }) => origin === 'jobdeck').map(({ id }) => id);
    if (ids.length > 0) await site.app.api.cancelJobs({ ids });
    await closeEngine?.();
    if (site.root) await terminal(`rm -rf ${quote(site.root)}; true`);
    await link.close();
  });
  return site;
}
