import {
  type ClusterChoices,
  NO_CHOICES,
  openUnless,
  type QueueChoice,
} from '../../../shared/model/capacity.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Target } from '../scheduler.ts';
import { inSections, sectionOf } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { limitsIn } from './limits.ts';
import { isPerSlot } from './memory.ts';

/** Each queue's name and its part of `bqueues -l`. */
export function queuesIn(text: string): { name: string; details: string }[] {
  return text
    .split(/^QUEUE: /m)
    .slice(1)
    .map((details) => ({ name: details.split(/\s/, 1)[0]!, details }));
}

export function listQueues({ user }: Target): string {
  return commandLine(['bqueues', '-l', '-u', user]);
}

/** An inactive queue takes jobs, but starts none. */
function closedAs(details: string): string | null {
  if (!/\bOpen:/.test(details)) return 'closed';
  return /\bOpen:Inact/.test(details) ? 'inactive' : null;
}

function toChoice({ name, details }: { name: string; details: string }, { traits }: Target): QueueChoice {
  const limits = limitsIn(
    details.replace(/^DEFAULT LIMITS:[^]*?(?=^MAXIMUM LIMITS:|^SCHEDULING PARAMETERS)/m, ''),
  );
  return {
    name,
    isDefault: /This is (the|one of the) default queue/.test(details.replace(/\s+/g, ' ')),
    ...openUnless(closedAs(details)),
    maxSeconds: limits.seconds,
    maxCpus: limits.slots,
    // A limit for each slot says nothing of a node.
    maxMemoryMb: isPerSlot(traits, 'limit') ? null : limits.memoryMb,
    maxNodes: null,
  };
}

/** Projects are free text to LSF, so there is no list of them. */
export function choices(dialect: Dialect, target: Target): Query<ClusterChoices> {
  const commands = {
    queues: listQueues(target),
    ...(dialect.isIbm && { classes: 'bsla', reservations: 'brsvs -w' }),
  };
  return {
    purpose: 'List queues',
    script: inSections(commands),
    schedulerCalls: Object.keys(commands).length,
    parse: (output) => {
      const stdout = requireSuccess(dialect.label, 'bqueues', output);
      const names = (section: string, pattern: RegExp): string[] =>
        Array.from(sectionOf(stdout, section).matchAll(pattern), ([, name = '']) => name);
      return {
        ...NO_CHOICES,
        queues: queuesIn(sectionOf(stdout, 'queues')).map((queue) => toChoice(queue, target)),
        qos: names('classes', /^SERVICE CLASS NAME: *(\S+)/gm),
        reservations: names('reservations', /^(\S+) +(?:user|group) /gm),
      };
    },
  };
}
