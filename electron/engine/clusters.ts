import { isDeepStrictEqual } from 'node:util';
import { type Cluster, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import {
  type ClusterSettings,
  clusterSettingsSchema,
  DEFAULT_KEEP_DAYS,
} from '../../shared/model/cluster-settings.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Ask } from '../../shared/api/prompt.ts';
import { randomKey } from '../../shared/model/request.ts';
import { plural } from '../../shared/format/words.ts';
import { Link, type LinkOptions } from '../connection/link.ts';
import type { SecretVault } from '../connection/secret-vault.ts';
import { hasEnded } from '../jobs/summary.ts';
import { schedulersNamed, withoutScheduler } from '../schedulers/registry.ts';
import type { Scheduler } from '../schedulers/scheduler.ts';
import type { ClusterRecord } from '../store/records.ts';
import { formerNames } from '../submission/project-names.ts';
import { ClusterSession, type SessionContext } from './cluster-session.ts';
import { checkJobsFolder, requireSameUser, type Survey, survey } from './survey.ts';
import { LoginChecks } from './login-checks.ts';
import { policyOf } from '../jobs/policy.ts';

function newRecord(name: string, scheduler: Scheduler, settings: ClusterSettings): ClusterRecord {
  return {
    name,
    key: randomKey().slice(0, 8),
    scheduler: scheduler.info.kind,
    settings: { ...settings, keepDays: settings.keepDays ?? DEFAULT_KEEP_DAYS },
    host: null,
    needsPerson: false,
    checkedAt: null,
    accountedUntil: null,
    projectNames: {},
  };
}

function withSettings(record: ClusterRecord, settings: ClusterSettings): Partial<ClusterRecord> {
  const all = new Set([...(record.formerJobsFolders ?? []), record.settings.jobsFolder]);
  all.delete(settings.jobsFolder);
  return { settings, formerJobsFolders: [...all] };
}

/** Whether the open login serves for both. */
export function isSameLogin(one: ClusterSettings, other: ClusterSettings): boolean {
  const loginOf = ({ connection, setup }: ClusterSettings): unknown =>
    JSON.parse(JSON.stringify({ ...connection, reconnect: undefined, setup }));
  return isDeepStrictEqual(loginOf(one), loginOf(other));
}

export interface Caller {
  /** Prompts that client's user; null for a script, which has none. */
  ask: Ask | null;
  /** Aborts when the client goes. */
  gone: AbortSignal;
}

type LinkContext = Pick<LinkOptions, 'activity' | 'folder'> & { vault: SecretVault };

function refuseEndingTerminals({ record, link }: ClusterSession): void {
  if (link.openChannels === 0) return;
  throw problem(
    'invalid',
    `This would end the login to ${record.name}, on which ${link.openChannels === 1 ? 'a terminal or command is' : 'terminals or commands are'} still open.`,
    'Close them, and try again.',
  );
}

/** The user's clusters, each with its running session. */
export class Clusters {
  readonly #context: SessionContext;
  readonly #links: Omit<LinkContext, 'vault'>;
  readonly #vault: SecretVault;
  readonly #sessions = new Map<string, ClusterSession>();
  readonly loginChecks = new LoginChecks();

  constructor(context: SessionContext, { vault, ...links }: LinkContext) {
    this.#context = context;
    this.#links = links;
    this.#vault = vault;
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
    for (const record of context.store.all().filter(({ projectNames }) => !projectNames))
      context.store.save({ ...record, projectNames: formerNames(context.store.projectFolders(record.name)) });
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
    caller: Caller,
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
      caller,
      async (found) => ({
        ...newRecord(name, found.scheduler, settings),
        host: found.host,
      }),
    );
    await session.monitor.refresh();
    return session.view;
  }

  /** A new way of connecting is tried first, so that a typing slip does not cost the working login. */
  async update(name: string, settings: ClusterSettings, caller: Caller): Promise<Cluster> {
    const session = this.get(name);
    const before = session.record.settings;
    if (session.record.name === LOCAL_CLUSTER && settings.connection.kind !== 'local') {
      throw problem(
        'invalid',
        'This computer cannot be turned into a remote cluster.',
        'Add a cluster instead.',
      );
    }
    if (isSameLogin(before, settings)) {
      if (settings.jobsFolder !== before.jobsFolder) {
        await session.signIn(caller.ask);
        await checkJobsFolder(session.link, session.host, settings);
        // It may have been removed meanwhile.
        this.get(name);
      }
      session.link.changeSettings(settings);
      session.update(withSettings(session.record, settings));
      session.monitor.settingsChanged();
      return session.view;
    }
    refuseEndingTerminals(session);
    const replacement = await this.#tryLogin(
      session.record.name,
      settings,
      [session.scheduler],
      caller,
      async ({ host }) => {
        requireSameUser(session, host);
        await session.close();
        return { ...session.record, ...withSettings(session.record, settings), host };
      },
    );
    return replacement.view;
  }

  /** Lends `check` a login with settings that are not saved. */
  tryOut<Proof>(
    name: string,
    settings: ClusterSettings,
    { gone }: Caller,
    check: (link: Link) => Promise<Proof>,
  ): Promise<Proof> {
    const link = this.#link(name, settings);
    const prove = (): Promise<Proof> => check(link).finally(() => link.close());
    return this.loginChecks.run(name, { link, gone, prove, adopt: async (proof) => proof });
  }

  /** Throws for a cluster that must stay. */
  removable(name: string): ClusterSession {
    const session = this.get(name);
    const { repository } = this.#context;
    if (session.record.name === LOCAL_CLUSTER)
      throw problem('invalid', 'This computer cannot be removed.', 'It does nothing while it has no jobs.');
    refuseEndingTerminals(session);
    const unwatchable = policyOf(session.scheduler).tracksJobs
      ? []
      : repository.recent(session.record.name).filter((job) => !hasEnded(job));
    if (unwatchable.length > 0) {
      throw problem(
        'invalid',
        `${session.record.name} has ${plural(unwatchable.length, 'live job')} that only Jobdeck keeps track of.`,
        'Cancel or delete them first.',
      );
    }
    return session;
  }

  async remove(name: string): Promise<void> {
    await this.loginChecks.stop(name);
    const session = this.removable(name);
    const { repository, store } = this.#context;
    this.#sessions.delete(name.toLowerCase());
    await session.close();
    store.remove(session.record.name);
    session.secrets.forget();
    repository.forgetCluster(session.record.name);
    this.#context.onChange();
  }

  async close(): Promise<void> {
    await this.loginChecks.close();
    await Promise.all(this.all().map((session) => session.close()));
  }

  #link(cluster: string, settings: ClusterSettings, needsPerson = false): Link {
    return new Link({ cluster, settings, needsPerson, secrets: this.#vault.of(cluster), ...this.#links });
  }

  #start(record: ClusterRecord, link: Link): ClusterSession {
    const session = new ClusterSession(record, link, this.#vault.of(record.name), this.#context);
    this.#sessions.set(record.name.toLowerCase(), session);
    this.#context.onChange();
    return session;
  }

  /** The login that proved the settings becomes the session's own, so nobody signs in twice. */
  async #tryLogin(
    name: string,
    settings: ClusterSettings,
    wanted: Scheduler[] | null,
    { ask, gone }: Caller,
    makeRecord: (found: Survey) => Promise<ClusterRecord>,
  ): Promise<ClusterSession> {
    const link = this.#link(name, settings);
    const prove = async (): Promise<Survey> => {
      await link.connect(ask);
      const found = await survey(link, wanted);
      await checkJobsFolder(link, found.host, settings);
      return found;
    };
    const adopt = async (found: Survey): Promise<ClusterSession> => {
      const record = { ...(await makeRecord(found)), needsPerson: link.needsPerson };
      this.#context.store.save(record);
      return this.#start(record, link);
    };
    return this.loginChecks.run(name, { link, gone, prove, adopt }).catch(async (error: unknown) => {
      await link.close();
      if (!this.#sessions.has(name.toLowerCase())) this.#vault.of(name).forget();
      throw error;
    });
  }
}
