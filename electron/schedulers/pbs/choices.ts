import { type ClusterChoices, NO_CHOICES, openUnless } from '../../../shared/model/capacity.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Target } from '../scheduler.ts';
import { serverOperand } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { type Attributes, entriesOf } from './records.ts';
import { megabytesOf, numberOf, secondsOf } from './values.ts';

/** OpenPBS makes a queue for each advance, standing or maintenance reservation. */
const RESERVATION = /^[RSM]\d+$/;

export function showQueuesAndServer(target: Target): string {
  const server = commandLine(['qstat', '-B', '-f', ...(target.server === null ? [] : [target.server])]);
  return `${commandLine(['qstat', '-Q', '-f', ...serverOperand(target)])} && ${server}`;
}

/** The first entry that fits decides. */
export function admits({ acl_user_enable: isEnabled, acl_users: users }: Attributes, user: string): boolean {
  if (isEnabled !== 'True' || !users) return true;
  const entry = users.split(',').find((name) => [user, '*'].includes(name.replace(/^[+-]|@.*/g, '')));
  return entry !== undefined && !entry.startsWith('-');
}

function closedAs(queue: Attributes, user: string): string | null {
  if (!admits(queue, user)) return 'not for you';
  if (queue.enabled !== 'True') return 'disabled';
  if (queue.started !== 'True') return 'stopped';
  return queue.from_route_only === 'True' ? 'reached only by routing' : null;
}

export function choices(dialect: Dialect, target: Target): Query<ClusterChoices> {
  return {
    purpose: 'List queues',
    script: showQueuesAndServer(target),
    schedulerCalls: 2,
    parse: (output) => {
      const stdout = requireSuccess(dialect.label, 'qstat', output);
      const server = entriesOf('Server', stdout)[0]?.attributes ?? {};
      const all = entriesOf('Queue', stdout);
      const reserved = all.filter(({ name }) => dialect.kind === 'openpbs' && RESERVATION.test(name));
      const queues = all
        .filter((entry) => !reserved.includes(entry))
        .map(({ name, attributes: queue }) => {
          const most = (resource: string): string | undefined =>
            queue[`resources_max.${resource}`] ?? server[`resources_max.${resource}`];
          return {
            name,
            isDefault: name === server.default_queue,
            ...openUnless(closedAs(queue, target.user)),
            maxSeconds: secondsOf(most('walltime')),
            // PBS limits a job's total, which no one node can exceed either.
            maxCpus: numberOf(most('ncpus') ?? most('procct')),
            maxMemoryMb: megabytesOf(most('mem')),
            maxNodes: numberOf(most('nodect')),
          };
        });
      const reservations = reserved.filter(({ attributes }) => admits(attributes, target.user));
      return { ...NO_CHOICES, queues, reservations: reservations.map(({ name }) => name) };
    },
  };
}
