// The limits on minutes (GrpTRESMins) of the user's associations, their parents and their QOS.
import type { Limit, ResetPeriod } from '../../../shared/model/allocation.ts';
import { commandLine } from '../../../shared/format/shell.ts';
import type { Target } from '../scheduler.ts';
import { tagged, taggedRecords, taggedSettings } from './commands.ts';
import { showFromAccounting } from './limits.ts';
import { flagsIn, halfLifeDaysOf, type Settings, type SiteConfig } from './site.ts';
import { countersIn } from './tres.ts';

const ASSOCIATION_COLUMNS = ['Cluster', 'Account', 'Partition', 'QOS', 'DefaultQOS'] as const;
const QOS_COLUMNS = ['Name', 'Flags', 'UsageFactor'] as const;
const RESET_PERIODS: ResetPeriod[] = ['daily', 'weekly', 'monthly', 'quarterly', 'yearly'];

export function showUsage(...selection: string[]): string {
  return commandLine(['scontrol', '--oneliner', 'show', 'assoc_mgr', ...selection]);
}

export function showOwnQos({ user }: Target): string {
  return tagged(
    'association',
    showFromAccounting('association', `user=${user}`, `format=${ASSOCIATION_COLUMNS.join()}`),
  );
}

export const SHOW_QOS_RULES = tagged('qos', showFromAccounting('qos', `format=${QOS_COLUMNS.join()}`));

/** What only slurmdbd tells. The controller has the limits and their use. */
export interface QosTerms {
  qosChoices: Record<(typeof ASSOCIATION_COLUMNS)[number], string>[];
  qosRules: Record<(typeof QOS_COLUMNS)[number], string>[];
}

export interface Budgets extends QosTerms {
  limits: Limit[];
  /** The user's own. `partition` is empty where it holds for all others. */
  associations: { account: string; partition: string; isDefault: boolean }[];
  /** Accounting did not answer, so the terms are earlier ones, or empty. */
  isPartial: boolean;
  /** The user's accounts whose own limits the site does not show. */
  hiddenAccounts: string[];
}

/** The controller writes `ada(1001)`. */
export function withoutId(name = ''): string {
  return name.replace(/\(\d+\)$/, '');
}

function enforcementOf({ AccountingStorageEnforce }: Settings): Limit['enforcement'] {
  const flags = flagsIn(AccountingStorageEnforce);
  return flags.includes('SAFE') ? 'hold' : flags.includes('LIMITS') ? 'stop' : 'none';
}

function isOpenTo({ AllowAccounts = 'ALL', DenyAccounts = '' }: Settings, lineage: string[]): boolean {
  const names = (list: string): boolean => list.split(',').some((name) => lineage.includes(name));
  return (AllowAccounts === 'ALL' || names(AllowAccounts)) && !names(DenyAccounts);
}

export function budgetsIn(
  stdout: string,
  { config, partitions }: SiteConfig,
  { traits }: Target,
  earlier?: QosTerms,
): Budgets {
  const records = taggedSettings(stdout, 'usage');
  const own = records.filter(({ UserName }) => UserName);
  const shared = new Map(records.filter((it) => it.Account && !it.UserName).map((it) => [it.Account!, it]));
  const accounts = [...new Set(own.map(({ Account }) => Account!))].toSorted();
  const lineageOf = (account: string): string[] =>
    account ? [account, ...lineageOf(withoutId(shared.get(account)?.ParentAccount))] : [];
  const told: QosTerms = {
    qosChoices: taggedRecords(stdout, 'association', ASSOCIATION_COLUMNS),
    qosRules: taggedRecords(stdout, 'qos', QOS_COLUMNS),
  };
  // Accounting has every association that the controller has, and always a QOS.
  const isPartial = own.length > 0 && (told.qosChoices.length === 0 || told.qosRules.length === 0);
  const terms = isPartial ? (earlier ?? told) : told;
  const { qosRules } = terms;
  const qosChoices = terms.qosChoices.filter(
    ({ Cluster }) => !traits.clusterName || Cluster === traits.clusterName,
  );

  const limitsOf = (record: Settings, owner: Pick<Limit, 'kind' | 'accounts'> & Partial<Limit>): Limit[] =>
    countersIn(record.GrpTRESMins).flatMap(({ tres, resource, limitHours, usedHours }) => {
      if (limitHours === null || owner.accounts.length === 0) return [];
      const { kind, account = null, qos = null, queue = null } = owner;
      return {
        id: [kind, account ?? qos, queue, resource].filter(Boolean).join('/'),
        account,
        qos,
        queue,
        resource,
        limitHours,
        usedHours,
        reservedHours: countersIn(record.GrpTRESRunMins).find((it) => it.tres === tres)?.usedHours ?? 0,
        enforcement: enforcementOf(config),
        halfLifeDays: halfLifeDaysOf(config),
        resets: RESET_PERIODS.find((it) => it === config.PriorityUsageResetPeriod?.toLowerCase()) ?? null,
        ...owner,
      };
    });

  const ofQos = (record: Settings): Limit[] => {
    const qos = withoutId(record.QOS);
    const reaches = (account: string): boolean =>
      qosChoices.some(({ Account, QOS }) => Account === account && QOS.split(',').includes(qos)) ||
      partitions.some((partition) => partition.QoS === qos && isOpenTo(partition, lineageOf(account)));
    const isKept = flagsIn(qosRules.find(({ Name }) => Name === qos)?.Flags).includes('NODECAY');
    return limitsOf(record, {
      kind: 'qos',
      qos,
      accounts: accounts.filter(reaches),
      ...(isKept && { halfLifeDays: null }),
    });
  };

  return {
    limits: [
      ...[...new Set(accounts.flatMap(lineageOf))].flatMap((account) =>
        limitsOf(shared.get(account) ?? {}, {
          kind: 'account',
          account,
          accounts: accounts.filter((name) => lineageOf(name).includes(account)),
        }),
      ),
      ...own.flatMap((record) =>
        limitsOf(record, {
          kind: 'user',
          account: record.Account!,
          queue: record.Partition || null,
          accounts: [record.Account!],
        }),
      ),
      ...records.filter(({ QOS }) => QOS).flatMap(ofQos),
    ],
    associations: own.map(({ Account, Partition, DefAssoc }) => ({
      account: Account!,
      partition: Partition ?? '',
      isDefault: DefAssoc === 'Yes',
    })),
    isPartial,
    qosChoices,
    qosRules,
    hiddenAccounts: accounts.filter((account) => !shared.has(account)),
  };
}
