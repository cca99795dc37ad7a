import { type ClusterChoices, NO_CHOICES } from '../../../shared/capacity.ts';
import type { Query } from '../../../shared/shell.ts';
import { CLEAN_ENVIRONMENT, requireAnswer } from './commands.ts';
import { limitOf } from './fields.ts';

export function choices(): Query<ClusterChoices> {
  return {
    purpose: 'List partitions and accounts',
    // sshare fails where there is no accounting; the form then takes any account.
    script: `${CLEAN_ENVIRONMENT}\nsinfo --noheader --format='partition %P %l' || exit\nsshare --Users --noheader --parsable2 --format=Account | sed 's/^ */account /'`,
    schedulerCalls: 2,
    parse: (output) => {
      const stdout = requireAnswer('sinfo', output);
      return {
        ...NO_CHOICES,
        queues: Array.from(
          stdout.matchAll(/^partition (\S+?)(\*?) (\S+)$/gm),
          ([, name = '', star, limit = '']) => ({
            name,
            isDefault: star === '*',
            isOpen: true,
            maxSeconds: limitOf(limit),
            maxCpus: null,
            maxMemoryMb: null,
            maxNodes: null,
          }),
        ),
        accounts: [...new Set(Array.from(stdout.matchAll(/^account (\S+)$/gm), ([, name = '']) => name))],
      };
    },
  };
}
