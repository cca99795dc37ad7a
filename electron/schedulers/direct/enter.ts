import { quote } from '../../../shared/format/shell.ts';
import type { Entrance, Entry, Target } from '../scheduler.ts';

/** The variable makes what runs here part of the job, so that it is counted with it and ends with it. */
export function enter(_target: Target, { token, goToFolder, script }: Entry): Entrance {
  return {
    script: [`export JOBDECK_TREE=${quote(`${token}.`)}`, goToFolder, script].join('\n'),
    remedy: 'Check that the job’s working folder still exists.',
  };
}
