// What the wrapper does on the node before it starts the script.
import type { LogPatterns } from '../../../shared/model/scheduler-status.ts';
import { commandLine, quote } from '../../../shared/format/shell.ts';
import type { PlanInput } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import hostFileTemplate from './host-file.sh?raw';
import { pathInJob } from './logs.ts';

function machineFile({ resources, directory }: PlanInput): string[] {
  return fillShell(hostFileTemplate, {
    directory: quote(directory),
    slotsPerTask: resources.cpus ?? 1,
  }).split('\n');
}

export function launcher({ target }: PlanInput): string {
  return target.traits.mpiLauncher ?? 'mpirun -np "$JOBDECK_TASKS" -machinefile "$JOBDECK_HOSTFILE"';
}

type Stream = 'stdout' | 'stderr';

export interface Surroundings {
  /** May hold placeholders, as may the logs. */
  runsIn: string;
  logs: LogPatterns;
  overwritten: Stream[];
  /** bsub ran in UTC, and the job has inherited that. */
  restoresZone: boolean;
}

export function prelude(
  input: PlanInput,
  { runsIn, logs, overwritten, restoresZone }: Surroundings,
): string[] {
  const { request, target } = input;
  const { timeZone } = target.traits;
  const folder = runsIn === input.workdir ? quote(runsIn) : pathInJob(runsIn);
  const open = (stream: Stream, redirection: string): string[] => {
    const path = pathInJob(logs[stream] ?? '');
    return path
      ? [
          ...(overwritten.includes(stream) ? [`: >${path}`] : []),
          `exec ${redirection}${path}${logs.stderr ? '' : ' 2>&1'}`,
        ]
      : [];
  };
  return [
    'unset LSB_NTRIES',
    ...(restoresZone ? [timeZone ? `export TZ=${quote(timeZone)}` : 'unset TZ'] : []),
    '# LSF would run the job in /tmp if its folder were missing, and keep its output back until the end.',
    `${runsIn === input.workdir ? '' : `mkdir -p ${folder} && `}cd ${folder} || exit`,
    ...open('stdout', '>>'),
    ...open('stderr', '2>>'),
    ...(request.args.length > 0 ? [commandLine(['set', '--', ...request.args])] : []),
    ...(request.mpi ? machineFile(input) : []),
  ];
}
