import type { Query } from '../../../shared/shell.ts';
import { BRIEFLY } from '../briefly.ts';
import type { Installation } from '../scheduler.ts';
import type { Dialect } from './dialect.ts';
import { entriesOf } from './records.ts';
import { given } from './shape.ts';

/** Grid Engine has a qstat too, which knows no --version. */
const VERSION_PREFIXES: Record<Dialect['kind'], string> = {
  openpbs: 'pbs_version = ',
  torque: '[Vv]ersion: ',
};

export function probe(dialect: Dialect): Query<Installation | null> {
  const prefix = `^${VERSION_PREFIXES[dialect.kind]}`;
  return {
    purpose: `Look for ${dialect.label}`,
    script: [
      `qstat --version 2>&1 | grep '${prefix}' || exit 0`,
      `printf 'home %s\\nhost %s\\n' "$HOME" "$(uname -n)"`,
      BRIEFLY,
      `jd_briefly qstat -B -f | grep -E '^Server: |^ +(default_queue|max_(job_)?array_size) '`,
      'true',
    ].join('\n'),
    parse: ({ stdout }) => {
      const printed = (pattern: string): string | undefined => new RegExp(pattern, 'm').exec(stdout)?.[1];
      const version = printed(`${prefix}(\\d\\S*)`);
      if (!version) return null;
      const [server] = entriesOf('Server', stdout);
      const traits = given<Installation['traits']>({
        home: printed('^home (/.*)') ?? null,
        dataHost: printed('^host (\\S+)') ?? null,
        serverName: server?.name ?? null,
        defaultQueue: server?.attributes.default_queue ?? null,
        maxArraySize: server?.attributes.max_array_size ?? server?.attributes.max_job_array_size ?? null,
      });
      return { version, traits };
    },
  };
}
