import { MAX_SCRIPT_BYTES } from '../../../shared/model/request.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { amongClusters, LABEL } from './commands.ts';
import template from './fetch-script.sh?raw';

/** HTCondor keeps only the path, so this is the file as it is now. */
export function fetchScript(_: Target, { schedulerId }: Handle): Query<string | null> {
  const options = commandLine(['-constraint', amongClusters([schedulerId]), '-limit', 1, '-af', 'Cmd']);
  return {
    purpose: 'Fetch a job’s script',
    script: fillShell(template, { options, bytes: MAX_SCRIPT_BYTES + 1 }),
    maxBytes: 2 * MAX_SCRIPT_BYTES,
    schedulerCalls: 2,
    parse: (output) => (requireSuccess(LABEL, 'condor_q', output).startsWith('#!') ? output.stdout : null),
  };
}
