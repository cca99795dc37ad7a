// Wording that the drivers share when a scheduler fails or refuses.
import type { SubmitOutcome } from '../../shared/evidence.ts';
import { type JobdeckError, problem } from '../../shared/failure.ts';
import { complaint, type Output } from '../../shared/shell.ts';

export function commandFailed(scheduler: string, program: string, output: Output): JobdeckError {
  return problem(
    'scheduler',
    `${program} failed: ${complaint(output)}`,
    output.status === 127
      ? `Add a setup line that loads ${scheduler}, such as a \`module load\`, to the cluster’s settings.`
      : `${scheduler} may be down or busy. If this lasts, try the command in a terminal and tell the cluster’s support.`,
  );
}

/** Output that cannot be read is never an empty queue. */
export function notAListing(program: string, printed: string): JobdeckError {
  return problem(
    'scheduler',
    `${program} printed something that is not a list of jobs: ${printed.slice(0, 200)}`,
    `Check with \`type ${program}\` whether your profile or the site replaces it with a wrapper.`,
  );
}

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
