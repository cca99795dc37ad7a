import { commandLine, quote } from '../../shared/format/shell.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { fillShell } from '../schedulers/shell-template.ts';
import { activationLines } from '../sessions/in-job.ts';
import moduleLoader from './modules.sh?raw';

/** What gives a script its environment, in the script's own process. A failure of these steps ends that process. */
export function environmentLines({ modules, environment, session }: JobRequest): string[] {
  const [definition, activation] = activationLines(session);
  return [
    ...(modules.length > 0
      ? [fillShell(moduleLoader, { load: commandLine(['module', 'load', ...modules]) })]
      : []),
    ...environment.map(
      ({ name, value, prepend }) =>
        `export ${name}=${quote(value)}${prepend ? `"\${${name}:+:$${name}}"` : ''}`,
    ),
    ...(definition ? [definition, `${activation} || exit`] : []),
  ];
}

export function setUpLines({ record }: ClusterContext, request: JobRequest): string[] {
  const { prologue } = record.settings;
  return [...(prologue ? [`${commandLine(['eval', prologue])} || exit`] : []), ...environmentLines(request)];
}
