import { isDeepStrictEqual } from 'node:util';
import {
  type Cluster,
  type ClusterSettings,
  clusterSettingsSchema,
  LOCAL_CLUSTER,
} from '../../shared/cluster.ts';
import { problem } from '../../shared/failure.ts';
import type { Ask } from '../../shared/prompt.ts';
import { randomKey } from '../../shared/request.ts';
import { plural } from '../../shared/words.ts';
import { Link, type LinkOptions } from '../connection/link.ts';
import type { SecretVault } from '../connection/secret-vault.ts';
import { hasEnded } from '../monitor/summary.ts';
import { schedulersNamed, withoutScheduler } from '../schedulers/registry.ts';
import type { Scheduler } from '../schedulers/scheduler.ts';
import type { ClusterRecord } from '../store/records.ts';
import { ClusterSession, type SessionContext } from './cluster-session.ts';
import { checkJobsFolder, survey } from './survey.ts';

function newRecord(name: string, scheduler: Scheduler, settings: ClusterSettings): ClusterRecord {
  return {
    name,
    key: randomKey().slice(0, 8),
    scheduler: scheduler.info.kind,
    settings,
    host: null,
    needsPerson: false,
    checkedAt: null,
    accountedUntil: null,
  };
}

type LinkContext = Pick<LinkOptions, 'activity' | 'folder'> & { vault: SecretVault };

/** The user's clusters, each with its running session. */
export class Clusters {
  readonly #context: SessionContext;
  readonly #links: LinkContext;
  readonly #sessions = new Map<string, ClusterSession>();
  /** Logins being tried for a cluster that is added or changed, by its lower-cased name. */
  readonly #trials = new Map<string, Link>();

  constructor(context: SessionContext, links: LinkContext) {
    this.#context = context;
    this.#links = links;
    if (context.store.all().length === 0) {
      // This computer's own disk shows files at once.
      context.store.save(
        newRecord(
          LOCAL_CLUSTER,
          withoutScheduler,
          clusterSettingsSchema.parse({ connection: { kind: 'local' }, lagSeconds: 0 }),
        ),
      );
    }
    const records = context.store.all();
    records.forEach(({ scheduler }) => schedulersNamed(scheduler));
    for (const record of records)
      this.#start(record, this.#link(record.name, record.settings, record.needsPerson));
  }

  all(): ClusterSession[] {
    return [...this.#sessions.values()];
  }

  views(): Cluster[] {
    return this.all().map((session) => session.view);
  }

  get(name: string): ClusterSession {
    const session = this.#sessions.get(name.toLowerCase());
    if (session) return session;
    const names = this.all().map(({ record }) => record.name);
    throw problem(
      'not-found',
      `There is no cluster named “${name}”.`,
      `Choose one of: ${names.join(', ')}; or add it first.`,
      'cluster',
    );
  }

  async add(
    name: string,
    settings: ClusterSettings,
    kind: string | undefined,
    ask: Ask | null,
  ): Promise<Cluster> {
    if (this.#sessions.has(name.toLowerCase())) {
      throw problem(
        'invalid',
        `There is already a cluster named “${name}”.`,
        'Choose another name, or change that cluster’s settings.',
        'name',
      );
    }
    const session = await this.#tryLogin(
      name,
      settings,
      kind === undefined ? null : schedulersNamed(kind),
      ask,
      async (found) => ({
        ...newRecord(name, found.scheduler, settings),
        host: found.host,
      }),
    );
    await session.monitor.refresh();
    return session.view;
  }

  /** A new way of connecting is tried first, so that a typing slip does not cost the working login. */
  async update(name: string, settings: ClusterSettings, ask: Ask | null): Promise<Cluster> {
    const session = this.get(name);
    const before = session.record.settings;
    if (session.record.name === LOCAL_CLUSTER && settings.connection.kind !== 'local') {
      throw problem(
        'invalid',
        'This computer cannot be turned into a remote cluster.',
        'Add a cluster instead.',
      );
    }
    if (
      isDeepStrictEqual(before.connection, JSON.parse(JSON.stringify(settings.connection))) &&
      before.setup === settings.setup
    ) {
      session.update({ settings });
      session.monitor.reschedule();
      return session.view;
    }
    const replacement = await this.#tryLogin(
      session.record.name,
      settings,
      [session.scheduler],
      ask,
      async ({ host }) => {
        await session.close();
        return { ...session.record, settings, host };
      },
    );
    return replacement.view;
  }

  async remove(name: string): Promise<void> {
    const session = this.get(name);
    const { ledger, store } = this.#context;
    if (session.record.name === LOCAL_CLUSTER)
      throw problem('invalid', 'This computer cannot be removed.', 'It does nothing while it has no jobs.');
    const unwatchable = session.scheduler.info.hasQueue
      ? []
      : ledger.recent(session.record.name).filter((job) => !hasEnded(job));
    if (unwatchable.length > 0) {
      throw problem(
        'invalid',
        `${session.record.name} has ${plural(unwatchable.length, 'live job')} that only Jobdeck keeps track of.`,
        'Cancel or delete them first.',
      );
    }
    this.#sessions.delete(name.toLowerCase());
    await session.close();
    store.remove(session.record.name);
    session.link.secrets.forget();
    ledger.forgetCluster(session.record.name);
    this.#context.onChange();
  }

  async close(): Promise<void> {
    await Promise.all([...this.all(), ...this.#trials.values()].map((open) => open.close()));
  }

  #link(cluster: string, settings: ClusterSettings, needsPerson = false): Link {
    const { vault, ...rest } = this.#links;
    return new Link({ cluster, settings, needsPerson, secrets: vault.of(cluster), ...rest });
  }

  #start(record: ClusterRecord, link: Link): ClusterSession {
    const session = new ClusterSession(record, link, this.#context);
    this.#sessions.set(record.name.toLowerCase(), session);
    this.#context.onChange();
    return session;
  }

  /** The login that proved the settings becomes the session's own, so nobody signs in twice. */
  async #tryLogin(
    name: string,
    settings: ClusterSettings,
    wanted: Scheduler[] | null,
    ask: Ask | null,
    makeRecord: (found: Awaited<ReturnType<typeof survey>>) => Promise<ClusterRecord>,
  ): Promise<ClusterSession> {
    const key = name.toLowerCase();
    if (this.#trials.has(key))
      throw problem(
        'invalid',
        `A login to “${name}” is already being tried.`,
        'Wait for it to finish.',
        'name',
      );
    const link = this.#link(name, settings);
    this.#trials.set(key, link);
    try {
      await link.connect(ask);
      const found = await survey(link, wanted);
      await checkJobsFolder(link, found.host, settings);
      const record = { ...(await makeRecord(found)), needsPerson: link.needsPerson };
      this.#context.store.save(record);
      return this.#start(record, link);
    } catch (error) {
      await link.close();
      if (!this.#sessions.has(key)) link.secrets.forget();
      throw error;
    } finally {
      this.#trials.delete(key);
    }
  }
}
