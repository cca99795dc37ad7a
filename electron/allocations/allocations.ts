// Each cluster's limits and grants. The scheduler is asked only when someone wants to know, and never by the poll.
import type {
  AllocationReport,
  Allocation,
  Cost,
  Grant,
  GroupUse,
  Limit,
} from '../../shared/model/allocation.ts';
import { groupAccounts, MAX_GRANTS } from '../../shared/model/allocation.ts';
import { dayText } from '../../shared/model/allocation-words.ts';
import { accountOn } from '../../shared/model/cluster.ts';
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import type { Freshness } from '../../shared/model/freshness.ts';
import { randomKey } from '../../shared/model/request.ts';
import { type AskedCluster, limitsOf, targetOf } from '../jobs/cluster-context.ts';
import { ThrottledQuery } from '../queries/throttled-query.ts';
import type { Reports } from '../reports/reports.ts';
import type { Charge, KeptAllocationReply, AllocationReply, PlanInput } from '../schedulers/scheduler.ts';
import { ClusterNotes } from '../store/cluster-notes.ts';
import type { Db } from '../store/database.ts';
import { costOf, plainCharge, type PlannedJob } from './cost.ts';
import { countGrant, overlaps, type StoredGrant } from './grants.ts';
import { ownSpending, type OwnUse } from './own-use.ts';
import { type Mark, measuredSpending, nextReset, runsOutAt, withMark } from './spending.ts';

const RECOUNT_MS = 10_000;
/** An answer with a hole is not relied on for as long as a whole one. */
const SOONER: Record<Freshness, Freshness> = { known: 'known', hourly: 'recent', recent: 'now', now: 'now' };

/** What the scheduler last said. It is stored, so that it can be shown without a connection. */
interface Reading extends Pick<AllocationReply, 'limits' | 'accounts' | 'notes'> {
  at: number;
  /** By the limit's id. */
  marks: Record<string, Mark[]>;
  lastWhole?: KeptAllocationReply;
}

interface Questions {
  reply: ThrottledQuery<AllocationReply>;
  /** By account. */
  groups: Map<string, ThrottledQuery<GroupUse>>;
  /** So that history is not summed up again for each edit of the form, or each queue. */
  counted?: { key: string; report: Promise<AllocationReport> };
}

export class Allocations {
  readonly #readings: ClusterNotes<Reading>;
  readonly #grants: ClusterNotes<StoredGrant[]>;
  readonly #reports: Pick<Reports, 'useOf'>;
  readonly #questions = new WeakMap<AskedCluster, Questions>();

  constructor(db: Db, reports: Pick<Reports, 'useOf'>) {
    this.#readings = new ClusterNotes(db, 'limits');
    this.#grants = new ClusterNotes(db, 'grants');
    this.#reports = reports;
  }

  async report(cluster: AskedCluster, freshness: Freshness): Promise<AllocationReport> {
    await this.#refresh(cluster, freshness);
    return this.#count(cluster);
  }

  /**
   * The most that a job can cost in the queue and account that it names, and what is left there.
   * However many jobs or queues are priced, the scheduler is asked once. Null where jobs cost nothing.
   */
  async costOf(
    cluster: AskedCluster,
    job: PlannedJob,
    freshness: Freshness = 'recent',
  ): Promise<Cost | null> {
    const { scheduler, record } = cluster;
    const grants = this.grants(cluster);
    if (!scheduler.info.hasQueue && grants.length === 0) return null;
    await this.#refresh(cluster, freshness);
    const questions = this.#questionsOf(cluster);
    const reply = questions.reply.answer;
    const key = JSON.stringify([
      this.#readings.get(record.name)?.at,
      grants,
      Math.floor(Date.now() / RECOUNT_MS),
    ]);
    if (questions.counted?.key !== key) questions.counted = { key, report: this.#count(cluster) };
    const { allocations, checkedAt, notes } = await questions.counted.report;
    const charge = (input: PlanInput): Charge =>
      reply?.charge(input) ?? plainCharge(job.plan.description, scheduler);
    const { maxRunSeconds } = limitsOf(cluster, job.input.request);
    const cost = costOf(job, { charge, allocations, maxRunSeconds, checkedAt: reply && checkedAt });
    return { ...cost, notes: [...cost.notes, ...(reply ? notes : [])] };
  }

  async groupUse(cluster: AskedCluster, named: string): Promise<GroupUse> {
    const { scheduler, record } = cluster;
    if (!scheduler.allocations)
      throw problem(
        'invalid',
        `On ${record.name} (${scheduler.info.label}), Jobdeck cannot read a group’s use.`,
        'A report shows your own.',
      );
    const { reply, groups } = this.#questionsOf(cluster);
    const { accounts: own, limits, groupUse } = await answerOf(reply, 'hourly');
    const [account, accounts] = [accountOn(scheduler.info, named), groupAccounts(own, limits)];
    if (!accounts.includes(account))
      throw problem(
        'not-found',
        `You have no account “${named}” on ${record.name}.`,
        accounts.length > 0 ? `Choose one of: ${accounts.join(', ')}.` : 'The cluster keeps no accounts.',
        'account',
      );
    const question = groups.get(account) ?? new ThrottledQuery(() => cluster.link.query(groupUse(account)));
    groups.set(account, question);
    return answerOf(question, 'now');
  }

  grants(cluster: AskedCluster): StoredGrant[] {
    return (this.#grants.get(cluster.record.name) ?? []).map((grant) => asMatched(cluster, grant));
  }

  /** With an id, it replaces that grant. */
  saveGrant(cluster: AskedCluster, grant: Grant, id?: string): string {
    const others = id === undefined ? this.grants(cluster) : this.#grantsWithout(cluster, id);
    const rival = others.find((other) => overlaps(other, asMatched(cluster, grant)));
    if (rival)
      throw problem(
        'invalid',
        `A grant for the same account and resource runs from ${dayText(rival.firstDay)} to ${dayText(rival.lastDay)}.`,
        'Change that one, or choose other dates.',
        'firstDay',
      );
    if (others.length >= MAX_GRANTS)
      throw problem('invalid', `A cluster can have ${MAX_GRANTS} grants.`, 'Remove one that has ended.');
    const saved = { ...grant, id: id ?? randomKey().slice(0, 6) };
    const all = [...others, saved].toSorted((a, b) => b.lastDay.localeCompare(a.lastDay));
    this.#grants.save(cluster.record.name, all);
    return saved.id;
  }

  removeGrant(cluster: AskedCluster, id: string): void {
    this.#grants.save(cluster.record.name, this.#grantsWithout(cluster, id));
  }

  #grantsWithout(cluster: AskedCluster, id: string): StoredGrant[] {
    const grants = this.grants(cluster);
    if (grants.some((grant) => grant.id === id)) return grants.filter((grant) => grant.id !== id);
    throw problem('not-found', `${cluster.record.name} has no grant “${id}”.`, 'List its allocations again.');
  }

  #questionsOf(cluster: AskedCluster): Questions {
    const questions = this.#questions.get(cluster) ?? {
      reply: new ThrottledQuery(() => this.#read(cluster)),
      groups: new Map(),
    };
    this.#questions.set(cluster, questions);
    return questions;
  }

  async #refresh(cluster: AskedCluster, freshness: Freshness): Promise<void> {
    if (!cluster.scheduler.allocations || cluster.link.state !== 'connected') return;
    const { reply } = this.#questionsOf(cluster);
    await reply.refresh(reply.answer?.isPartial ? SOONER[freshness] : freshness);
  }

  async #count(cluster: AskedCluster): Promise<AllocationReport> {
    const { scheduler, record } = cluster;
    const reading = this.#readings.get(record.name);
    const accounts = reading?.accounts ?? [];
    const now = Date.now();
    const ownUse: OwnUse = (...span) => this.#reports.useOf(record.name, ...span);
    const holder = scheduler.info.hasQueue ? scheduler.info.label : 'This machine';
    return {
      cluster: record.name,
      allocations: await Promise.all([
        ...(reading?.limits ?? []).map((limit) => withOutlook(ownUse, limit, reading!, now)),
        ...this.grants(cluster).map((grant) => countGrant(ownUse, grant, now, accounts)),
      ]),
      accounts,
      checkedAt: reading && new Date(reading.at).toISOString(),
      error: this.#questionsOf(cluster).reply.error,
      notes: scheduler.allocations
        ? (reading?.notes ?? [])
        : [`${holder} holds no limit on hours that Jobdeck can read.`],
    };
  }

  async #read(cluster: AskedCluster): Promise<AllocationReply> {
    const { name } = cluster.record;
    const before = this.#readings.get(name);
    const query = cluster.scheduler.allocations!(targetOf(cluster, null), before?.lastWhole);
    const reply = await cluster.link.query(query);
    const { limits, accounts, notes, isPartial, kept } = reply;
    const at = Date.now();
    const marks = Object.fromEntries(
      limits.map((it) => [it.id, withMark(before?.marks[it.id] ?? [], it, at)]),
    );
    const lastWhole = isPartial ? before?.lastWhole : { at, kept };
    this.#readings.save(name, { at, limits, accounts, notes, marks, lastWhole });
    return reply;
  }
}

/** With its account as the scheduler writes it. */
function asMatched<Its extends Grant>({ scheduler }: AskedCluster, grant: Its): Its {
  return { ...grant, account: grant.account && accountOn(scheduler.info, grant.account) };
}

async function answerOf<Answer>(question: ThrottledQuery<Answer>, freshness: Freshness): Promise<Answer> {
  await question.refresh(freshness);
  if (question.error) throw new JobdeckError(question.error);
  return question.answer!;
}

async function withOutlook(
  ownUse: OwnUse,
  limit: Limit,
  { at, marks }: Reading,
  now: number,
): Promise<Allocation> {
  const spending =
    measuredSpending(marks[limit.id] ?? [], limit, at) ?? (await ownSpending(ownUse, limit, 0, now));
  return {
    ...limit,
    leftHours: Math.max(0, limit.limitHours - limit.usedHours),
    spending,
    runsOutAt: runsOutAt(limit, spending, at, nextReset(limit.resets, at)),
    period: null,
    caveats: [],
  };
}
