// What Slurm charges for one run of a job, and to which limits.
import type { Amounts, Limit } from '../../../shared/model/allocation.ts';
import type { Description } from '../../../shared/model/scheduler-status.ts';
import { plural } from '../../../shared/format/words.ts';
import { inWholeMinutes } from '../notation.ts';
import type { Charge, PlanInput } from '../scheduler.ts';
import type { Budgets } from './budgets.ts';
import { optionsInLine, readHeader } from './directives.ts';
import { foreignInfluences } from './influences.ts';
import { type JobSize, sizeOn } from './job-size.ts';
import { NEXT_COMPONENT, parseOptions, valuesOf } from './options.ts';
import { plan } from './plan.ts';
import { flagsIn, type Settings, type SiteConfig } from './site.ts';
import { billingOf, resourceOf } from './tres.ts';
import { limitOf } from './values.ts';

type Options = Map<string, string>;

/** Of the options that bear on the cost, those that a component takes from the one before it. */
const INHERITED = new Set(['account', 'qos', 'time', 'mem']);

/** The options of each component as sbatch gets them. Those on the command line hold for all. */
function componentsOf(input: PlanInput): { components: Options[]; hasForeignSize: boolean } {
  const { header, argv } = plan(input);
  const { options, lines, laterLines } = readHeader(['#!/bin/sh', ...header].join('\n'));
  const flags = valuesOf(parseOptions(argv.slice(1, argv.indexOf(input.wrapperPath))));
  const components: Options[] = [new Map(options)];
  for (const { name, value } of laterLines.flatMap(optionsInLine)) {
    const last = components.at(-1)!;
    if (NEXT_COMPONENT.test(name)) components.push(new Map([...last].filter(([its]) => INHERITED.has(its))));
    else {
      if (name.startsWith('mem-per-')) last.delete('mem');
      last.set(name, value);
    }
  }
  const hasForeignSize =
    !options.has('ignore-pbs') && foreignInfluences(lines).some(([, fields]) => fields.length > 0);
  return { components: components.map((own) => new Map([...own, ...flags])), hasForeignSize };
}

function combined(all: Amounts[], combine: (a: number, b: number) => number): Amounts {
  const result: Amounts = {};
  for (const [resource, amount = 0] of all.flatMap((amounts) => Object.entries(amounts)))
    result[resource] = combine(result[resource] ?? 0, amount);
  return result;
}

function partitionsOf({ partitions }: SiteConfig, names: string | null): Settings[] {
  return partitions.filter(({ PartitionName, Default }) =>
    names === null ? Default === 'YES' : names.split(',').includes(PartitionName!),
  );
}

/** Its size on each kind of node that could run it. */
function sizesOf(site: SiteConfig, options: Options, partitions: Settings[]): JobSize[] {
  const { config, nodeKinds } = site;
  const sizes = partitions.flatMap((partition) =>
    nodeKinds
      .filter((kind) => kind.partition === partition.PartitionName)
      .map((kind) => {
        const size = sizeOn(options, { config, partition, kind });
        const billing = billingOf(size.held, partition.TRESBillingWeights, flagsIn(config.PriorityFlags));
        return { ...size, held: new Map([...size.held, ['billing', billing]]) };
      }),
  );
  return sizes.some(({ fits }) => fits) ? sizes.filter(({ fits }) => fits) : sizes;
}

function amountsOf({ held }: JobSize): Amounts {
  return Object.fromEntries(
    Array.from(held, ([tres, amount]) => {
      const { resource, units } = resourceOf(tres);
      return [resource, amount / units];
    }),
  );
}

function secondsOf(options: Options, partitions: Settings[]): number | null {
  const given = limitOf(options.get('time') ?? '');
  if (given) return inWholeMinutes(given);
  const usual = ({ DefaultTime = '', MaxTime = '' }: Settings): number =>
    (options.has('time') ? null : limitOf(DefaultTime)) ?? limitOf(MaxTime) ?? Infinity;
  const longest = Math.max(...partitions.map(usual));
  return Number.isFinite(longest) ? longest : null;
}

/** An association for the partition takes the place of the one for all. */
function forPartition<Row>(rows: Row[], partitionOf: (row: Row) => string, name?: string): Row | undefined {
  return rows.find((row) => partitionOf(row) === name) ?? rows.find((row) => partitionOf(row) === '');
}

function defaultQos({ qosChoices }: Budgets, account: string | null, partition: Settings): string | null {
  const rows = qosChoices.filter(({ Account }) => Account === account);
  const row = forPartition(rows, ({ Partition }) => Partition, partition.PartitionName);
  return row ? row.DefaultQOS || (/^[^,]+$/.test(row.QOS) ? row.QOS : 'normal') : null;
}

/** The first QOS with a limit on a resource puts all other limits on that resource out of force. */
function limitsFor(
  budgets: Budgets,
  account: string | null,
  qos: string | null,
  partition: Settings,
): Limit[] {
  const { limits, qosRules, associations } = budgets;
  const order = [partition.QoS, qos];
  if (flagsIn(qosRules.find(({ Name }) => Name === qos)?.Flags).includes('OVERPARTQOS')) order.reverse();
  const ofQos = order.flatMap((name) => limits.filter((limit) => limit.kind === 'qos' && limit.qos === name));
  const rows = associations.filter((association) => association.account === account);
  const own = forPartition(rows, (row) => row.partition, partition.PartitionName);
  const ofAccount = limits.filter(
    ({ kind, accounts, queue }) =>
      accounts.includes(account ?? '') &&
      (kind === 'account' || (kind === 'user' && (queue ?? '') === own?.partition)),
  );
  return [...ofQos, ...ofAccount].filter(
    (limit) => (ofQos.find(({ resource }) => resource === limit.resource) ?? limit) === limit,
  );
}

/** One component of a job, which has its own partition, account, QOS and time limit. */
interface Component extends Pick<Charge, 'seconds' | 'factor' | 'checkedFactor' | 'isCeiling' | 'limitIds'> {
  sizes: JobSize[];
  account: string | null;
  qos: string | null;
}

/** The probe learns the default account only from accounting, which the controller can stand in for. */
function usualAccount({ associations }: Budgets): string | null {
  const [sole, ...others] = new Set(associations.map(({ account }) => account));
  return (
    associations.find(({ isDefault }) => isDefault)?.account ?? (others.length === 0 ? sole : null) ?? null
  );
}

/** Null where the nodes of its partition are not known. */
function componentOf(
  site: SiteConfig,
  budgets: Budgets,
  options: Options,
  usual: Pick<Description, 'queue' | 'account'>,
): Component | null {
  const partitions = partitionsOf(site, options.get('partition') ?? usual.queue);
  const sizes = sizesOf(site, options, partitions);
  if (sizes.length === 0) return null;
  const account = (options.get('account') ?? usual.account)?.toLowerCase() ?? usualAccount(budgets);
  const qos = options.get('qos')?.toLowerCase() ?? defaultQos(budgets, account, partitions[0]!);
  const rules = budgets.qosRules.find(({ Name }) => Name === qos);
  const factor = rules?.UsageFactor ? Number(rules.UsageFactor) : 1;
  return {
    sizes,
    account,
    qos,
    seconds: secondsOf(options, partitions),
    factor,
    checkedFactor: flagsIn(rules?.Flags).includes('USAGEFACTORSAFE') ? factor : 1,
    isCeiling: (rules !== undefined || !budgets.isPartial) && !sizes.some(({ maySpread }) => maySpread),
    limitIds: partitions
      .flatMap((partition) => limitsFor(budgets, account, qos, partition))
      .map(({ id }) => id),
  };
}

function notesOn(components: Component[], { associations }: Budgets): string[] {
  const sizes = components.flatMap((component) => component.sizes);
  const terms = new Set(components.map(({ account, qos, seconds }) => [account, qos, seconds].join()));
  const spread = sizes.find(({ maySpread }) => maySpread);
  return [
    sizes.some(({ isWholeNode }) => isWholeNode) && 'It is charged for whole nodes.',
    components.some(({ sizes: kinds }) => new Set(kinds.map(({ held }) => held.get('billing'))).size > 1) &&
      'That is on the dearest nodes that it may get.',
    spread &&
      `That is on ${plural(spread.held.get('node')!, 'node')}. It costs more if Slurm spreads its tasks further.`,
    ...new Set(
      components.map(({ qos, factor }) => factor !== 1 && `QOS ${qos} charges ${factor} times the usual.`),
    ),
    terms.size > 1 &&
      'Its components differ in time, account or QOS, so all are counted at the longest and dearest, against each limit.',
    associations.length > 0 &&
      components.some(({ account }) => account === null) &&
      'Jobdeck does not know which account it would be charged to.',
  ].filter((note) => typeof note === 'string');
}

export function chargeOf(site: SiteConfig, budgets: Budgets, input: PlanInput): Charge {
  const { description, server } = plan(input);
  const unknown = (why: string): Charge => ({
    held: null,
    seconds: null,
    factor: 1,
    checkedFactor: 1,
    isCeiling: false,
    accounts: [],
    limitIds: [],
    notes: [why],
  });
  if (server !== null && server !== input.target.traits.clusterName)
    return unknown(`Jobdeck has not read the prices of the cluster ${server}.`);
  const { components, hasForeignSize } = componentsOf(input);
  if (hasForeignSize) return unknown('Slurm takes its size from lines that were written for PBS or LSF.');
  // The first component's partition is not handed on.
  const parts = components.map((options, position) =>
    componentOf(site, budgets, options, position === 0 ? description : { ...description, queue: null }),
  );
  if (!parts.every((part) => part !== null)) return unknown('The nodes of its partition are not known.');

  const most = (field: 'seconds' | 'factor' | 'checkedFactor'): number =>
    Math.max(...parts.map((part) => part[field] ?? Infinity));
  const dearest = parts.map(({ sizes }) => combined(sizes.map(amountsOf), Math.max));
  return {
    held: combined(dearest, (a, b) => a + b),
    seconds: most('seconds') < Infinity ? most('seconds') : null,
    factor: most('factor'),
    checkedFactor: most('checkedFactor'),
    isCeiling: parts.every(({ isCeiling }) => isCeiling),
    accounts: [...new Set(parts.flatMap(({ account }) => account ?? []))],
    limitIds: [...new Set(parts.flatMap(({ limitIds }) => limitIds))],
    notes: notesOn(parts, budgets),
  };
}
