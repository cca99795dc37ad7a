import type { Command } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { fitTo } from '../../shared/model/carry-over.ts';
import { clusterLabel, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Job } from '../../shared/model/job.ts';
import { type JobRequestInput, randomKey } from '../../shared/model/request.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import { parameterVariables, type Template } from '../../shared/model/template.ts';
import { refuseSharedNames } from '../../shared/model/variables.ts';
import { type JsonOption, printNotice } from './output.ts';
import {
  resourcesFrom,
  type SurroundingOptions,
  surroundingsFrom,
  withDestination,
  withResourceOptions,
  withSurroundingOptions,
} from './request-options.ts';
import { type SlurmSpellings, withSlurmSpellings, withSpelled } from './slurm-spellings.ts';
import { callerEnvironment, checkFirst, printSubmitted } from './submit-command.ts';

function valuesFrom({ name, parameters }: Template, assignments: string[]): Record<string, string> {
  const names = parameters.map((parameter) => parameter.name);
  return Object.fromEntries(
    assignments.map((assignment) => {
      const [, key = '', value = ''] = /^(\w+)=(.*)$/s.exec(assignment) ?? [];
      if (names.includes(key)) return [key, value];
      throw problem(
        'invalid',
        `“${assignment}” sets no parameter of ${name}.`,
        `Write NAME=VALUE. Its parameters are: ${names.join(', ') || 'none'}.`,
      );
    }),
  );
}

/** What follows `--` is for the script, from the first word that sets no parameter. */
function splitWords({ parameters }: Template, words: string[]): [assignments: string[], args: string[]] {
  const dashes = process.argv.indexOf('--');
  const from = dashes < 0 ? words.length : words.length - (process.argv.length - dashes - 1);
  const first = words.findIndex(
    (word, position) => position >= from && !parameters.some(({ name }) => word.startsWith(`${name}=`)),
  );
  return first < 0 ? [words, []] : [words.slice(0, first), words.slice(first)];
}

export interface TemplateOptions extends JsonOption, SlurmSpellings, SurroundingOptions {
  cluster: string;
  name?: string;
  workdir?: string;
  createWorkdir?: boolean;
  activate?: string;
  force?: boolean;
}

type Variables = NonNullable<JobRequestInput['environment']>;

/** The template's variables, then the command's, then the parameters. */
function variablesFor(template: Template, values: Record<string, string>, given: Variables): Variables {
  const { environment, sweep } = template.request;
  const columns = sweep?.columns ?? [];
  refuseSharedNames(given, { columns, parameters: template.parameters });
  const swept = columns.find((name) => Object.hasOwn(values, name));
  if (swept)
    throw problem('invalid', `${swept} is set by the sweep of ${template.name}.`, `Leave ${swept}= out.`);
  const parameters = template.parameters.filter(({ name }) => !columns.includes(name));
  const own = environment.filter(({ name }) => {
    const isTaken = columns.includes(name) || parameters.some((parameter) => parameter.name === name);
    if (isTaken)
      printNotice(`The template’s variable ${name} gives way to its parameter or column of that name.`);
    return !isTaken && !given.some((variable) => variable.name === name && !variable.prepend);
  });
  return [...own, ...given, ...parameterVariables(parameters, values)];
}

export async function submitTemplate(
  api: Api,
  template: Template,
  words: string[],
  options: TemplateOptions,
): Promise<Job> {
  const [assignments, args] = splitWords(template, words);
  const { cluster, activate } = options;
  const { session } = template.request;
  if (activate !== undefined && !session)
    throw problem(
      'invalid',
      `--activate is for sessions, and ${template.name} is not one.`,
      'Activate the environment in its script.',
    );
  const target = (await api.listClusters({ cluster }))[0]!;
  // What the command itself asks for is not left out, but refused.
  const { request: fitted, leftOut } = fitTo(target.scheduler, template.request);
  const chosen = withSpelled(await withDestination(api, cluster, resourcesFrom(options)), options, target);
  const lines = [fitted.resources?.options, chosen.options].filter(Boolean).join('\n');
  const around = surroundingsFrom(options);
  const request: JobRequestInput = {
    ...fitted,
    name: options.name ?? fitted.name ?? (session && template.name),
    args: args.length > 0 ? args : fitted.args,
    workdir: options.workdir ?? fitted.workdir,
    createWorkdir: options.createWorkdir ?? fitted.createWorkdir,
    resources: { ...overrideResources(fitted.resources ?? {}, chosen), ...(lines && { options: lines }) },
    environment: variablesFor(template, valuesFrom(template, assignments), around.environment ?? []),
    modules: [...new Set([...template.request.modules, ...(around.modules ?? [])])],
    after: around.after,
    sampleUsage: around.sampleUsage ?? fitted.sampleUsage,
    session: session && { ...session, activate: activate ?? session.activate },
    mpi: around.mpi ?? fitted.mpi,
    staging: around.staging ?? fitted.staging,
  };
  for (const part of leftOut) printNotice(`Not carried over to ${clusterLabel(cluster)}: ${part}.`);
  const input = { cluster, key: randomKey(), request };
  if (!options.force) await checkFirst(api, template.name, input);
  const submitted = await api.submit({ ...input, callerEnvironment: callerEnvironment() });
  await printSubmitted(api, options, submitted);
  return submitted.job;
}

export function withTemplateOptions(command: Command): Command {
  command
    .option('--cluster <name>', 'where to run it', LOCAL_CLUSTER)
    .option('--name <name>', 'job name (default: the template’s)')
    .option('--workdir <folder>', 'working folder on the cluster')
    .option('--create-workdir', 'create the working folder if it is missing')
    .option('--activate <environment>', 'for a session: a conda environment, or the folder of a virtualenv')
    .option('--force', 'submit it even if the checks find an error')
    .option('--json', 'print JSON');
  withResourceOptions(command.optionsGroup('Resources:'));
  withSurroundingOptions(command.optionsGroup('Around the script:'));
  withSlurmSpellings(command.optionsGroup('As for sbatch:'));
  return command;
}
