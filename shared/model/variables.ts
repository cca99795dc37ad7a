import { problem } from './failure.ts';

/** A shell, the loader, an interpreter, a scheduler or Jobdeck acts on these, so a value put in one would not stay text. */
const ACTIVE_VARIABLE = new RegExp(
  `^(${[
    'PATH|HOME|USER|LOGNAME|SHELL|SHELLOPTS|IFS|ENV|CDPATH|PWD|OLDPWD|TMPDIR|TMOUT|TZ|LANG|LC_(ALL|CTYPE|COLLATE|NUMERIC)|_',
    'PS[0-4]|PROMPT_COMMAND|BASH\\w*|ZDOTDIR|GLOBIGNORE|POSIXLY_CORRECT|E?UID|PPID|GROUPS|RANDOM|SRANDOM|SECONDS|LINENO|OPTIND|HISTCMD|FUNCNAME|FUNCNEST|PIPESTATUS|DIRSTACK|EPOCH(SECONDS|REALTIME)|HOSTNAME',
    '(DY)?LD_(PRELOAD|AUDIT|DEBUG\\w*|\\w*PATH|INSERT_LIBRARIES)|DYLD_\\w+|GCONV_PATH|LOCPATH|GLIBC_TUNABLES|MODULEPATH|MODULES(HOME|_\\w+)|LMOD_\\w+|CUDA_VISIBLE_DEVICES',
    'PYTHON(PATH|HOME|STARTUP)|PERL5(LIB|OPT)|RUBY(LIB|OPT)|NODE_OPTIONS|R_PROFILE\\w*|JAVA_TOOL_OPTIONS',
    '(SLURM|SBATCH|SRUN|SALLOC|PBS|SGE|LSB|LSF|_?CONDOR|APPTAINER|SINGULARITY|JOBDECK|jd)_\\w*|NSLOTS|PE_HOSTFILE|JOB_ID',
  ].join('|')})$`,
);

export function isActiveVariable(name: string): boolean {
  return ACTIVE_VARIABLE.test(name);
}

interface Variable {
  name: string;
  prepend?: boolean;
}

/** Throws where one name is given two values, of which the job would get only one. Prepending loses nothing. */
export function refuseSharedNames(
  environment: Variable[],
  { columns = [], parameters = [] }: { columns?: string[]; parameters?: Variable[] },
): void {
  const owners = new Map<string, string>([
    ...parameters.map(({ name }) => [name, 'a parameter of the template'] as const),
    ...columns.map((name) => [name, 'a column of the sweep'] as const),
  ]);
  const earlier = new Set<string>();
  for (const { name, prepend } of environment) {
    const clash = owners.has(name)
      ? `is both a variable and ${owners.get(name)}`
      : earlier.has(name) && !prepend && 'is set twice';
    if (clash)
      throw problem(
        'invalid',
        `${name} ${clash}, and the script would get only one of the values.`,
        'Rename or remove the variable.',
        'environment',
      );
    earlier.add(name);
  }
}
