import { type Query, quote } from '../../../shared/format/shell.ts';
import type { Installation } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { WITH_TIMEOUT } from '../with-timeout.ts';
import type { Dialect } from './dialect.ts';
import template from './probe.sh?raw';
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
    script: fillShell(template, { versionPattern: quote(prefix), withTimeout: WITH_TIMEOUT }),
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
