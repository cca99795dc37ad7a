// The options of sbatch that people type from habit. They work on every scheduler that can do the same.
import { type Command, Option } from 'commander';
import { clusterLabel, type Cluster, type OwnOption } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Resources } from '../../shared/model/request.ts';

const ALIASES = {
  partition: 'queue',
  mem: 'memory',
  'mem-per-cpu': 'memory-per-cpu',
  'cpus-per-task': 'cpus',
  ntasks: 'tasks',
  'job-name': 'name',
};

const INSTEAD: Record<OwnOption, string> = {
  log: 'Leave it out, and read the log with `jobdeck logs`.',
  array: 'Use --param n=1..10, which gives each task its number as $n.',
  gres: 'Use --gpus COUNT, or --scheduler-options.',
};

export type SlurmSpellings = Partial<Record<OwnOption, string>>;

/** Comes after the options that it gives second names to. */
export function withSlurmSpellings(command: Command): Command {
  for (const [alias, name] of Object.entries(ALIASES)) {
    const [original] = command.options.filter(({ long }) => long === `--${name}`);
    command.addOption(new Option(`--${alias} <value>`, `the same as --${name}`));
    command.on(`option:${alias}`, (value: string) =>
      command.setOptionValue(original!.attributeName(), original!.parseArg?.(value, undefined) ?? value),
    );
  }
  return command
    .option('--gres <list>', 'GPUs per node, as gpu:2; on Slurm, any generic resources')
    .option('--array <indexes>', 'run it as an array, with the scheduler’s own variable for the index')
    .option('--log <path>', 'the log on the cluster, which may hold the scheduler’s placeholders');
}

/** Adds them to the resources, as the scheduler's own options where no field says the same. */
export function withSpelled(
  resources: Resources,
  given: SlurmSpellings,
  { name, scheduler }: Cluster,
): Resources {
  const [isGpus, count = '1'] = /^gpu(?::(\d+))?$/.exec(given.gres ?? '') ?? [];
  const own: SlurmSpellings = { log: given.log, array: given.array, gres: isGpus ? undefined : given.gres };
  const lines = (Object.keys(own) as OwnOption[]).flatMap((option) => {
    const [value, spelling] = [own[option], scheduler.ownOptions[option]];
    if (value === undefined) return [];
    if (!spelling)
      throw problem(
        'invalid',
        `Jobs on ${clusterLabel(name)} cannot take --${option} ${value}.`,
        INSTEAD[option],
      );
    // Each scheduler has its own rules for these in a directive.
    if (!/^[^"'\\\n]+$/.test(value))
      throw problem(
        'invalid',
        `--${option} is empty, or holds a quote, backslash or line break.`,
        'Write it without them.',
      );
    return spelling.split('@').join(value);
  });
  const options = [resources.options, ...lines].filter(Boolean).join('\n');
  return { ...resources, ...(isGpus && { gpus: Number(count) }), ...(options && { options }) };
}
