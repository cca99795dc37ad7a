import { writeFileSync } from 'node:fs';

export type StartOutcome = 'shown' | 'focused' | `failed\n${string}`;

/**
 * Returns the function that tells the launcher how the start went, through the file named by JOBDECK_READY_FILE.
 * Only the first outcome is written. The variable is removed, so that jobs do not inherit it.
 */
export function takeStartReporter(env: NodeJS.ProcessEnv): (outcome: StartOutcome) => void {
  let file = env.JOBDECK_READY_FILE;
  delete env.JOBDECK_READY_FILE;
  return (outcome) => {
    try {
      if (file) writeFileSync(file, outcome, { mode: 0o600 });
    } catch {
      // The launcher has stopped waiting and removed its folder.
    }
    file = undefined;
  };
}
