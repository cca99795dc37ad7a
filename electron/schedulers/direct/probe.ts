import type { Query } from '../../../shared/format/shell.ts';
import type { Installation } from '../scheduler.ts';

export function probe(): Query<Installation | null> {
  return {
    purpose: 'Look for bash',
    script: 'echo "$BASH_VERSION"',
    parse: ({ stdout }) => ({ version: stdout.trim(), traits: {} }),
  };
}
