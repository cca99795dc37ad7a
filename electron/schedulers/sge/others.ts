import type { OtherJob } from '../../../shared/model/capacity.ts';
import type { Query } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import { instantOf } from '../rows.ts';
import type { Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { LABEL, LARGE_REPLY, listCommand, PLAIN_OUTPUT, sectionOf } from './commands.ts';
import template from './others.sh?raw';
import { type ListedJob, readListing } from './records.ts';
import { sizeOf } from './site.ts';
import { statusOf } from './states.ts';

export function listOthers({ user, traits }: Target, queue: string | null): Query<OtherJob[]> {
  // `qstat -q` would leave every waiting job in the list.
  const mayUseQueue = (job: ListedJob): boolean =>
    !queue || !job.queue || job.queue.split(',').some((name) => name.replace(/@.*/, '') === queue);
  return {
    purpose: 'List other users’ jobs',
    script: fillShell(template, { environment: PLAIN_OUTPUT, list: listCommand('*') }),
    maxBytes: LARGE_REPLY,
    schedulerCalls: 1,
    parse: (output) => {
      const stdout = requireSuccess(LABEL, 'qstat', output);
      const now = instantOf(sectionOf(stdout, 'now').trim());
      return readListing(stdout)
        .jobs.filter((job) => job.owner !== user && mayUseQueue(job))
        .map((job) => ({
          schedulerId: job.id,
          user: job.owner,
          name: job.name,
          queue: job.queue,
          state: statusOf(job, null, false).state,
          cpus: job.slots,
          elapsedSeconds: now && job.startedAt && Math.max(0, (now - job.startedAt) / 1000),
          limitSeconds: sizeOf(job.requests, job.slots, job.environment, traits).limitSeconds,
        }));
    },
  };
}
