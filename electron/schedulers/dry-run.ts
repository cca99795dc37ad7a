// What the dry runs of all drivers share.
import type { SubmitOutcome } from '../../shared/model/scheduler-status.ts';
import { problem } from '../../shared/model/failure.ts';
import { type Output, quote } from '../../shared/format/shell.ts';
import { commandFailed } from './command-errors.ts';
import template from './dry-run.sh?raw';
import type { DryRun } from './scheduler.ts';
import { fillShell } from './shell-template.ts';

/** From here on, a status tells of a time limit, a missing program or a signal. */
const FIRST_STATUS_OF_SHELL = 124;

/** Shell code that gives the text of a job to a submit command on its standard input, so that no file is left. */
export function dryRunScript(workdir: string, job: string, submit: string): string {
  return fillShell(template, { workdir: quote(workdir), job: quote(job), submit });
}

/** At the limit on queued jobs the real submission waits its turn, so that is no refusal. */
export function readDryRun(
  scheduler: string,
  command: string,
  output: Output,
  readSubmitReply: (reply: Output) => SubmitOutcome,
): DryRun {
  const outcome = output.status === 0 ? null : readSubmitReply(output);
  if (outcome?.kind !== 'unclear')
    return { refusal: outcome?.kind === 'refused' ? outcome.failure : null, estimatedStartAt: null };
  if (outcome.transient || output.status >= FIRST_STATUS_OF_SHELL)
    throw commandFailed(scheduler, command, output);
  // There is no job to be in doubt about, so words that we do not know are a refusal too.
  const { failure } = problem(
    'refused',
    `${command} did not take the job: ${outcome.reason}.`,
    'Correct what the message names, or ask the cluster’s support.',
  );
  return { refusal: failure, estimatedStartAt: null };
}
