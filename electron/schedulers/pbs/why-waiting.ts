import type { WaitDetails } from '../../../shared/model/job.ts';
import type { Query } from '../../../shared/format/shell.ts';
import { plural } from '../../../shared/format/words.ts';
import { requireSuccess } from '../command-errors.ts';
import { lookUp } from '../rows.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { limitsOn } from './capacity.ts';
import { showQueuesAndServer } from './choices.ts';
import { atServer, cleanEnvironment, exceptFor, GONE, qstat } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { type Attributes, entriesOf, TRIM } from './records.ts';
import { parentsIn } from './states.ts';
import { numberOf, timeOf } from './values.ts';
import { inUtc } from './zone.ts';
import template from './why-waiting.sh?raw';

const CONDITIONS: Record<string, string> = {
  after: 'start',
  afterstart: 'start',
  afterany: 'end',
  afterok: 'succeed',
  afternotok: 'fail',
};

/** The comment is the job's reason already; this spells out its requested, available and total amounts. */
function shortage(comment: string): string[] {
  const [, resource, asked, free, total] = /(\w+) \(R: (\S+) A: (\S+) T: (\S+)\)/.exec(comment) ?? [];
  return resource ? [`It asks for ${resource}=${asked}, where ${free} of ${total} are free.`] : [];
}

function findingsOf(user: string, job: Attributes, queue: Attributes, server: Attributes): string[] {
  const throttle = numberOf(job.max_run_subjobs);
  const limits = (where: string, owner: Attributes): string[] =>
    /limit/i.test(job.comment ?? '')
      ? limitsOn(user, owner).map((limit) => `Your limit in ${where} on ${limit}.`)
      : [];
  return [
    ...parentsIn(job.depend).map(
      ({ condition, id }) =>
        `It waits for job ${id} to ${lookUp(CONDITIONS, condition.replace(/array$/, '')) ?? condition}.`,
    ),
    ...shortage(job.comment ?? ''),
    ...limits(`queue ${job.queue}`, queue),
    ...limits('all queues', server),
    ...(throttle ? [`The array may run ${plural(throttle, 'task')} at once.`] : []),
    ...(queue.started === 'False' ? [`Queue ${job.queue} is stopped: it takes jobs, but starts none.`] : []),
  ];
}

export function whyWaiting(dialect: Dialect, target: Target, { schedulerId }: Handle): Query<WaitDetails> {
  const tasks = dialect.kind === 'torque' ? ['-t'] : [];
  return {
    purpose: 'Ask why a job is waiting',
    script: fillShell(template, {
      environment: cleanEnvironment(target.traits.cacheZone),
      trim: TRIM,
      showJob: exceptFor(GONE, `${qstat(dialect, ...tasks, atServer(target, schedulerId ?? ''))} | jd_trim`),
      showQueuesAndServer: showQueuesAndServer(target),
    }),
    maxBytes: 32 * 1024 * 1024,
    schedulerCalls: 3,
    parse: (output) => {
      const stdout = requireSuccess(dialect.label, 'qstat', output);
      const job = entriesOf('Job Id', inUtc(stdout, target.traits.cacheZone)).find(({ attributes }) =>
        /^[QHWB]$/.test(attributes.job_state ?? ''),
      )?.attributes;
      if (!job) return { estimatedStartAt: null, findings: [] };
      const queue = entriesOf('Queue', stdout).find(({ name }) => name === job.queue)?.attributes ?? {};
      return {
        estimatedStartAt: timeOf(job.job_state === 'W' ? job.execution_time : job['estimated.start_time']),
        findings: findingsOf(target.user, job, queue, entriesOf('Server', stdout)[0]?.attributes ?? {}),
        parentIds: parentsIn(job.depend).map(({ id }) => id),
      };
    },
  };
}
