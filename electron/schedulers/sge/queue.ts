import type { Description, SchedulerRow } from '../../../shared/evidence.ts';
import { countOf, indexesIn } from '../../../shared/ranges.ts';
import { commandLine, type Query, quote } from '../../../shared/shell.ts';
import { requireSuccess } from '../answers.ts';
import { instantOf, newDescription, newSighting } from '../rows.ts';
import type { Handle, Listing, Target } from '../scheduler.ts';
import { tokenIn } from '../token.ts';
import { LABEL, PLAIN_OUTPUT, section, sectionOf } from './commands.ts';
import { detailsById, errorOf, KEEP_DETAILS, logsOf } from './details.ts';
import { listCommand, type ListedJob, readListing } from './listing.ts';
import { sizeOf } from './site.ts';
import { statusOf } from './states.ts';
import { named, type Settings, timeOf } from './values.ts';

const IDS_PER_CALL = 500;
const MAX_TASKS_APART = 2000;

/** Details are costly, so they are asked only of jobs that are new to us, arrays or in error. */
const PICK_IDS = `awk -F '[<>]' '
  NR == 1 { count = split($0, ids, " "); while (count) known[ids[count--]] = 1 }
  $2 == "JB_job_number" { id = $3 }
  ($2 == "tasks" || $2 == "state" && ($3 ~ /E/ || !(id in known))) && !picked[id]++ { print id }'`;

function describe(job: ListedJob, details: Settings | undefined, { traits }: Target): Description {
  return newDescription({
    name: job.name,
    queue: job.queue,
    ...sizeOf(job.requests, job.slots, job.environment, traits),
    ...(details && {
      account: named(details.project),
      workdir: details.cwd ?? details.sge_o_home ?? null,
      throttle: Number(details.maximum_concurrency ?? details.task_concurrency) || null,
      logs: logsOf(details, job.name, job.indexes !== null),
    }),
  });
}

/** Tasks that have run before share a row, though each has its own past and its own error. */
function taskByTask(job: ListedJob): ListedJob[] {
  return job.indexes && /[ER]/.test(job.letters) && countOf(job.indexes) <= MAX_TASKS_APART
    ? indexesIn(job.indexes).map((index) => ({ ...job, indexes: [[index, index]] }))
    : [job];
}

export function listQueue(target: Target, live: Handle[]): Query<Listing> {
  const known = new Set(live.flatMap(({ schedulerId }) => schedulerId ?? []));
  return {
    purpose: 'List your jobs',
    script: [
      PLAIN_OUTPUT,
      `jobs=$(${listCommand(target.user)}) || exit`,
      'echo "$jobs"',
      `${section('now')}; date +%s`,
      section('details'),
      `printf '%s\\n' ${quote([...known].join(' '))} "$jobs" | ${PICK_IDS} | xargs -n ${IDS_PER_CALL} | tr ' ' , |`,
      `  while read -r ids; do [ -z "$ids" ] || qstat -j "$ids"; done | ${KEEP_DETAILS}`,
      section('held'),
      `case $jobs in *predecessor_jobs\\>*) ${commandLine(['qstat', '-s', 'hu', '-u', target.user])} | awk '{ print $1 }' ;; esac`,
    ].join('\n'),
    maxBytes: 128 * 1024 * 1024,
    schedulerCalls: 2,
    parse: (output) => {
      const stdout = requireSuccess(LABEL, 'qstat', output);
      const { jobs, unreadable } = readListing(stdout.split('\n== now ==\n')[0]!);
      const now = instantOf(/^\d+$/m.exec(sectionOf(stdout, 'now'))?.[0]);
      const allDetails = detailsById(sectionOf(stdout, 'details'));
      const held = new Set(sectionOf(stdout, 'held').split('\n'));
      const rowOf = (job: ListedJob): SchedulerRow => {
        const details = allDetails.get(job.id);
        const status = statusOf(job, errorOf(details ?? {}, job.indexes?.[0]?.[0]), held.has(job.id));
        const startedAt = status.state === 'queued' ? null : job.startedAt;
        return {
          schedulerId: job.id,
          token: tokenIn(details?.context ?? ''),
          indexes: job.indexes,
          sighting: newSighting('queue', {
            ...status,
            isDatedByStart: true,
            // Requeueing one task moves the submit time of the whole array, which says nothing of those that run.
            queuedAt: job.submittedAt ?? (known.has(job.id) ? null : timeOf(details?.submission_time)),
            startedAt,
            elapsedSeconds:
              startedAt && now && status.state === 'running' ? Math.max(0, (now - startedAt) / 1000) : null,
            hosts: job.host,
          }),
          // A new job that ended before its details were read may be ours; accounting will tell.
          description: details || known.has(job.id) ? describe(job, details, target) : null,
        };
      };
      return {
        rows: jobs
          .filter(({ owner }) => owner === target.user)
          .flatMap(taskByTask)
          .map(rowOf),
        unreadable,
      };
    },
  };
}
