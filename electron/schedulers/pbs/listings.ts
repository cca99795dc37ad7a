import type { OtherJob } from '../../../shared/capacity.ts';
import { commandLine, nonEmptyLines, type Output, type Query, quote } from '../../../shared/shell.ts';
import { requireSuccess } from '../answers.ts';
import { notAListing } from '../replies.ts';
import type { AccountingSelection, Handle, Listing, Target } from '../scheduler.ts';
import { atServer, CLEAN_ENVIRONMENT, exceptFor, GONE, qstat, serverOperand } from './commands.ts';
import { type Dialect, OPENPBS } from './dialect.ts';
import { entriesOf, TRIM } from './records.ts';
import { cpusOf, listingIn } from './rows.ts';
import { meaningOf } from './states.ts';
import { secondsOf } from './values.ts';

const PREAMBLE = `${CLEAN_ENVIRONMENT}\nset -f -o pipefail\n${TRIM}`;
const MAX_BYTES = 128 * 1024 * 1024;
/** Each costs a connection from a privileged port, of which a login node has about 500 a minute. */
const MAX_SOUGHT = 100;
const NO_HISTORY = /not configured to maintain job history/;
/** Follows the ids that were asked about in vain. */
const UNANSWERED = 'No answer about:';

/** Another server gets less time, as a poll waits for the slowest. */
function timeoutFor({ server }: Target): number {
  return server === null ? 60 : 20;
}

/** Asks about the ids in `$ids`. qstat fails if one of them has left the queue, which is an answer too. */
function askByIds(dialect: Dialect, ...options: string[]): string {
  return exceptFor(GONE, `${qstat(dialect, '-t', ...options)} $ids | jd_trim`);
}

function requireListing(dialect: Dialect, output: Output): string {
  const stdout = requireSuccess(dialect.label, 'qstat', output);
  if (/^(Job Id: |No answer about:)/m.test(stdout) || stdout.trim() === '') return stdout;
  throw notAListing('qstat', stdout.trim());
}

export function listQueue(dialect: Dialect, target: Target, live: Handle[]): Query<Listing> {
  // OpenPBS prints a table unless -u comes before -f. Its waiting arrays stay one entry each.
  const options = [dialect.unwrapped, ...(dialect.kind === 'torque' ? ['-t'] : [])];
  const mine = commandLine(['qstat', '-u', target.user, '-f', ...options, ...serverOperand(target)]);
  const expected = live.flatMap(({ schedulerId }) => schedulerId ?? []).join(' ');
  // By id, qstat also finds a job that was routed on to another server.
  const pick = String.raw`
    /^Job Id: / { id = $3; sub(/\[[0-9]+\]/, "[]", id); listed[id] = 1 }
    $1 == "stime" && id ~ /\[/ { print id at }
    END { for (n = split(expected, ids, " "); n > 0; n--) if (!(ids[n] in listed) && asked++ < ${MAX_SOUGHT}) print ids[n] at }`;
  return {
    purpose: 'List the queue',
    script: [
      PREAMBLE,
      `jobs=$(${mine} | jd_trim) || exit`,
      `printf '%s\\n\\n' "$jobs"`,
      `ids=$(echo "$jobs" | awk -v expected=${quote(expected)} -v at=${quote(atServer(target, ''))} '${pick}')`,
      '[ -n "$ids" ] || exit 0',
      `${askByIds(dialect)} || echo ${UNANSWERED} $ids`,
    ].join('\n'),
    timeoutSeconds: timeoutFor(target),
    maxBytes: MAX_BYTES,
    schedulerCalls: 1,
    parse: (output) => {
      const stdout = requireListing(dialect, output);
      const { rows, unreadable } = listingIn(dialect, 'queue', stdout);
      const unanswered = nonEmptyLines(stdout).filter((line) => line.startsWith(UNANSWERED));
      return { rows, unreadable: [...unreadable, ...unanswered] };
    },
  };
}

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
    return `ids=$(${commandLine(['qselect', '-H', '-u', target.user, ...options])}) || exit\n[ -n "$ids" ] || exit 0`;
  };
  return {
    purpose: 'Read the job history',
    // Without -E, qstat would connect anew for each id.
    script: [PREAMBLE, choose(), askByIds(OPENPBS, '-x', '-E')].join('\n'),
    timeoutSeconds: 2 * timeoutFor(target),
    maxBytes: MAX_BYTES,
    schedulerCalls: 'ids' in selection ? 1 : 2,
    parse: (output) =>
      NO_HISTORY.test(output.stderr)
        ? null
        : listingIn(OPENPBS, 'accounting', requireListing(OPENPBS, output)),
  };
}

export function listOthers(dialect: Dialect, target: Target, queue: string | null): Query<OtherJob[]> {
  const where = queue === null ? serverOperand(target) : [atServer(target, queue)];
  return {
    purpose: 'List other users’ jobs',
    script: `${PREAMBLE}\n${qstat(dialect, ...where)} | jd_trim | sed '/^    Variable_List /d'`,
    timeoutSeconds: 120,
    maxBytes: MAX_BYTES,
    schedulerCalls: 1,
    parse: (output) =>
      entriesOf('Job Id', requireListing(dialect, output)).flatMap(({ name, attributes: job }) => {
        const user = job.job_owner?.replace(/@.*/, '');
        if (!user || user === target.user || job.job_state === 'C') return [];
        return {
          schedulerId: name,
          user,
          name: job.job_name ?? '',
          queue: job.queue ?? null,
          state: job.job_state === 'B' ? 'running' : meaningOf(dialect, job).state,
          cpus: cpusOf(job),
          elapsedSeconds: secondsOf(job['resources_used.walltime']),
          limitSeconds: secondsOf(job['resource_list.walltime']),
        };
      }),
  };
}
