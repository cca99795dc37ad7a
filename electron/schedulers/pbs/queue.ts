import { commandLine, nonEmptyLines, type Query, quote } from '../../../shared/format/shell.ts';
import type { Handle, Listing, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import {
  askByIds,
  atServer,
  listingPreamble,
  MAX_LISTING_BYTES,
  requireListing,
  serverOperand,
  timeoutFor,
  UNANSWERED,
} from './commands.ts';
import type { Dialect } from './dialect.ts';
import template from './queue.sh?raw';
import { listingIn } from './rows.ts';
import { inUtc } from './zone.ts';

/** Each costs a connection from a privileged port, of which a login node has about 500 a minute. */
const MAX_SOUGHT = 100;

export function listQueue(dialect: Dialect, target: Target, live: Handle[]): Query<Listing> {
  // OpenPBS prints a table unless -u comes before -f. Its waiting arrays stay one entry each.
  const options = [dialect.unwrapped, ...(dialect.kind === 'torque' ? ['-t'] : [])];
  const mine = commandLine(['qstat', '-u', target.user, '-f', ...options, ...serverOperand(target)]);
  const expected = live.flatMap(({ schedulerId }) => schedulerId ?? []).join(' ');
  const { cacheZone } = target.traits;
  return {
    purpose: 'List the queue',
    script: fillShell(template, {
      preamble: listingPreamble(cacheZone),
      listMine: mine,
      expected: quote(expected),
      atServer: quote(atServer(target, '')),
      maxSought: MAX_SOUGHT,
      askByIds: askByIds(dialect),
      unanswered: UNANSWERED,
    }),
    timeoutSeconds: timeoutFor(target),
    maxBytes: MAX_LISTING_BYTES,
    schedulerCalls: 1,
    parse: (output) => {
      const stdout = inUtc(requireListing(dialect, output), cacheZone);
      const { rows, unreadable } = listingIn(dialect, 'queue', stdout);
      const unanswered = nonEmptyLines(stdout).filter((line) => line.startsWith(UNANSWERED));
      return { rows, unreadable: [...unreadable, ...unanswered] };
    },
  };
}
