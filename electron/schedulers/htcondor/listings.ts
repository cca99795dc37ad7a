import { commandLine, type Output, type Query } from '../../../shared/shell.ts';
import type { AccountingSelection, Handle, Listing, Target } from '../scheduler.ts';
import { amongClusters, IS_NO_GATE, isWhole, ownedBy, readLines, SET_SEPARATOR } from './ads.ts';
import { eventRowIn, printEndings } from './events.ts';
import { IS_ARRAY_FIELD, jobAdIn, PRINT_JOBS, rowsOf } from './job-ad.ts';

const LIMITS = { timeoutSeconds: 60, maxBytes: 256 * 1024 * 1024, schedulerCalls: 1 };
const NO_HISTORY = 'history is off';

/** Without a history, an array's event log is read while it runs. That of a plain job has nothing to tell until it has left. */
const MAY_HAVE_ENDINGS = [
  `arrays=" $(echo "$listing" | awk -F "$s" '$${IS_ARRAY_FIELD} == "true" { print $2 }' | uniq | tr '\\n' ' ')"`,
  'jd_may_have_endings() { jd_gone "$1" || [[ $arrays == *" $1 "* ]]; }',
];

function readListing(program: string, output: Output, source: 'queue' | 'accounting'): Listing {
  const { rows, unreadable } = readLines(program, output, (line) => jobAdIn(line) ?? eventRowIn(line));
  const ads = rows.filter((row) => 'cluster' in row);
  return { rows: [...rowsOf(ads, source), ...rows.filter((row) => 'sighting' in row)], unreadable };
}

export function listQueue({ user, traits }: Target, live: Handle[]): Query<Listing> {
  const ids = live.flatMap(({ schedulerId }) => (isWhole(schedulerId ?? '') ? schedulerId : []));
  return {
    purpose: 'List the queue',
    script: [
      SET_SEPARATOR,
      `jd_list() { condor_q "$@" ${PRINT_JOBS}; }`,
      `listing=$(${commandLine(['jd_list', '-constraint', ownedBy(user)])}) || exit`,
      'echo "$listing"',
      `listed=" $(echo "$listing" | cut -d "$s" -f 2 | uniq | tr '\\n' ' ')"`,
      'jd_gone() { [[ $listed != *" $1 "* ]]; }',
      `gone=; for id in ${ids.join(' ')}; do ! jd_gone $id || gone=$gone,$id; done`,
      // Between one task's end and the making of the next, a throttled array has no job to list.
      '[ -z "$gone" ] || jd_list -factory -constraint "member(ClusterId, {${gone#,}})" || exit',
      ...(traits.history === 'off'
        ? [...MAY_HAVE_ENDINGS, ...printEndings(live, 'jd_may_have_endings')]
        : printEndings(live, 'jd_gone')),
    ].join('\n'),
    ...LIMITS,
    parse: (output) => readListing('condor_q', output, 'queue'),
  };
}

function historyOptions(user: string, selection: AccountingSelection): string[] {
  const own = `${ownedBy(user)} && ${IS_NO_GATE}`;
  if ('ids' in selection) return ['-constraint', `${own} && ${amongClusters(selection.ids)}`];
  const since = Math.floor(selection.endedSince / 1000);
  const before = selection.endedBefore
    ? ` && EnteredCurrentStatus < ${Math.ceil(selection.endedBefore / 1000)}`
    : '';
  return [
    '-constraint',
    `${own} && EnteredCurrentStatus >= ${since}${before}`,
    // The file is in order of leaving the queue, so a job that lingered there must not stop the scan.
    '-since',
    `EnteredCurrentStatus < ${since} && member(unparse(LeaveJobInQueue), {"", "false"})`,
  ];
}

export function accounting({ user }: Target, selection: AccountingSelection): Query<Listing | null> {
  return {
    purpose: 'Read the history',
    script: [
      SET_SEPARATOR,
      `history=$(condor_config_val HISTORY 2>&1)`,
      `case $history in '' | 'Not defined'*) echo '${NO_HISTORY}'; exit ;; esac`,
      `${commandLine(['condor_history', ...historyOptions(user, selection)])} ${PRINT_JOBS}`,
    ].join('\n'),
    ...LIMITS,
    timeoutSeconds: 120,
    parse: (output) =>
      output.stdout.split('\n').includes(NO_HISTORY)
        ? null
        : readListing('condor_history', output, 'accounting'),
  };
}
