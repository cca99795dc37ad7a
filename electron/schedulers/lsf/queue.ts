import { commandLine, type Query } from '../../../shared/format/shell.ts';
import type { Listing, Target } from '../scheduler.ts';
import { framed, LISTING_LIMITS } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { readListing } from './rows.ts';

/** The long format, as only it has seconds, and on OpenLava exit codes and reasons. */
export function listQueue(dialect: Dialect, target: Target): Query<Listing> {
  return {
    purpose: 'List the queue',
    script: framed(commandLine(['bjobs', '-a', '-UF', '-u', target.user])),
    ...LISTING_LIMITS,
    parse: (output) => readListing({ dialect, target, source: 'queue' }, 'bjobs', output),
  };
}
