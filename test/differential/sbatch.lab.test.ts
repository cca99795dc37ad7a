// Scripts in the idioms of computing centres' guides. Each must do the same through Jobdeck as under sbatch.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PORTABLE } from './portable.ts';
import { bash, sideBySide } from './side-by-side.ts';

const OWN_PATH = `$(scontrol show job "$SLURM_JOB_ID" | awk -F= '/Command=/ { print $2 }')`;
const SAVES_ITSELF = bash(
  'scontrol write batch_script "$SLURM_JOB_ID"',
  'scontrol write batch_script "$SLURM_JOB_ID" saved.sh',
);
const PRINTS_ITSELF = bash('scontrol write batch_script "$SLURM_JOB_ID" -');
const COPIES_ITSELF = bash('cp "$0" "run-$SLURM_JOB_ID.sh"');
const twoParts = (again) => bash('echo part >>parts', `[ "$(wc -l <parts)" -ge 2 ] || ${again}`);

const ENVIRONMENT = {
  'a variable, a program and a function from below the guard of .bashrc': {
    script: bash('echo "$PROJECT"; analyse; banner done'),
    leaves: 'p123\nanalysed\n== done ==\n',
  },
  'an alias of the terminal is not there': {
    script: bash('ll 2>/dev/null'),
    state: 'failed',
    exitCode: 127,
    leaves: '',
  },
  'a login shell as interpreter': {
    script: '#!/bin/bash -l\nshopt -q login_shell && echo "login $PROJECT"\n',
    leaves: 'login p123\n',
  },
  'source ~/.bashrc': { script: bash('source ~/.bashrc', 'echo "$PROJECT $-"'), leaves: 'p123 hB\n' },
  '--export=NONE, then unset SLURM_EXPORT_ENV for srun': {
    script: bash('#SBATCH --export=NONE', 'unset SLURM_EXPORT_ENV', 'export A=1', 'srun printenv A'),
    leaves: '1\n',
  },
  '--export=ALL with a value': {
    script: bash('#SBATCH --export=ALL,DOSE=5', 'echo "$DOSE $PROJECT"'),
    leaves: '5 p123\n',
  },
  'threads from the CPUs per task': {
    script: bash(
      '#SBATCH --cpus-per-task 2',
      'export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}',
      'printenv OMP_NUM_THREADS',
    ),
    leaves: '2\n',
  },
  'the names of all variables': {
    // The others belong to the terminal itself, or are Jobdeck's documented addition.
    script: bash(
      `compgen -e | grep -vxE 'TERM|SSH_TTY|LS_COLORS|OLDPWD|JOBDECK_RESULTS' >names`,
      'grep -x PROJECT names',
    ),
    leaves: 'PROJECT\n',
  },
};

const ITSELF = {
  'its folder from scontrol show job': {
    script: bash(`here=$(dirname "${OWN_PATH}")`, 'source "$here/settings.sh"', 'echo "$here $STEPS"'),
    path: 'scripts/job.sh',
    files: { 'scripts/settings.sh': 'STEPS=7\n' },
    leaves: 'FOLDER/scripts 7\n',
  },
  'its path from squeue': {
    script: bash('squeue -h -j "$SLURM_JOB_ID" -o %o'),
    leaves: 'FOLDER/job.sh\n',
  },
  'its path, asked for in Perl': {
    script:
      '#!/usr/bin/env perl\nprint `scontrol -o show job $ENV{SLURM_JOB_ID}` =~ /Command=(\\S+)/, "\\n";\n',
    leaves: 'FOLDER/job.sh\n',
  },
  'its text saved by scontrol': {
    script: SAVES_ITSELF,
    leaves: { 'slurm-ID.sh': SAVES_ITSELF, 'saved.sh': SAVES_ITSELF },
  },
  'its text printed by scontrol': { script: PRINTS_ITSELF, leaves: PRINTS_ITSELF },
  'its text copied from $0': { script: COPIES_ITSELF, leaves: { 'run-ID.sh': COPIES_ITSELF } },
  'its log’s path and its hosts from scontrol, and scontrol’s failure': {
    script: bash(
      '#SBATCH -o run.%j.log',
      `scontrol show job "$SLURM_JOB_ID" | sed -n 's/ *StdOut=//p'`,
      'scontrol show hostnames "$SLURM_JOB_NODELIST"',
      'scontrol show job 99999999 2>/dev/null || echo "status $?"',
    ),
    leaves: { 'run.ID.log': 'FOLDER/run.ID.log\nnode1\nstatus 1\n' },
  },
  'submitting the path that Slurm has for it': {
    script: twoParts(`sbatch -Q -o next.out --dependency="afterok:$SLURM_JOB_ID" "${OWN_PATH}"`),
    leaves: { parts: 'part\npart\n' },
  },
  'submitting $0': {
    script: twoParts('sbatch -Q -J next -o next.out "$0"'),
    leaves: { parts: 'part\npart\n' },
  },
  'cancelling itself': {
    script: bash('exec 2>/dev/null', 'echo stopping >note', 'scancel "$SLURM_JOB_ID"', 'exec sleep 60'),
    state: 'cancelled',
    leaves: { note: 'stopping\n' },
  },
  'the folder that it was submitted from': {
    script: bash('#SBATCH --chdir=run', 'pwd', 'cd "$SLURM_SUBMIT_DIR" && pwd'),
    files: { 'run/input': '' },
    leaves: { 'run/slurm-ID.out': 'FOLDER/run\nFOLDER\n' },
  },
};

const DIRECTIVES = {
  'short options without spaces, and comments after them': {
    script: bash(
      '#SBATCH -N1 -n2   # two tasks',
      '#SBATCH -t0-00:07 -Jshort',
      'echo "$SLURM_NTASKS $SLURM_JOB_NAME"',
    ),
    leaves: '2 short\n',
  },
  'tabs, and long options cut short': {
    script: bash('#SBATCH\t--job\tcut', '#SBATCH --out=cut.log --part=gpu', 'echo "$SLURM_JOB_PARTITION"'),
    leaves: { 'cut.log': 'gpu\n' },
  },
  'the last of two, quoted': {
    script: bash('#SBATCH -o first.log', `#SBATCH --output="my run.log" -J 'a#b'`, 'echo "$SLURM_JOB_NAME"'),
    leaves: { 'my run.log': 'a#b\n' },
  },
  'switches before options': {
    script: bash(
      '#SBATCH --no-requeue -o a.log --use-min-nodes -J after --mail-type=END,FAIL',
      'echo "$SLURM_JOB_NAME"',
    ),
    leaves: { 'a.log': 'after\n' },
  },
  'a variable in a name is only text': {
    script: bash('#SBATCH -J run_$N -o out_$SLURM_JOB_ID.txt', 'echo "$SLURM_JOB_NAME"'),
    leaves: { 'out_$SLURM_JOB_ID.txt': 'run_$N\n' },
  },
  'memory per CPU, an account and a singleton': {
    script: bash(
      '#SBATCH --mem-per-cpu=50M --account=biology',
      '#SBATCH -d singleton -J only-one',
      'echo "$SLURM_MEM_PER_CPU $SLURM_JOB_ACCOUNT"',
    ),
    leaves: '50 biology\n',
  },
  'standard input from a file': {
    script: bash('#SBATCH --input=numbers', 'sort -n'),
    files: { numbers: '10\n2\n' },
    leaves: '2\n10\n',
  },
  'directives for PBS, switched off': {
    script: bash('#SBATCH --ignore-pbs', '#PBS -N old', '#PBS -o old.log', 'echo "$SLURM_JOB_NAME"'),
    leaves: 'job.sh\n',
  },
  'directives for both Slurm and PBS, of which those for PBS win': {
    script: bash('#PBS -Npbs -o pbs.log', '#SBATCH -J own -o own.log', 'echo "$SLURM_JOB_NAME"'),
    leaves: { 'pbs.log': 'pbs\n' },
  },
  'the older #SLURM': {
    script: bash('#SLURM --j=older -t 5', 'echo "$SLURM_JOB_NAME"'),
    leaves: 'older\n',
  },
  'a switch joined to an option, and values with a dash or an escape': {
    script: bash('#SBATCH -Oo -out.log -J "say \\"hi\\""', 'echo "$SLURM_JOB_NAME"'),
    leaves: { '-out.log': 'say "hi"\n' },
  },
  'directives for LSF, beside which those for PBS do not count': {
    script: bash('#BSUB -J lsf', '#BSUB -o lsf.%J.out', '#PBS -N pbs', 'echo "$SLURM_JOB_NAME"'),
    leaves: { 'lsf.ID.out': 'lsf\n' },
  },
};

const LOGS = {
  'two logs in a folder named after the job': {
    script: bash('#SBATCH -J fit -o logs/%x/%j.out -e logs/%x/%j.err', 'echo out; echo err >&2'),
    files: { 'logs/fit/old': '' },
    leaves: { 'logs/fit/ID.out': 'out\n', 'logs/fit/ID.err': 'err\n' },
  },
  'a log with the node and the user': {
    script: bash('#SBATCH -o %u.%N.%j.out', 'echo here'),
    leaves: { 'ada.localhost.ID.out': 'here\n' },
  },
  'appending to a log': {
    script: bash('#SBATCH -o all.log --open-mode=append', 'echo new'),
    files: { 'all.log': 'old\n' },
    leaves: { 'all.log': 'old\nnew\n' },
  },
  'only errors kept': {
    script: bash('#SBATCH -o /dev/null -e errors', 'echo out; echo err >&2'),
    leaves: { errors: 'err\n' },
    log: null,
  },
  'a log of its own through tee, and Slurm’s renamed': {
    script: bash('{ echo one; echo two >&2; } 2>&1 | tee own.log', 'mv "slurm-$SLURM_JOB_ID.out" done.out'),
    leaves: { 'own.log': 'one\ntwo\n', 'done.out': 'one\ntwo\n' },
    log: null,
  },
};

const WORK = {
  'an array that reads its line of a list': {
    script: bash('#SBATCH --array=1-2%1 -o %A_%3a.out', 'sed -n "${SLURM_ARRAY_TASK_ID}p" samples'),
    files: { samples: 'liver\nlung\n' },
    leaves: { 'ID_001.out': 'liver\n', 'ID_002.out': 'lung\n' },
  },
  'an array with a step, of which one task fails': {
    script: bash(
      '#SBATCH -a 0-5:5',
      'echo "$SLURM_ARRAY_TASK_COUNT $SLURM_ARRAY_TASK_MAX"',
      'exit "$SLURM_ARRAY_TASK_ID"',
    ),
    state: 'failed',
    leaves: { 'slurm-ID_0.out': '2 5\n', 'slurm-ID_5.out': '2 5\n' },
  },
  'srun over two tasks': {
    script: bash('#SBATCH --ntasks=2', 'srun --label printenv SLURM_PROCID | sort'),
    leaves: '0: 0\n1: 1\n',
  },
  'a scratch folder that a trap copies back after a failure': {
    script: bash(
      'set -euo pipefail',
      'scratch=$(mktemp -d)',
      `trap 'cp "$scratch/result" "$SLURM_SUBMIT_DIR"; rm -r "$scratch"' EXIT`,
      'cd "$scratch"; echo half >result',
      '(exit 3) | cat',
    ),
    state: 'failed',
    exitCode: 3,
    leaves: { result: 'half\n' },
  },
  'a checkpoint at a signal': {
    script: bash(
      `trap 'echo saved; kill $!; exit 0' USR1`,
      'sleep 60 &',
      'scancel --batch --signal=USR1 "$SLURM_JOB_ID"',
      'wait',
    ),
    leaves: 'saved\n',
  },
};

sideBySide({ ...ENVIRONMENT, ...ITSELF, ...DIRECTIVES, ...LOGS, ...WORK, ...PORTABLE }, (home) => {
  mkdirSync(join(home, 'tools'));
  writeFileSync(join(home, 'tools/analyse'), '#!/bin/sh\necho analysed\n', { mode: 0o755 });
  appendFileSync(
    join(home, '.bashrc'),
    'export PROJECT=p123 PATH=~/tools:$PATH\nbanner() { echo "== $1 =="; }; export -f banner\nalias ll="ls -l"\n',
  );
});
