// The errors for a scheduler command that failed, or whose output cannot be read.
import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import { complaint, type Output } from '../../shared/format/shell.ts';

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

/** Returns stdout. */
export function requireSuccess(scheduler: string, program: string, output: Output): string {
  if (output.status === 0) return output.stdout;
  throw commandFailed(scheduler, program, output);
}

/** The site limits the span of time that one query may cover. Callers ask again about a shorter one. */
export function spanTooLong(program: string, output: Output): JobdeckError {
  return problem(
    'refused',
    `${program} failed: ${complaint(output)}`,
    'Ask the cluster’s support how long a span of history one query may cover.',
  );
}
