import type { GroupUse } from '../../../shared/model/allocation.ts';
import type { Query } from '../../../shared/format/shell.ts';
import type { Ledger, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { WITH_TIMEOUT } from '../with-timeout.ts';
import template from './allocations.sh?raw';
import { type Budgets, budgetsIn, SHOW_QOS_RULES, showOwnQos, showUsage, withoutId } from './budgets.ts';
import { chargeOf } from './charge.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, taggedSettings } from './commands.ts';
import { halfLifeDaysOf, hidesUsage, LIST_NODE_KINDS, type Site, siteIn } from './site.ts';
import { countersIn } from './tres.ts';

const MAX_BYTES = 32 * 1024 * 1024;

function notesOn({ config }: Site, { associations, hiddenAccounts, qosRules, limits }: Budgets): string[] {
  return [
    hiddenAccounts.length > 0 &&
      `The site hides the use of accounts, so Jobdeck cannot see a limit on ${hiddenAccounts.join(' or ')} as a whole.`,
    associations.length > 0 &&
      qosRules.length === 0 &&
      'Slurm’s accounting did not answer, so limits and factors of a QOS may be missing.',
    limits.length > 0 &&
      config.PriorityType === 'priority/basic' &&
      'With PriorityType=priority/basic, Slurm counts no use against these limits.',
  ].filter((note) => typeof note === 'string');
}

function groupUse({ config }: Site, { hiddenAccounts }: Budgets, account: string): Query<GroupUse> {
  return {
    purpose: `List the use of ${account} by member`,
    script: `${CLEAN_ENVIRONMENT}\n${showUsage('flags=assoc', `accounts=${account}`)}`,
    maxBytes: MAX_BYTES,
    schedulerCalls: 1,
    parse: (output) => {
      const stdout = requireAnswer('scontrol', output).replace(/^/gm, 'usage|');
      const records = taggedSettings(stdout, 'usage').filter(({ UserName }) => UserName);
      // A user has an association for each partition that has rules of its own.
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

export function allocations(target: Target): Query<Ledger> {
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
      const budgets = budgetsIn(stdout, site, target);
      return {
        limits: budgets.limits,
        accounts: [...new Set(budgets.associations.map(({ account }) => account))].toSorted(),
        notes: notesOn(site, budgets),
        charge: (input) => chargeOf(site, budgets, input),
        groupUse: (account) => groupUse(site, budgets, account),
      };
    },
  };
}
