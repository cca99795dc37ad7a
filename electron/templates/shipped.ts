import { type ListedTemplate, type TemplateInput, templateSchema } from '../../shared/model/template.ts';
import array from './array.sh?raw';
import gpu from './gpu.sh?raw';
import jupyter from './jupyter.sh?raw';
import mpi from './mpi.sh?raw';
import nextflow from './nextflow.sh?raw';
import serial from './serial.sh?raw';
import { SESSION_TEMPLATES } from './sessions.ts';
import snakemake from './snakemake.sh?raw';
import threads from './threads.sh?raw';

const program = (example: string): TemplateInput['parameters'] => [
  {
    name: 'PROGRAM',
    label: 'Program',
    help: 'Its name or path alone; the rest goes under Arguments',
    default: example,
    required: true,
  },
];

const HOUR = 3600;
/** It does little, but must outlast all of its jobs. */
const HEAD_JOB = { walltimeSeconds: 24 * HOUR, memoryMb: 4096 };

/** Each but the head jobs runs as it stands. What it needs is in the request, not in directives, so it suits every scheduler. */
const TEMPLATES: TemplateInput[] = [
  {
    name: 'Serial',
    description: 'One program on one CPU',
    parameters: program('date'),
    request: { name: 'serial', script: serial, resources: { walltimeSeconds: HOUR, memoryMb: 1024 } },
  },
  {
    name: 'Threads',
    description: 'OpenMP or other threads on one node',
    parameters: program('date'),
    request: {
      name: 'threads',
      script: threads,
      resources: { walltimeSeconds: HOUR, cpus: 2, memoryMb: 2048 },
    },
  },
  {
    name: 'MPI',
    description: 'Several tasks, started by the scheduler’s launcher',
    parameters: program('date'),
    request: {
      name: 'mpi',
      script: mpi,
      mpi: true,
      resources: { walltimeSeconds: HOUR, tasks: 4, memoryPerCpuMb: 512 },
    },
  },
  {
    name: 'GPU',
    description: 'One program with a GPU',
    parameters: program('date'),
    request: { name: 'gpu', script: gpu, resources: { walltimeSeconds: HOUR, gpus: 1, memoryMb: 8192 } },
  },
  {
    name: 'Array',
    description: 'The same program for each item of a list',
    parameters: program('echo'),
    request: {
      name: 'array',
      script: array,
      resources: { walltimeSeconds: HOUR, memoryMb: 1024 },
      sweep: { columns: ['item'], rows: [['alpha'], ['beta'], ['gamma']] },
    },
  },
  {
    name: 'Snakemake',
    description: 'A head job that submits the rules of your Snakefile',
    parameters: [
      { name: 'SNAKEFILE', label: 'Snakefile', help: 'Leave it empty for the one in the working folder' },
      { name: 'PROFILE', label: 'Profile', help: 'It says how to submit jobs. Slurm needs none' },
      { name: 'JOBS', label: 'Jobs at once', default: '50', required: true },
    ],
    request: { name: 'snakemake', script: snakemake, resources: HEAD_JOB },
  },
  {
    name: 'Nextflow',
    description: 'A head job that submits the processes of a pipeline',
    parameters: [
      {
        name: 'PIPELINE',
        label: 'Pipeline',
        help: 'A file, or a name such as nf-core/rnaseq',
        default: 'main.nf',
        required: true,
      },
      { name: 'PROFILE', label: 'Profiles', help: 'Such as your site’s, or test,singularity' },
      {
        name: 'EXECUTOR',
        label: 'Executor',
        help: 'Choose your scheduler, unless a profile or nextflow.config does',
        choices: ['slurm', 'pbspro', 'pbs', 'sge', 'lsf', 'condor', 'local'],
      },
    ],
    request: { name: 'nextflow', script: nextflow, resources: HEAD_JOB },
  },
];

/** The JupyterLab session does this better. Scripts that submit it by name must keep working. */
const JUPYTER: TemplateInput = {
  name: 'Jupyter',
  description: 'A notebook server on a node, opened through the Ports tab',
  parameters: [
    { name: 'INTERFACE', label: 'Interface', default: 'lab', choices: ['lab', 'notebook'], required: true },
    {
      name: 'PORT',
      label: 'Port',
      help: 'Choose another if it is taken on the node',
      default: '8888',
      required: true,
    },
    {
      name: 'ADDRESS',
      label: 'Listen on',
      help: 'Without a scheduler, 127.0.0.1 is enough',
      default: '0.0.0.0',
      choices: ['0.0.0.0', '127.0.0.1'],
      required: true,
    },
  ],
  request: { name: 'jupyter', script: jupyter, resources: { walltimeSeconds: 4 * HOUR, memoryMb: 4096 } },
};

function listed(templates: TemplateInput[], isInGallery: boolean): ListedTemplate[] {
  return templates.map((template) => ({ ...templateSchema.parse(template), isShipped: true, isInGallery }));
}

export const SHIPPED_TEMPLATES = [
  ...listed(TEMPLATES, true),
  ...listed([JUPYTER, ...SESSION_TEMPLATES], false),
];
