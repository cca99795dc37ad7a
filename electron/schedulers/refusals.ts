// How a driver says that a job was refused, by the scheduler or by the driver itself.
import type { SubmitOutcome } from '../../shared/model/scheduler-status.ts';
import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import { nonEmptyLines, type Output } from '../../shared/format/shell.ts';

export type Refusal = [pattern: RegExp, nextStep: string, field?: string];

/** Only a recognised refusal is one: after any other words the job may exist. */
export function refusalOrDoubt(
  scheduler: string,
  refusals: readonly Refusal[],
  reply: string,
  said: string,
): SubmitOutcome {
  const [, nextStep, field] = refusals.find(([pattern]) => pattern.test(reply)) ?? [];
  return nextStep
    ? {
        kind: 'refused',
        failure: problem('refused', `${scheduler} refused the job: ${said}.`, nextStep, field).failure,
      }
    : { kind: 'unclear', reason: said, transient: false };
}

export function cannotExpress(
  scheduler: string,
  what: string,
  nextStep: string,
  field: string,
): JobdeckError {
  return problem('invalid', `${scheduler} cannot express ${what}.`, nextStep, field);
}

const MAX_COMPLAINT_LENGTH = 800;

/** What a submit command said in place of a job id, as one line. The end is kept, as the reason comes last. */
export function submitComplaint(
  program: string,
  { status, stdout }: Omit<Output, 'stderr'>,
  sentences: string[],
): string {
  // A site's own wrapper may complain on its standard output.
  const said =
    sentences.some(Boolean) || status === 0
      ? sentences
      : nonEmptyLines(stdout).map((line) => line.trim().replace(/\.$/, ''));
  return (
    said.filter(Boolean).join('. ').replaceAll(':. ', ': ').slice(-MAX_COMPLAINT_LENGTH) ||
    `${program} ended with status ${status} and gave no job id`
  );
}
