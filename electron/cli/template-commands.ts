import type { Command } from 'commander';
import { fitTo } from '../../shared/model/carry-over.ts';
import { clusterLabel, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { type JobRequestInput, randomKey } from '../../shared/model/request.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import {
  MAX_TEMPLATE_BYTES,
  parameterVariables,
  readTemplateFile,
  requireTemplate,
  type Template,
  templateFileText,
} from '../../shared/model/template.ts';
import { refuseSharedNames } from '../../shared/model/variables.ts';
import { readUserFile } from '../store/user-files.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print, printNotice, table } from './output.ts';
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

interface SubmitOptions extends JsonOption, SlurmSpellings, SurroundingOptions {
  cluster: string;
  name?: string;
  workdir?: string;
  createWorkdir?: boolean;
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

function submit(name: string, assignments: string[], options: SubmitOptions): Promise<void> {
  return withEngine(async (api) => {
    const { cluster } = options;
    const template = requireTemplate(await api.listTemplates({}), name);
    const target = (await api.listClusters({ cluster }))[0]!;
    // What the command itself asks for is not left out, but refused.
    const { request: fitted, leftOut } = fitTo(target.scheduler, template.request);
    const chosen = withSpelled(await withDestination(api, cluster, resourcesFrom(options)), options, target);
    const lines = [fitted.resources?.options, chosen.options].filter(Boolean).join('\n');
    const around = surroundingsFrom(options);
    const request: JobRequestInput = {
      ...fitted,
      name: options.name ?? fitted.name,
      workdir: options.workdir ?? fitted.workdir,
      createWorkdir: options.createWorkdir ?? fitted.createWorkdir,
      resources: { ...overrideResources(fitted.resources ?? {}, chosen), ...(lines && { options: lines }) },
      environment: variablesFor(template, valuesFrom(template, assignments), around.environment ?? []),
      modules: [...new Set([...template.request.modules, ...(around.modules ?? [])])],
      after: around.after,
      mpi: around.mpi ?? fitted.mpi,
      staging: around.staging ?? fitted.staging,
    };
    for (const part of leftOut) printNotice(`Not carried over to ${clusterLabel(cluster)}: ${part}.`);
    const input = { cluster, key: randomKey(), request };
    if (!options.force) await checkFirst(api, template.name, input);
    await printSubmitted(
      api,
      options,
      await api.submit({ ...input, callerEnvironment: callerEnvironment() }),
    );
  });
}

async function importFile(
  path: string,
  { name, replace }: { name?: string; replace?: boolean },
): Promise<void> {
  const read = readTemplateFile(await readUserFile(path, MAX_TEMPLATE_BYTES, 'template'), path);
  const template = { ...read, name: name ?? read.name };
  await withEngine((api) => api.saveTemplate({ template, replace }));
  printNotice(`Imported “${template.name}”.`);
}

export function addTemplateCommands(program: Command): void {
  const group = program.command('template').description('list, submit, export and import job templates');
  group
    .command('list')
    .description('list templates and their parameters')
    .option('--json', 'print JSON')
    .action((options: JsonOption) =>
      withEngine(async (api) => {
        const templates = await api.listTemplates({});
        print(options, { templates }, () =>
          table([
            ['NAME', 'PARAMETERS', 'DESCRIPTION'],
            ...templates.map(({ name, parameters, description = '' }) => [
              name,
              parameters.map((parameter) => `${parameter.name}=${parameter.default}`).join(' '),
              description,
            ]),
          ]),
        );
      }),
    );
  const submitting = group
    .command('submit <name> [NAME=VALUE...]')
    .description('submit a template with these values for its parameters')
    .option('--cluster <name>', 'where to run it', LOCAL_CLUSTER)
    .option('--name <name>', 'job name (default: the template’s)')
    .option('--workdir <folder>', 'working folder on the cluster')
    .option('--create-workdir', 'create the working folder if it is missing')
    .option('--force', 'submit it even if the checks find an error')
    .option('--json', 'print JSON')
    .action(submit);
  withResourceOptions(submitting.optionsGroup('Resources:'));
  withSurroundingOptions(submitting.optionsGroup('Around the script:'));
  withSlurmSpellings(submitting.optionsGroup('As for sbatch:'));
  group
    .command('export <name>')
    .description('print a template as a file')
    .action((name: string) =>
      withEngine(async (api) =>
        process.stdout.write(templateFileText(requireTemplate(await api.listTemplates({}), name))),
      ),
    );
  group
    .command('import <file>')
    .description('add an exported template')
    .option('--name <name>', 'keep it under this name')
    .option('--replace', 'replace your template of the same name')
    .action(importFile);
  group
    .command('remove <name>')
    .description('remove one of your templates')
    .action((name: string) => withEngine((api) => api.deleteTemplate({ name })));
}
