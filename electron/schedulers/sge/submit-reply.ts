import type { SubmitOutcome } from '../../../shared/model/scheduler-status.ts';
import { nonEmptyLines, type Output } from '../../../shared/format/shell.ts';
import { type Refusal, refusalOrDoubt, submitComplaint } from '../refusals.ts';
import { COMMUNICATION_FAULT, LABEL } from './commands.ts';
import { obstaclesIn } from './obstacles.ts';

const MAX_OBSTACLES = 4;

const REFUSALS: Refusal[] = [
  [/unknown queue/, 'Choose one of the cluster’s queues; `qconf -sql` lists them.', 'queue'],
  [/parallel environment "/, 'Choose one that `qconf -spl` lists.', 'parallelEnvironment'],
  [/job rejected: .*project/, 'Choose a project of yours; `qconf -sprjl` lists them.', 'account'],
  [/advance reservation/, 'Give the number of a reservation that `qrstat` lists.', 'reservation'],
  [
    /unknown resource|attribute ".*" is not|non requestable/,
    'Correct that request; `qconf -sc` lists the resources and their types.',
    'script',
  ],
  [/more than \d+ tasks|invalid task id/, 'Correct the range after -t.', 'script'],
  [
    /no suitable queues/,
    'Ask for less time, memory or slots, or choose another queue or parallel environment.',
  ],
  [/not a valid object name/, 'Choose another name.', 'name'],
  [
    /^qsub: (invalid|unknown|wrong|no option|ERROR!|-\w+ option|Numerical)/im,
    'Correct that #$ line; `qsub -help` lists the options.',
    'script',
  ],
  [/is no(t a)? submit host/, 'Connect to a login node from which jobs may be submitted.'],
  [/job rejected|rejected by jsv|jsv rejected/i, 'Correct what it names, or ask the cluster’s support.'],
  [/qsub: (command )?not found/, 'Add a setup line such as `module load sge` to the cluster’s settings.'],
  // A site's verifier (JSV) chooses the rest of the line. An unread answer list may have held a job's id.
  [/^Unable to run job: (?!.*answer list)/m, 'Follow the site’s message, or ask the cluster’s support.'],
];

export function readSubmitReply({ status, stdout, stderr }: Output): SubmitOutcome {
  // A site's wrapper may print numbers of its own first, or drop -terse.
  const id = [
    ...stdout.matchAll(/^(?:Your job(?:-array)? )?(\d+)(?:\.\d+-\d+:\d+)?(?: \(".*submitted)?\s*$/gm),
  ].at(-1)?.[1];
  if (status === 0 && id) return { kind: 'accepted', schedulerId: id, server: null };

  const reply = `${stderr}\n${stdout}`;
  const said = submitComplaint(
    'qsub',
    { status, stdout },
    nonEmptyLines(reply)
      .filter((line) => !/^(Exiting|verification: found)/.test(line))
      .map((line) =>
        line.trim().replace(/^(Unable to run job: |qsub: )?(error: )?(job rejected: )?|\.$/g, ''),
      ),
  );
  if (status !== 0 && reply.includes('verification: no suitable queues')) {
    const obstacles = obstaclesIn(reply.replace(/Unable to run job: |Exiting\./g, '')).slice(
      0,
      MAX_OBSTACLES,
    );
    return refusalOrDoubt(
      LABEL,
      REFUSALS,
      reply,
      ['no queue can run it.', ...obstacles].join(' ').slice(0, -1),
    );
  }
  const transient = COMMUNICATION_FAULT.test(reply);
  // qsub may put “Unable to run job” before a mere warning, and then name the job that it made.
  if (status === 0 || id || transient) return { kind: 'unclear', reason: said, transient };
  if (/only \d+ jobs are allowed per/.test(reply)) return { kind: 'over-limit', reason: said };
  return refusalOrDoubt(LABEL, REFUSALS, reply, said);
}
