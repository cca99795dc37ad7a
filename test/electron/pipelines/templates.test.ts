// The tools are stand-ins that print their arguments. The browser test runs the real Snakemake.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SHIPPED_TEMPLATES } from '../../../electron/templates/shipped.ts';
import { parameterVariables, requireTemplate } from '../../../shared/model/template.ts';
import { scratchFolder } from '../../support/folders.ts';

const STAND_IN =
  '#!/bin/sh\n[ "$1" != --version ] || exec echo "$VERSION"\necho "$@" $NXF_EXECUTOR $SLURM_MEM_PER_NODE\n';
const IN_SLURM = { SLURM_JOB_ID: '1', SLURM_MEM_PER_NODE: '4096' };
const USUAL = '--jobs 50 --rerun-incomplete';

test.for<[string, Record<string, string>, string[], string]>([
  ['Snakemake', { ...IN_SLURM, VERSION: '9.6.2' }, [], `--executor slurm --default-resources ${USUAL}`],
  ['Snakemake', IN_SLURM, ['--cluster', 'sbatch'], `${USUAL} --cluster sbatch`],
  [
    'Snakemake',
    {},
    [],
    'Name a profile that submits to this scheduler, or give --cluster or --executor under Arguments.',
  ],
  ['Snakemake', { ...IN_SLURM, JOBDECK_PARTS: '3' }, [], expect.stringContaining('cannot continue in parts')],
  [
    'Nextflow',
    { ...IN_SLURM, EXECUTOR: 'slurm', PROFILE: 'test' },
    ['--in', 'a'],
    'run main.nf -ansi-log false -resume -profile test --in a slurm',
  ],
])('the %s template with %j and %j', ([name, values, args, expected]) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, name.toLowerCase()), STAND_IN, { mode: 0o755 });
  const { request, parameters } = requireTemplate(SHIPPED_TEMPLATES, name);
  const variables = parameterVariables(parameters, values).map((one) => [one.name, one.value]);
  const env = {
    ...values,
    ...Object.fromEntries(variables),
    HOME: folder,
    PATH: `${folder}:${process.env.PATH}`,
  };
  const { stdout, stderr } = spawnSync('bash', ['-c', request.script, 'head', ...args], {
    env,
    encoding: 'utf8',
  });
  expect((stdout + stderr).trim().split('\n').at(-1)).toEqual(expected);
});
