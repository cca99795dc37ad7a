import type { GroupUse } from '../../../shared/model/allocation.ts';
import { timeText } from '../../../shared/model/report-words.ts';
import { type Query, quote } from '../../../shared/format/shell.ts';
import type { KeptAllocationReply, AllocationReply, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { WITH_TIMEOUT } from '../with-timeout.ts';
import membersTemplate from './allocations-members.sh?raw';
import template from './allocations.sh?raw';
import {
  type Budgets,
  budgetsIn,
  type QosTerms,
  SHOW_QOS_RULES,
  showOwnQos,
  showUsage,
  withoutId,
} from './budgets.ts';
import { chargeOf } from './charge.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, taggedSettings } from './commands.ts';
import { halfLifeDaysOf, hidesUsage, LIST_NODE_KINDS, type SiteConfig, siteIn } from './site.ts';
import { countersIn } from './tres.ts';

const MAX_BYTES = 32 * 1024 * 1024;

function notesOn(
  { config }: SiteConfig,
  { hiddenAccounts, isPartial, limits }: Budgets,
  earlier?: KeptAllocationReply,
): string[] {
  return [
    hiddenAccounts.length > 0 &&
      `The site hides the use of accounts, so Jobdeck cannot see a limit on ${hiddenAccounts.join(' or ')} as a whole.`,
    isPartial &&
      (earlier
        ? `Slurm’s accounting did not answer, so your QOS and their factors are as read at ${timeText(earlier.at)}.`
        : 'Slurm’s accounting did not answer, so limits and factors of a QOS may be missing.'),
    limits.length > 0 &&
      config.PriorityType === 'priority/basic' &&
      'With PriorityType=priority/basic, Slurm counts no use against these limits.',
  ].filter((note) => typeof note === 'string');
}

function groupUse(
  { config }: SiteConfig,
  { hiddenAccounts }: Budgets,
  { user: own }: Target,
  account: string,
): Query<GroupUse> {
  return {
    purpose: `List the use of ${account} by member`,
    script: fillShell(membersTemplate, {
      environment: CLEAN_ENVIRONMENT,
      account: quote(account),
      showAccounts: showUsage('flags=assoc', `users=${own}`),
      showUsage: showUsage('flags=assoc'),
    }),
    maxBytes: MAX_BYTES,
    schedulerCalls: 2,
    parse: (output) => {
      const stdout = requireAnswer('scontrol', output).replace(/^/gm, 'usage|');
      const records = taggedSettings(stdout, 'usage').filter(({ UserName }) => UserName);
      // A user has an association for each account, and for each partition that has rules of its own.
      const members = Array.from(
        Map.groupBy(records, ({ UserName }) => withoutId(UserName)),
        ([user, associations]) => {
          const usedHours: GroupUse['members'][number]['usedHours'] = {};
          for (const counter of associations.flatMap(({ GrpTRESMins }) => countersIn(GrpTRESMins)))
            usedHours[counter.resource] = (usedHours[counter.resource] ?? 0) + counter.usedHours;
          return { user, usedHours };
        },
      );
      return {
        account,
        members: members.toSorted((a, b) => (b.usedHours.billing ?? 0) - (a.usedHours.billing ?? 0)),
        isHidden: hidesUsage(config) && hiddenAccounts.includes(account),
        halfLifeDays: halfLifeDaysOf(config),
      };
    },
  };
}

export function allocations(target: Target, earlier?: KeptAllocationReply): Query<AllocationReply> {
  return {
    purpose: 'Read allocations and billing weights',
    script: fillShell(template, {
      environment: CLEAN_ENVIRONMENT,
      withTimeout: WITH_TIMEOUT,
      listNodeKinds: LIST_NODE_KINDS,
      showUsage: showUsage('flags=assoc,qos', `users=${target.user}`),
      showAssociations: showOwnQos(target),
      showQos: SHOW_QOS_RULES,
    }),
    maxBytes: MAX_BYTES,
    schedulerCalls: 6,
    parse: (output) => {
      const stdout = requireAnswer('scontrol', output);
      const site = siteIn(stdout);
      const budgets = budgetsIn(stdout, site, target, earlier?.kept as QosTerms | undefined);
      const { qosChoices, qosRules, isPartial } = budgets;
      return {
        limits: budgets.limits,
        accounts: [...new Set(budgets.associations.map(({ account }) => account))].toSorted(),
        notes: notesOn(site, budgets, earlier),
        isPartial,
        kept: { qosChoices, qosRules } satisfies QosTerms,
        charge: (input) => chargeOf(site, budgets, input),
        groupUse: (account) => groupUse(site, budgets, target, account),
      };
    },
  };
}
