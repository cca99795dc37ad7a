import type { Query } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Installation } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { LABEL } from './commands.ts';
import template from './probe.sh?raw';

export function probe(): Query<Installation | null> {
  return {
    purpose: 'Look for HTCondor',
    script: fillShell(template),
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
