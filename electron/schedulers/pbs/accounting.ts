import { commandLine, type Query, quote } from '../../../shared/format/shell.ts';
import type { AccountingSelection, Listing, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import selectTemplate from './accounting.sh?raw';
import {
  askByIds,
  atServer,
  listingPreamble,
  MAX_LISTING_BYTES,
  requireListing,
  serverOperand,
  timeoutFor,
} from './commands.ts';
import { OPENPBS } from './dialect.ts';
import { listingIn } from './rows.ts';

const NO_HISTORY = /not configured to maintain job history/;
/** `202612251559.41`, read under TZ=UTC. */
function selectTime(instant: number): string {
  return new Date(instant).toISOString().replace(/^(\d+)-(\d+)-(\d+)T(\d+):(\d+):(\d+).*/, '$1$2$3$4$5.$6');
}

/** OpenPBS's job history. Torque has none beyond the ended jobs that stay in its queue for a while. */
export function accounting(target: Target, selection: AccountingSelection): Query<Listing | null> {
  const choose = (): string => {
    if ('ids' in selection) return `ids=${quote(selection.ids.map((id) => atServer(target, id)).join(' '))}`;
    const { endedSince, endedBefore } = selection;
    // An ended job is not modified again, and not every version can select by the time of ending.
    const options = [
      ...serverOperand(target).flatMap((server) => ['-q', server]),
      `-tm.ge.${selectTime(endedSince)}`,
      ...(endedBefore ? [`-tm.lt.${selectTime(endedBefore)}`] : []),
    ];
    return fillShell(selectTemplate, {
      qselect: commandLine(['qselect', '-H', '-u', target.user, ...options]),
    });
  };
  return {
    purpose: 'Read the job history',
    // Without -E, qstat would connect anew for each id.
    script: [listingPreamble(), choose(), askByIds(OPENPBS, '-x', '-E')].join('\n'),
    timeoutSeconds: 2 * timeoutFor(target),
    maxBytes: MAX_LISTING_BYTES,
    schedulerCalls: 'ids' in selection ? 1 : 2,
    parse: (output) =>
      NO_HISTORY.test(output.stderr)
        ? null
        : listingIn(OPENPBS, 'accounting', requireListing(OPENPBS, output)),
  };
}
