import { type Query, quote } from '../../../shared/format/shell.ts';
import type { Handle, Listing, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { LISTING_LIMITS, ownedBy } from './commands.ts';
import { printEndings } from './events.ts';
import withoutHistoryTemplate from './queue-without-history.sh?raw';
import template from './queue.sh?raw';
import { SET_SEPARATOR } from './records.ts';
import { IS_ARRAY_FIELD, PRINT_JOBS, readListing } from './rows.ts';
import { isWhole } from './values.ts';

export function listQueue({ user, traits }: Target, live: Handle[]): Query<Listing> {
  const ids = live.flatMap(({ schedulerId }) => (isWhole(schedulerId ?? '') ? schedulerId : []));
  const hasHistory = traits.history !== 'off';
  return {
    purpose: 'List the queue',
    script: fillShell(template, {
      setSeparator: SET_SEPARATOR,
      printJobs: PRINT_JOBS,
      isOwn: quote(ownedBy(user)),
      ids: ids.join(' '),
      withoutHistory: hasHistory ? null : fillShell(withoutHistoryTemplate, { isArrayField: IS_ARRAY_FIELD }),
      printEndings: printEndings(live, hasHistory ? 'jd_gone' : 'jd_may_have_endings'),
    }),
    ...LISTING_LIMITS,
    parse: (output) => readListing('condor_q', output, 'queue'),
  };
}
