// The limits that accounting sets on a user, an account and a QOS.
import { formatDuration, parseClock } from '../../../shared/format/duration.ts';
import { commandLine } from '../../../shared/format/shell.ts';
import { formatMegabytes, parseMegabytes } from '../../../shared/format/size.ts';
import { plural } from '../../../shared/format/words.ts';
import { amountText } from '../../../shared/model/allocation-words.ts';
import type { Target } from '../scheduler.ts';
import { tagged, taggedRecords } from './commands.ts';
import { resourceOf } from './tres.ts';

const TRES_NOUNS: Record<string, string> = { cpu: 'CPU', node: 'node', 'gres/gpu': 'GPU' };

/** `cpu=8,mem=4G` gives `8 CPUs, 4 GB of memory`. */
function amounts(tres: string): string {
  return tres
    .split(',')
    .map((entry) => {
      const [name = '', amount = ''] = entry.split('=');
      const megabytes = name === 'mem' ? parseMegabytes(amount) : null;
      if (megabytes) return `${formatMegabytes(megabytes)} of memory`;
      const noun = /^\d+$/.test(amount) && Object.hasOwn(TRES_NOUNS, name) && TRES_NOUNS[name];
      return noun ? plural(Number(amount), noun) : `${amount} ${name.replace(/^gres\//, '')}`;
    })
    .join(', ');
}

/** `billing=60000`, in minutes, gives `1,000 billing hours`. */
function hours(tres: string): string {
  return tres
    .split(',')
    .map((entry) => {
      const [name = '', minutes = ''] = entry.split('=');
      const { resource, units } = resourceOf(name);
      const amount = name === 'mem' ? parseMegabytes(minutes) : Number(minutes);
      return amount === null || Number.isNaN(amount)
        ? `${minutes} ${name} minutes`
        : amountText(amount / 60 / units, resource);
    })
    .join(', ');
}

const jobs = (count: string): string => plural(Number(count), 'job');
const time = (clock: string): string => formatDuration(parseClock(clock) ?? 0);

/** By sacctmgr's column. */
const SHARED_LIMITS = {
  MaxWall: (value: string) => `${time(value)} for one job`,
  MaxTRES: (value: string) => `${amounts(value)} for one job`,
  MaxTRESPerNode: (value: string) => `${amounts(value)} on one node`,
  GrpJobs: (value: string) => `${jobs(value)} running in all`,
  GrpTRES: (value: string) => `${amounts(value)} in use in all`,
  GrpTRESMins: (value: string) => `a budget of ${hours(value)}`,
  GrpTRESRunMins: (value: string) => `${hours(value)} booked by running jobs`,
  GrpWall: (value: string) => `${time(value)} of run time in all`,
};
const ASSOCIATION_LIMITS = {
  MaxJobs: (value: string) => `${jobs(value)} running`,
  MaxSubmit: (value: string) => `${jobs(value)} in the queue`,
  ...SHARED_LIMITS,
};
const QOS_LIMITS = {
  MaxJobsPU: (value: string) => `${jobs(value)} running for each user`,
  MaxSubmitPU: (value: string) => `${jobs(value)} in the queue for each user`,
  MaxTRESPU: (value: string) => `${amounts(value)} in use for each user`,
  MaxJobsPA: (value: string) => `${jobs(value)} running for each account`,
  MaxTRESPA: (value: string) => `${amounts(value)} in use for each account`,
  ...SHARED_LIMITS,
};

export type LimitName = keyof typeof ASSOCIATION_LIMITS | keyof typeof QOS_LIMITS;
/** Those that are set, in words. */
export type Limits = Partial<Record<LimitName, string>>;

const ASSOCIATION_COLUMNS = [
  'Cluster',
  'Account',
  'User',
  'Partition',
  'QOS',
  ...Object.keys(ASSOCIATION_LIMITS),
];
const QOS_COLUMNS = ['Name', ...Object.keys(QOS_LIMITS)];

export function showFromAccounting(...words: string[]): string {
  return commandLine(['jd_briefly', 'sacctmgr', '--noheader', '--parsable2', 'show', ...words]);
}

/** Needs `WITH_TIMEOUT`, as do the other commands here. They print nothing where there is no accounting. */
export function showAssociations({ user }: Target): string {
  return tagged(
    'association',
    showFromAccounting('association', `user=${user}`, `format=${ASSOCIATION_COLUMNS.join(',')}`),
  );
}

/** The limits that all users of the account in `$account` share. */
export const SHOW_ACCOUNT = tagged(
  'association',
  `${showFromAccounting('association', 'user=', `format=${ASSOCIATION_COLUMNS.join(',')}`)} account="$account"`,
);

export const SHOW_QOS = tagged('qos', showFromAccounting('qos', `format=${QOS_COLUMNS.join(',')}`));

function inWords(record: Record<string, string>, wording: Record<string, (value: string) => string>): Limits {
  return Object.fromEntries(
    Object.entries(wording).flatMap(([name, word]) => (record[name] ? [[name, word(record[name])]] : [])),
  );
}

export interface Association {
  account: string;
  /** Empty for the account as a whole, as is `partition` where it holds for all. */
  user: string;
  partition: string;
  qos: string[];
  limits: Limits;
}

/** One database may serve several clusters. */
export function associationsIn(stdout: string, { server, traits }: Target): Association[] {
  const cluster = server ?? traits.clusterName;
  return taggedRecords(stdout, 'association', ASSOCIATION_COLUMNS)
    .filter((record) => !cluster || record.Cluster === cluster)
    .map((record) => ({
      account: record.Account!,
      user: record.User!,
      partition: record.Partition!,
      qos: record.QOS!.split(',').filter(Boolean),
      limits: inWords(record, ASSOCIATION_LIMITS),
    }));
}

export function qosLimitsIn(stdout: string): Map<string, Limits> {
  return new Map(
    taggedRecords(stdout, 'qos', QOS_COLUMNS).map((record) => [record.Name!, inWords(record, QOS_LIMITS)]),
  );
}
