import { commandLine, complaint, quote } from '../../shared/format/shell.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import type { Problem } from '../../shared/model/script-check.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import type { Prepared } from './prepare.ts';
import { environmentLines } from './set-up.ts';

const MISSING = 'jobdeck-missing';

/** Sets up a session's environment on the login node and looks for its program there, so that nobody queues in vain. */
export async function checkSession(
  cluster: ClusterContext,
  { input, workdir }: Prepared,
): Promise<Problem[]> {
  const { session, resources, modules } = input.request;
  const { name, settings } = cluster.record;
  // What an image holds, or the cluster's prologue provides, shows only in the job.
  const program = resources.apptainerImage || resources.shifterImage ? undefined : session?.program;
  if (!session || !(program ?? session.activate ?? modules[0])) return [];
  const output = await cluster.link.run({
    purpose: 'Look for a session’s program',
    script: [
      `cd ${quote(workdir)} 2>/dev/null`,
      ...environmentLines(input.request),
      ...(program ? [`${commandLine(['command', '-v', '--', program])} >/dev/null || echo ${MISSING}`] : []),
    ].join('\n'),
    timeoutSeconds: 90,
  });
  const found = (message: string): Problem[] => [
    { line: null, severity: settings.prologue ? 'warning' : 'error', message, topic: 'request' },
  ];
  const place = clusterLabel(name);
  if (output.status !== 0)
    return found(`The environment could not be set up on ${place}: ${complaint(output)}`);
  if (!output.stdout.includes(MISSING)) return [];
  return found(
    session.activate
      ? `${program} is not in the environment ${session.activate} on ${place}. Install it there, or choose another.`
      : `${program} was not found on ${place}. Name the environment or the module that has it.`,
  );
}
