import type { Query } from '../../../shared/shell.ts';
import { requireSuccess } from '../answers.ts';
import type { Installation } from '../scheduler.ts';
import { LABEL } from './ads.ts';

// These read only the configuration, so they answer while the daemons are down.
const SCRIPT = `command -v condor_submit >/dev/null || exit 0
condor_version || exit
for name in HISTORY MAX_JOBS_PER_SUBMISSION MAX_JOBS_PER_OWNER; do
  echo "$name=$(condor_config_val $name 2>/dev/null)"
done`;

export function probe(): Query<Installation | null> {
  return {
    purpose: 'Look for HTCondor',
    script: SCRIPT,
    parse: (output) => {
      const stdout = requireSuccess(LABEL, 'condor_version', output);
      const version = /^\$CondorVersion: (\d[\d.]*)/m.exec(stdout)?.[1];
      if (!version) return null;
      const limits = Array.from(stdout.matchAll(/^MAX_JOBS_\w+=([1-9]\d*)$/gm), ([, most]) => Number(most));
      return {
        version,
        traits: {
          history: /^HISTORY=$/m.test(stdout) ? 'off' : 'on',
          ...(limits.length > 0 && { maxArraySize: String(Math.min(...limits)) }),
        },
      };
    },
  };
}
