import { posix } from 'node:path';
import { newDescription } from '../rows.ts';
import type { PlanInput, SubmitPlan } from '../scheduler.ts';
import processes from './processes.sh?raw';
import supervisor from './supervisor.sh?raw';

export function plan({
  request,
  resources,
  token,
  folder,
  directory,
  workdir,
  wrapperPath,
}: PlanInput): SubmitPlan {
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
    jobVariable: 'JOBDECK_TREE',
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
