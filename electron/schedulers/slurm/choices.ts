import {
  type ClusterChoices,
  NO_CHOICES,
  openUnless,
  type QueueChoice,
} from '../../../shared/model/capacity.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import type { Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { WITH_TIMEOUT } from '../with-timeout.ts';
import template from './choices.sh?raw';
import { CLEAN_ENVIRONMENT, requireAnswer, serverOption, tagged, taggedRecords } from './commands.ts';
import { associationsIn, showAssociations } from './limits.ts';
import { isOpenTo, reservationsIn, showReservations } from './reservations.ts';
import { limitOf } from './values.ts';

const PARTITION_COLUMNS = ['name', 'state', 'time', 'size', 'cpuLimit', 'nodes', 'cpus', 'memory'] as const;

const CLOSED_STATES: Record<string, string> = { drain: 'draining', inact: 'inactive' };

/** The controller keeps a copy of the accounts, so sshare answers while accounting is down. */
export function showShares(server: string | null): string {
  const options = ['--Users', '--noheader', '--parsable2', '--format=Account,FairShare'];
  return tagged('share', commandLine(['jd_briefly', 'sshare', ...serverOption(server), ...options]));
}

export function sharesIn(stdout: string): Map<string, string> {
  const records = taggedRecords(stdout, 'share', ['account', 'fairShare']);
  return new Map(records.map(({ account, fairShare }) => [account.trim(), fairShare]));
}

/** sinfo gives a row for each kind of node in a partition. */
function partitionsIn(stdout: string): QueueChoice[] {
  const byName = Map.groupBy(taggedRecords(stdout, 'partition', PARTITION_COLUMNS), ({ name }) => name);
  return Array.from(byName, ([name, kinds]) => {
    const { state, time, size, cpuLimit } = kinds[0]!;
    const largest = (field: 'cpus' | 'memory'): number =>
      Math.max(...kinds.map((kind) => Number.parseInt(kind[field]) || 0));
    const nodes = kinds.reduce((sum, kind) => sum + (Number(kind.nodes) || 0), 0);
    return {
      name: name.replace(/\*$/, ''),
      isDefault: name.endsWith('*'),
      ...openUnless(state === 'up' ? null : (CLOSED_STATES[state] ?? state)),
      maxSeconds: limitOf(time),
      maxCpus: Math.min(largest('cpus'), Number(cpuLimit) || Infinity) || null,
      maxMemoryMb: largest('memory') || null,
      maxNodes: Math.min(nodes, Number(size.split('-').at(-1)) || Infinity) || null,
    };
  });
}

export function choices(target: Target): Query<ClusterChoices> {
  const { server, user } = target;
  const format = '--format=partition|%P|%a|%l|%s|%B|%D|%c|%m';
  return {
    purpose: 'List partitions, accounts, QOS and reservations',
    script: fillShell(template, {
      environment: CLEAN_ENVIRONMENT,
      withTimeout: WITH_TIMEOUT,
      sinfo: commandLine(['sinfo', ...serverOption(server), '--noheader', '--exact', '--noconvert', format]),
      showShares: showShares(server),
      showAssociations: showAssociations(target),
      showReservations: showReservations(server),
    }),
    schedulerCalls: 4,
    parse: (output) => {
      const stdout = requireAnswer('sinfo', output);
      const associations = associationsIn(stdout, target);
      const accounts = [
        ...new Set([...sharesIn(stdout).keys(), ...associations.map(({ account }) => account)]),
      ];
      const groups = taggedRecords(stdout, 'groups', ['names'])[0]?.names.split(' ') ?? [];
      return {
        ...NO_CHOICES,
        queues: partitionsIn(stdout),
        accounts,
        qos: [...new Set(associations.flatMap(({ qos }) => qos))],
        reservations: reservationsIn(stdout)
          .filter((reservation) => isOpenTo(reservation, user, accounts, groups))
          .map(({ name }) => name),
      };
    },
  };
}
