import type { SubmitOutcome } from '../../../shared/model/scheduler-status.ts';
import { nonEmptyLines, type Output } from '../../../shared/format/shell.ts';
import { type Refusal, refusalOrDoubt, submitComplaint } from '../refusals.ts';
import { COMMUNICATION_FAULT } from './commands.ts';
import { PARENT_GONE } from './dependencies.ts';
import type { Dialect } from './dialect.ts';
import { splitId } from './values.ts';

/** A limit on a resource is left out: one large job may exceed it for ever. */
const SUBMIT_LIMIT = /Maximum number of jobs|would exceed (queue \S+|complex)'s per-\w+ limit/;
const UNKNOWN_SERVER = /^Unknown Host|Can ?not resolve/m;

const REFUSALS: Refusal[] = [
  [UNKNOWN_SERVER, 'Check the server’s name after the @.', 'queue'],
  [
    /Unknown queue|illegally formed destination|No default queue/i,
    'Choose one of the cluster’s queues; `qstat -Q` lists them.',
    'queue',
  ],
  [
    /Queue is not enabled|Access to queue is denied|does not allow job arrays|rejected by all possible destinations/i,
    'Choose another queue.',
    'queue',
  ],
  [
    /Unauthorized Request/i,
    'Choose a queue that is open to you; `qstat -Q -f` shows who may use each.',
    'queue',
  ],
  [
    /walltime requirement|Resource_List\.walltime/i,
    'Ask for a walltime that the queue allows; `qstat -q` lists the limits.',
    'walltimeSeconds',
  ],
  [
    /Unknown resource.*ngpus/i,
    'This cluster has no resource `ngpus`. Ask for GPUs in the site’s own words, as a constraint.',
    'gpus',
  ],
  [
    /violates queue|exceeds (queue resource|allowable)|would exceed .*limit on resource|minimum limit/i,
    'Fit the request to the queue’s limits, which `qstat -Q -f` lists, or choose another queue.',
  ],
  [/Bad Account|Invalid Account/i, 'Choose an account of yours.', 'account'],
  [
    /Array job exceeds|Bad Job Array Request|array size/i,
    'Ask for fewer tasks; `qstat -B -f` shows the site’s largest array.',
    'script',
  ],
  [
    /Invalid Job Dependency|did not satisfy dependency|Unknown Job Id/i,
    'Check the ids in -W depend: one of those jobs is unknown or has ended.',
    'script',
  ],
  [
    /Unknown resource|Illegal attribute or resource value|be used with "?select|Resource invalid in|Undefined attribute|Illegal value for node/i,
    'Correct that resource, in the #PBS line or the constraint; `pbsnodes -a` shows what the nodes have.',
  ],
  [
    /directive error|illegal -\w value|invalid option|option requires|unmatched|^usage: qsub|cannot send environment/im,
    'Correct that #PBS line; `man qsub` lists the options.',
    'script',
  ],
  [
    /script contains cr, lf|DOS\/Windows|must be an ascii script/,
    'Remove the carriage returns or special characters from the arguments, variables and #PBS lines.',
  ],
  [
    /Bad [UG]ID for job|administratively rejected|submit filter returned|hook rejected|rejected by filter hook|jobscript size/i,
    'Follow the site’s message, or ask the cluster’s support.',
  ],
  [/qsub: (command )?not found/, 'Add a setup line such as `module load pbs` to the cluster’s settings.'],
];

/** The low byte of PBSE_HOOKERROR, which comes with whatever words the site's hook chose. */
const HOOK_REJECTED = 32;

export function readSubmitReply(dialect: Dialect, { status, stdout, stderr }: Output): SubmitOutcome {
  const schedulerId = nonEmptyLines(stdout)
    .map((line) => line.trim())
    .findLast((line) => splitId(line));
  if (status === 0 && schedulerId) return { kind: 'accepted', schedulerId, server: null };

  const lines = nonEmptyLines(stderr.replace(/^usage: qsub[^]*?(?=^Job |(?![^]))/m, '')).map((line) =>
    line
      .replace(/^\[(.*)\]$/, '$1')
      .replace(/^qsub: +(submit error \((.*)\))?/, '$2')
      .replace(/[. ]+$/, ''),
  );
  const said = submitComplaint('qsub', { status, stdout }, [...new Set(lines)]);
  // After any other complaint of qsub's, the job may exist whatever became of its parent.
  if (stderr.includes(PARENT_GONE) && (!stderr.includes('qsub') || /dependency/i.test(stderr)))
    return { kind: 'parent-gone', reason: lines.at(-1)! };
  const transient = COMMUNICATION_FAULT.test(stderr) && !UNKNOWN_SERVER.test(stderr);
  if (status === 0 || transient) return { kind: 'unclear', reason: said, transient };
  if (SUBMIT_LIMIT.test(stderr)) return { kind: 'over-limit', reason: said };
  const byHook: Refusal[] =
    dialect.kind === 'openpbs' && status === HOOK_REJECTED
      ? [[/^qsub: /m, 'Follow the site’s message, or ask the cluster’s support.']]
      : [];
  return refusalOrDoubt(dialect.label, [...REFUSALS, ...byHook], stderr, said);
}
