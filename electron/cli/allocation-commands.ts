import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import {
  type Allocation,
  type AllocationReport,
  type Grant,
  GRANT_RESOURCES,
  grantOf,
  parseHours,
} from '../../shared/model/allocation.ts';
import {
  detailsOf,
  groupNotes,
  hoursText,
  outlookOf,
  titleOf,
  unitOf,
} from '../../shared/model/allocation-words.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print, printNotice, table } from './output.ts';
import { type ClusterOption, readClusters } from './readings.ts';
import { soleCluster } from './sole-cluster.ts';

type Listed = Allocation & { cluster: string };

const nameOf = (it: Allocation): string => (it.kind === 'grant' ? `${titleOf(it)} (${it.id})` : titleOf(it));

function describeAllocations(allocations: Listed[]): string {
  const rows = allocations.map((it) => [
    it.cluster,
    nameOf(it),
    unitOf(it.resource),
    ...[it.limitHours, it.usedHours, it.leftHours].map(hoursText),
    outlookOf(it) ?? '',
  ]);
  const details = allocations.map(
    (it) => `${it.cluster}, ${titleOf(it)}, ${unitOf(it.resource)}: ${detailsOf(it).join(' ')}`,
  );
  const header = ['CLUSTER', 'ALLOCATION', 'OF', 'LIMIT', 'USED', 'LEFT', 'OUTLOOK'];
  return [table([header, ...rows]), '', ...details].join('\n');
}

function printReports(options: JsonOption, reports: AllocationReport[]): void {
  const allocations = reports.flatMap(({ cluster, allocations: all }) =>
    all.map((it) => ({ cluster, ...it })),
  );
  const clusters = reports.map(({ cluster, checkedAt, error, notes }) => ({
    name: cluster,
    checkedAt,
    error,
    notes,
  }));
  for (const { name, notes } of clusters) for (const note of notes) printNotice(`${name}: ${note}`);
  print(options, { allocations, clusters }, () =>
    allocations.length > 0
      ? describeAllocations(allocations)
      : 'Jobdeck knows of no limit on your hours. If you were awarded some, enter them with `jobdeck grant add`.',
  );
}

async function printMembers(api: Api, options: JsonOption & ClusterOption, account: string): Promise<void> {
  const use = await api.groupUse({ cluster: await soleCluster(api, options.cluster), account });
  groupNotes(use).forEach(printNotice);
  const rows = use.members.map(({ user, usedHours }) => [
    user,
    ...GRANT_RESOURCES.map((resource) => hoursText(usedHours[resource] ?? 0)),
  ]);
  print(options, use, () =>
    table([['USER', ...GRANT_RESOURCES.map((it) => unitOf(it).toUpperCase())], ...rows]),
  );
}

async function readAllocations(api: Api, cluster: string): Promise<AllocationReport> {
  const { allocations } = await grantsOf(api, cluster);
  const [{ link }] = (await api.listClusters({ cluster })) as [Cluster];
  // A grant is counted from the jobs, so they must be up to date.
  if (allocations.length > 0 && link === 'connected') await api.refresh({ cluster });
  return api.listAllocations({ cluster, freshness: 'now' });
}

function allocation(options: JsonOption & ClusterOption & { members?: string }): Promise<void> {
  return withEngine(async (api) => {
    if (options.members !== undefined) return printMembers(api, options, options.members);
    printReports(
      options,
      await readClusters(
        api,
        options,
        (cluster) => readAllocations(api, cluster),
        ({ allocations }) => allocations.length === 0,
      ),
    );
  });
}

type GrantOptions = JsonOption & ClusterOption & Partial<Grant> & { from?: string; to?: string };

async function grantsOf(api: Api, cluster: string): Promise<AllocationReport> {
  const report = await api.listAllocations({ cluster, freshness: 'known' });
  return { ...report, allocations: report.allocations.filter(({ period }) => period), notes: [] };
}

/** Finds it on any cluster, unless one is named. */
async function findGrant(api: Api, id: string, named: string | undefined): Promise<Listed> {
  const found: Listed[] = [];
  for (const { name } of await api.listClusters({ cluster: named })) {
    const { allocations } = await grantsOf(api, name);
    found.push(...allocations.filter((it) => it.id === id).map((it) => ({ cluster: name, ...it })));
  }
  if (found.length === 1) return found[0]!;
  if (found.length > 1)
    throw problem('invalid', `Several clusters have a grant “${id}”.`, 'Choose one with --cluster.');
  throw problem(
    'not-found',
    `${named ? `${named} has` : 'You have'} no grant “${id}”.`,
    '`jobdeck allocation` shows their ids.',
  );
}

/** Without an id it makes a new grant. */
function saveGrant(
  id: string | undefined,
  { json, cluster: named, from, to, ...given }: GrantOptions,
): Promise<void> {
  return withEngine(async (api) => {
    const old = id === undefined ? null : await findGrant(api, id, named);
    const cluster = old?.cluster ?? (await soleCluster(api, named));
    const grant = {
      ...(old && grantOf(old)),
      ...given,
      ...(from && { firstDay: from }),
      ...(to && { lastDay: to }),
    } as Grant;
    const saved = await api.saveGrant({ cluster, id, grant });
    const counted = (await grantsOf(api, cluster)).allocations.find((it) => it.id === saved.id)!;
    print({ json }, { cluster, ...counted }, () => describeAllocations([{ cluster, ...counted }]));
  });
}

function removeGrant(id: string, options: GrantOptions): Promise<void> {
  return withEngine(async (api) => {
    const { cluster } = await findGrant(api, id, options.cluster);
    await api.removeGrant({ cluster, id });
    print(options, { id }, () => `Removed the grant ${id}.`);
  });
}

function hoursOption(text: string): number {
  const hours = parseHours(text);
  if (hours > 0) return hours;
  throw new InvalidArgumentError('Give a number above 0, such as 50000 or 50,000.');
}

function withGrantOptions(command: Command, isNew: boolean): Command {
  return command
    .addOption(
      new Option('--hours <number>', 'how many were awarded')
        .argParser(hoursOption)
        .makeOptionMandatory(isNew),
    )
    .addOption(new Option('--from <day>', 'its first day, such as 2027-01-01').makeOptionMandatory(isNew))
    .addOption(new Option('--to <day>', 'its last day').makeOptionMandatory(isNew))
    .addOption(
      new Option('--resource <kind>', 'what the hours are of (default: cpu)').choices(GRANT_RESOURCES),
    )
    .option('--account <name>', 'count only the jobs of this account');
}

export function addAllocationCommands(program: Command): void {
  program
    .command('allocation')
    .description('show how many hours are left, and when they run out')
    .option('--cluster <name>', 'only this cluster (default: all)')
    .option('--members <account>', 'show that account’s use by member instead')
    .option('--json', 'print JSON')
    .action(allocation);

  const grant = program.command('grant').description('enter hours that the scheduler holds no limit for');
  const subcommand = (usage: string, description: string): Command =>
    grant
      .command(usage)
      .description(description)
      .option('--cluster <name>', 'where the hours are spent (default: the grant’s, or your only cluster)')
      .option('--json', 'print JSON');
  withGrantOptions(subcommand('add', 'count your jobs against a grant'), true).action(
    (options: GrantOptions) => saveGrant(undefined, options),
  );
  withGrantOptions(subcommand('edit <grant>', 'change a grant'), false).action(saveGrant);
  subcommand('remove <grant>', 'forget a grant').action(removeGrant);
}
