import type { Description, SchedulerRow } from '../../../shared/model/scheduler-status.ts';
import { countOf, indexesIn } from '../../../shared/format/ranges.ts';
import { type Query, quote } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import { instantOf, newDescription, newStatus } from '../rows.ts';
import type { Handle, Listing, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { tokenIn } from '../token.ts';
import { LABEL, listCommand, PLAIN_OUTPUT, sectionOf } from './commands.ts';
import { detailsById, errorOf, KEEP_DETAILS, logsOf } from './details.ts';
import template from './queue.sh?raw';
import { type ListedJob, readListing } from './records.ts';
import { sizeOf } from './site.ts';
import { statusOf } from './states.ts';
import { named, type Settings, timeOf } from './values.ts';

const IDS_PER_CALL = 500;
const MAX_TASKS_APART = 2000;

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
    script: fillShell(template, {
      environment: PLAIN_OUTPUT,
      list: listCommand(target.user),
      knownIds: quote([...known].join(' ')),
      idsPerCall: IDS_PER_CALL,
      keepDetails: KEEP_DETAILS,
      user: quote(target.user),
    }),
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
          status: newStatus('queue', {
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
