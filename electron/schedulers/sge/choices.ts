import {
  type ClusterChoices,
  NO_CHOICES,
  openUnless,
  type QueueChoice,
} from '../../../shared/model/capacity.ts';
import { nonEmptyLines, type Query, quote } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import template from './choices.sh?raw';
import { LABEL, PLAIN_OUTPUT, sectionOf } from './commands.ts';
import { secondsOf, settingsIn } from './values.ts';

/** The highest of `60,[node1=120]`; null if any host has no limit. */
function highest(setting = '', read: (text: string) => number | null): number | null {
  const values = setting.split(',').map((part) => read(part.replace(/^\s*\[.*=|\]$/g, '')));
  return values.includes(null) ? null : Math.max(...values.map(Number));
}

function queuesIn(stdout: string): QueueChoice[] {
  // The last columns are the slots in all, those suspended or in alarm, and those disabled or unreachable.
  const summary = nonEmptyLines(sectionOf(stdout, 'summary')).map((line) => line.trim().split(/\s+/));
  const closedAs = (queue: string): string | null => {
    const cells = summary.find(([name]) => name === queue);
    if (!cells) return 'not for you';
    return Number(cells.at(-3)) > Number(cells.at(-1)) ? null : 'disabled or down';
  };
  return sectionOf(stdout, 'queues')
    .split(/^(?=qname )/m)
    .map(settingsIn)
    .flatMap(({ qname, h_rt }) =>
      qname
        ? {
            name: qname,
            // Grid Engine picks any queue that fits.
            isDefault: false,
            ...openUnless(closedAs(qname)),
            maxSeconds: highest(h_rt, secondsOf),
            // Slots and h_vmem are not limits per node: a job may span queues, and memory is per slot.
            maxCpus: null,
            maxMemoryMb: null,
            maxNodes: null,
          }
        : [],
    );
}

export function choices({ user }: Target): Query<ClusterChoices> {
  return {
    purpose: 'List queues, projects and parallel environments',
    script: fillShell(template, { environment: PLAIN_OUTPUT, user: quote(user) }),
    schedulerCalls: 6,
    parse: (output) => {
      const stdout = requireSuccess(LABEL, 'qstat', output);
      const names = (name: string): string[] => sectionOf(stdout, name).match(/^\S+$/gm) ?? [];
      return {
        ...NO_CHOICES,
        queues: queuesIn(stdout),
        accounts: names('projects'),
        parallelEnvironments: names('environments'),
        reservations: names('reservations'),
      };
    },
  };
}
