import type { Capacity, NodeCapacity } from '../../../shared/model/capacity.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import type { Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { WITH_TIMEOUT } from '../with-timeout.ts';
import template from './capacity.sh?raw';
import { sharesIn, showShares } from './choices.ts';
import { CLEAN_ENVIRONMENT, listNodes, requireAnswer, taggedRecords } from './commands.ts';
import { gpusIn } from './gres.ts';
import { associationsIn, type Limits, qosLimitsIn, SHOW_QOS, showAssociations } from './limits.ts';

const NODE_COLUMNS = [
  'NodeList',
  'PartitionName',
  'StateLong',
  'CPUsState',
  'Memory',
  'Gres',
  'GresUsed',
] as const;

/** A suffix of `*` is a node that does not respond, and `$` one in maintenance. One that is powered down wakes up. */
const TAKES_JOBS = /^(idle|mixed|allocated|completing|planned)[-+~#%!@^]?$/;

/** sinfo gives a row for each partition that a node is in, in an order that varies. */
function nodesIn(stdout: string): NodeCapacity[] {
  const byName = Map.groupBy(taggedRecords(stdout, 'node', NODE_COLUMNS), ({ NodeList }) => NodeList);
  return Array.from(byName, ([name, rows]) => {
    const { StateLong, CPUsState, Memory, Gres, GresUsed } = rows[0]!;
    const isUp = TAKES_JOBS.test(StateLong);
    const [, idle, , total] = CPUsState.split('/').map(Number);
    const used = gpusIn(GresUsed);
    return {
      name,
      isUp,
      state: StateLong,
      queues: rows.map(({ PartitionName }) => PartitionName).toSorted(),
      cpus: total || 0,
      freeCpus: (isUp && idle) || 0,
      memoryMb: Number(Memory) || null,
      // A type is listed once for each socket that has some.
      gpus: Array.from(
        Map.groupBy(gpusIn(Gres), ({ type }) => type),
        ([type, all]) => {
          const sum = (list: typeof all): number =>
            list.reduce((count, gpus) => count + (gpus.type === type ? gpus.count : 0), 0);
          return { type, total: sum(all), free: isUp ? Math.max(0, sum(all) - sum(used)) : 0 };
        },
      ),
    };
  });
}

function standingIn(stdout: string, target: Target): Capacity['standing'] {
  const associations = associationsIn(stdout, target);
  const limited = (label: string, limits: Limits): Capacity['standing'] =>
    Object.keys(limits).length > 0 ? [{ label, value: Object.values(limits).join('; ') }] : [];
  return [
    ...[...sharesIn(stdout)]
      .filter(([, factor]) => /^[\d.]+$/.test(factor))
      .map(([account, factor]) => ({
        label: `Fair share in ${account}`,
        value: `${Number(factor).toFixed(2)} of 1 (higher starts sooner)`,
      })),
    ...associations.flatMap(({ account, partition, limits }) =>
      limited(`Limits in ${account}${partition && ` on ${partition}`}`, limits),
    ),
    ...[...qosLimitsIn(stdout)]
      .filter(([name]) => associations.some(({ qos }) => qos.includes(name)))
      .flatMap(([name, limits]) => limited(`Limits of QOS ${name}`, limits)),
  ];
}

export function capacity(target: Target): Query<Capacity> {
  const sinfo = listNodes(target.server, NODE_COLUMNS);
  return {
    purpose: 'List nodes, fair share and limits',
    script: fillShell(template, {
      environment: CLEAN_ENVIRONMENT,
      withTimeout: WITH_TIMEOUT,
      sinfo: commandLine(sinfo),
      showShares: showShares(target.server),
      showAssociations: showAssociations(target),
      showQos: SHOW_QOS,
    }),
    maxBytes: 32 * 1024 * 1024,
    schedulerCalls: 4,
    parse: (output) => {
      const stdout = requireAnswer('sinfo', output);
      return { nodes: nodesIn(stdout), standing: standingIn(stdout, target) };
    },
  };
}
