// The same with real conda and Lmod, both from the conda environment that JOBDECK_TEST_CONDA names.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { bash, sideBySide } from './side-by-side.ts';

const CONDA = process.env.JOBDECK_TEST_CONDA;
const WHICH_PYTHON = `python -c 'import sys; print(sys.prefix)'`;

const CASES = {
  'the Python of the environment that conda init activates': {
    script: bash(WHICH_PYTHON),
    leaves: `${CONDA}\n`,
  },
  'Python as interpreter': {
    script: '#!/usr/bin/env python\n#SBATCH -J snake\nimport sys\nprint(sys.prefix)\n',
    leaves: `${CONDA}\n`,
  },
  'conda activate after the hook': {
    script: bash('eval "$(conda shell.bash hook)"', 'conda activate study', 'echo "$CONDA_DEFAULT_ENV"'),
    leaves: 'study\n',
  },
  'conda activate after conda.sh': {
    script: bash(
      'source "$(conda info --base)/etc/profile.d/conda.sh"',
      'conda activate study',
      'echo "$CONDA_DEFAULT_ENV"',
    ),
    leaves: 'study\n',
  },
  'conda activate without either, which fails': {
    script: bash('conda activate study 2>/dev/null'),
    state: 'failed',
    leaves: '',
  },
  'a module that .bashrc loads': { script: bash('solver', 'module -t list'), leaves: 'solver 1\nsolver/1\n' },
  'module purge, and another version': {
    script: bash('module purge', 'command -v solver || echo gone', 'ml solver/2', 'solver'),
    leaves: 'gone\nsolver 2\n',
  },
  'a module that does not exist': {
    script: bash('set -e', 'module load nothing 2>/dev/null', 'echo reached'),
    state: 'failed',
    leaves: '',
  },
};

function setUpHome(home) {
  execFileSync(join(CONDA, 'bin/conda'), ['init', '--user', 'bash'], {
    env: { HOME: home, PATH: '/usr/bin:/bin' },
  });
  mkdirSync(join(home, '.conda/envs/study/conda-meta'), { recursive: true });
  writeFileSync(join(home, '.conda/envs/study/conda-meta/history'), '');
  mkdirSync(join(home, 'modules/solver'), { recursive: true });
  for (const version of ['1', '2']) {
    const folder = join(home, `solver-${version}`);
    mkdirSync(folder);
    writeFileSync(join(folder, 'solver'), `#!/bin/sh\necho solver ${version}\n`, { mode: 0o755 });
    writeFileSync(join(home, `modules/solver/${version}.lua`), `prepend_path("PATH", "${folder}")\n`);
  }
  appendFileSync(
    join(home, '.bashrc'),
    `. ${CONDA}/lmod/lmod/init/bash\nmodule use ~/modules\nmodule load solver/1\n`,
  );
}

describe.skipIf(!CONDA)('with conda and Lmod', () => sideBySide(CASES, setUpHome));
