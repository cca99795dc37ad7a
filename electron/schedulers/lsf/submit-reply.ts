import type { SubmitOutcome } from '../../../shared/model/scheduler-status.ts';
import { nonEmptyLines, type Output } from '../../../shared/format/shell.ts';
import { type Refusal, refusalOrDoubt, submitComplaint } from '../refusals.ts';
import { COMMUNICATION_FAULT } from './commands.ts';
import type { Dialect } from './dialect.ts';

const REFUSALS: Refusal[] = [
  [
    /No such queue|Queue name must be specified/i,
    'Choose one of the cluster’s queues; `bqueues` lists them.',
    'queue',
  ],
  [
    /Queue has been closed|cannot use the queue|Queue (only|does not) accept/i,
    'Choose another queue; `bqueues -u $USER` lists yours.',
    'queue',
  ],
  [
    /RUNLIMIT/,
    'Ask for a shorter run limit, written as [hours:]minutes, or a queue that allows more.',
    'walltimeSeconds',
  ],
  [
    /MEMLIMI?T|queue's resource reservation/,
    'Ask for less memory or another queue, and check the unit of -M.',
    'memoryMb',
  ],
  [
    /Too (many|few) (processors|tasks)/i,
    'Change the number of tasks or CPUs; `bqueues -l` shows each queue’s limits.',
    'tasks',
  ],
  [
    /resource requirement|Bad resource name|\b(select|rusage|span) section/i,
    'Correct the selection or the -R line; `lsinfo` lists the resources.',
  ],
  [/project/i, 'Give a project that you belong to.', 'account'],
  [
    /job array|Bad job name/i,
    'Keep the indexes within MAX_JOB_ARRAY_SIZE (`bparams -l`), and their list short.',
    'script',
  ],
  [
    /No matching job found|Dependency condition/i,
    'Check the jobs named by -w: the scheduler may have forgotten one of them.',
    'script',
  ],
  [/aborted by esub/i, 'The site’s own check turned it down; change what its message names.'],
  [
    /(illegal|invalid) option|option requires an argument|^Usage: bsub/im,
    'Correct that #BSUB line; `bsub -h` lists the options.',
    'script',
  ],
  [/Job not submitted/, 'Correct what the message names, in the form or in the #BSUB lines.'],
  [
    /bsub.?: (No such file|(command )?not found)/,
    'Add a setup line that loads the scheduler’s profile to the cluster’s settings.',
  ],
];

export function readSubmitReply({ label }: Dialect, { status, stdout, stderr }: Output): SubmitOutcome {
  // A site's esub may talk first, and BSUB_STDERR moves the answer.
  const schedulerId = [...`${stderr}\n${stdout}`.matchAll(/^Job <(\d+)> is submitted to /gm)].at(-1)?.[1];
  if (schedulerId) return { kind: 'accepted', schedulerId, server: null };

  const complaints = nonEmptyLines(stderr.split(/^Usage: /m)[0]!);
  const said = submitComplaint(
    'bsub',
    { status, stdout },
    [...nonEmptyLines(stdout), ...complaints].map((line) =>
      line.trim().replace(/\.? *Job not submitted\.$|\.$/, ''),
    ),
  );
  // bsub says “Job not submitted” even when it has only given up waiting for the answer.
  const last = complaints.findLast((line) => line.includes('Job not submitted')) ?? complaints.at(-1) ?? '';
  const transient = COMMUNICATION_FAULT.test(last.replace(/^\S+: (?=No such queue)/, ''));
  if (status === 0 || transient) return { kind: 'unclear', reason: said, transient };
  if (/Pending (job|slot)[ \w]* threshold reached/i.test(stderr)) return { kind: 'over-limit', reason: said };
  const isFinalWord = /Job not submitted|^Usage: |not found|No such file/m.test(stderr);
  return refusalOrDoubt(
    label,
    isFinalWord ? REFUSALS : [],
    stderr.replace(/(?<=^Usage: bsub)[^]*/m, ''),
    said,
  );
}
