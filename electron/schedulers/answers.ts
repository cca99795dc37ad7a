// Steps of reading a reply that the drivers share.
import type { SubmitOutcome } from '../../shared/evidence.ts';
import type { Output } from '../../shared/shell.ts';
import { commandFailed } from './replies.ts';
import type { Trial } from './scheduler.ts';

const MAX_COMPLAINT_LENGTH = 800;

/** Returns stdout. */
export function requireSuccess(scheduler: string, program: string, output: Output): string {
  if (output.status === 0) return output.stdout;
  throw commandFailed(scheduler, program, output);
}

/** What a submit command said in place of a job id, as one line. Its verdict comes last. */
export function submitComplaint(program: string, status: number, sentences: string[]): string {
  return (
    sentences.filter(Boolean).join('. ').replaceAll(':. ', ': ').slice(-MAX_COMPLAINT_LENGTH) ||
    `${program} ended with status ${status} and gave no job id`
  );
}

/** At the limit on queued jobs the real submission waits its turn, so that is no refusal. */
export function readTrial(
  scheduler: string,
  command: string,
  output: Output,
  readSubmitReply: (reply: Output) => SubmitOutcome,
): Trial {
  const outcome = output.status === 0 ? null : readSubmitReply(output);
  if (outcome?.kind === 'unclear') throw commandFailed(scheduler, command, output);
  return { refusal: outcome?.kind === 'refused' ? outcome.failure : null, estimatedStartAt: null };
}
