import { posix } from 'node:path';
import { commandLine, complaint, withoutComments } from '../../../shared/shell.ts';
import { problem } from '../../../shared/failure.ts';
import { newDescription } from '../rows.ts';
import type { Handle, PlanInput, Scheduler, SubmitPlan } from '../scheduler.ts';
import { readListing } from './listing.ts';
import processes from './processes.sh?raw';
import supervisor from './supervisor.sh?raw';

const FUNCTIONS = withoutComments(processes);

function forEach(shellFunction: string, jobs: Handle[]): string {
  return jobs
    .flatMap(({ directory, token }) =>
      directory && token ? [commandLine([shellFunction, directory, token])] : [],
    )
    .join('\n');
}

function plan({ request, resources, token, folder, directory, workdir, wrapperPath }: PlanInput): SubmitPlan {
  const log = request.logFolder
    ? posix.resolve(workdir, request.logFolder, `${token}.log`)
    : `${request.sweep ? directory : folder}/output.log`;
  return {
    argv: [
      'bash',
      `${directory}/supervisor.sh`,
      directory,
      token,
      String(resources.walltimeSeconds ?? 0),
      log,
      wrapperPath,
      ...request.args,
    ],
    unset: [],
    header: [],
    identity: { id: '$PPID', task: '-', restarts: '0' },
    files: { 'supervisor.sh': `${processes}\n${supervisor}` },
    notes: /^#(SBATCH|PBS|BSUB)/m.test(request.script)
      ? ['There is no scheduler here, so the script’s directives have no effect.']
      : [],
    description: newDescription({
      name: request.name ?? request.fileName ?? 'job',
      workdir,
      cpus: resources.cpus ?? 1,
      limitSeconds: resources.walltimeSeconds ?? null,
      logs: { stdout: log, stderr: null },
    }),
    indexes: null,
    server: null,
    parents: [],
    limitGroup: '',
  };
}

/** Plain processes, on this computer or a workstation. */
export const direct: Scheduler = {
  info: {
    kind: 'direct',
    family: 'direct',
    label: 'No scheduler',
    fields: { walltimeSeconds: 'Walltime', cpus: 'Slots', apptainerImage: 'Apptainer image' },
    actions: [],
    changes: [],
    mpiLauncher: null,
    staging: [],
    directivePrefix: null,
    traits: [],
    hasQueue: false,
  },
  probe: () => ({
    purpose: 'Look for bash',
    script: 'echo "$BASH_VERSION"',
    parse: ({ stdout }) => ({ version: stdout.trim(), traits: {} }),
  }),
  listQueue: (_target, live) =>
    live.length === 0
      ? null
      : {
          purpose: 'List processes',
          script: `${FUNCTIONS}${forEach('jd_look', live)}\nwait`,
          parse: (output) => {
            if (output.status === 0) return readListing(output.stdout);
            throw problem(
              'scheduler',
              `The processes could not be listed: ${complaint(output)}`,
              'Check that the machine is not out of memory or processes.',
            );
          },
        },
  plan,
  temporaryFiles: ['supervisor.sh', 'cancel'],
  readSubmitReply: (reply) => {
    const pid = /^\d+$/m.exec(reply.stdout)?.[0];
    return reply.status === 0 && pid
      ? { kind: 'accepted', schedulerId: pid, server: null }
      : { kind: 'unclear', reason: complaint(reply), transient: false };
  },
  cancel: (_target, jobs) => ({
    purpose: 'Cancel jobs',
    script: `${FUNCTIONS}${forEach('jd_cancel', jobs)}\nwait`,
  }),
  expandLogPattern: (path) => path,
};
