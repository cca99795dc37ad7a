import type { Resources } from '../../shared/model/request.ts';
import type { Session } from '../../shared/model/session.ts';
import type { TemplateInput } from '../../shared/model/template.ts';
import codeServer from './code-server.sh?raw';
import jupyterLab from './jupyterlab.sh?raw';
import shell from './shell.sh?raw';
import tensorBoard from './tensorboard.sh?raw';

const RESOURCES: Resources = { walltimeSeconds: 4 * 3600, cpus: 1, memoryMb: 4096 };

/** It starts in the home folder, where a log for each session would be litter. */
function request(name: string, script: string, session: Session): TemplateInput['request'] {
  return { name, script, session, resources: RESOURCES, workdir: '~', logFolder: '~/jobdeck/session-logs' };
}

export const SESSION_TEMPLATES: TemplateInput[] = [
  { name: 'Shell', description: 'A terminal on a node', request: request('shell', shell, {}) },
  {
    name: 'JupyterLab',
    description: 'Notebooks in your browser',
    request: request('jupyterlab', jupyterLab, { program: 'jupyter-lab', path: '/lab?token={secret}' }),
  },
  {
    name: 'VS Code',
    description: 'code-server in your browser',
    request: request('vscode', codeServer, {
      program: 'code-server',
      path: '/login',
      passwordField: 'password',
    }),
  },
  {
    name: 'TensorBoard',
    description: 'Training runs in your browser',
    parameters: [
      {
        name: 'LOGDIR',
        label: 'Folder of the runs',
        help: 'Relative to the working folder',
        default: 'runs',
        required: true,
      },
    ],
    request: request('tensorboard', tensorBoard, { program: 'tensorboard', path: '/{secret}/' }),
  },
];
