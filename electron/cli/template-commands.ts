import type { Command } from 'commander';
import { fitTo } from '../../shared/model/carry-over.ts';
import { clusterLabel, LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { randomKey } from '../../shared/model/request.ts';
import {
  MAX_TEMPLATE_BYTES,
  parameterVariables,
  readTemplateFile,
  requireTemplate,
  type Template,
  templateFileText,
} from '../../shared/model/template.ts';
import { readUserFile } from '../store/user-files.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print, printNotice, table } from './output.ts';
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

function submit(
  name: string,
  assignments: string[],
  options: JsonOption & { cluster: string; workdir?: string; force?: boolean },
): Promise<void> {
  return withEngine(async (api) => {
    const { cluster } = options;
    const template = requireTemplate(await api.listTemplates({}), name);
    const values = parameterVariables(template.parameters, valuesFrom(template, assignments));
    const { request, leftOut } = fitTo((await api.listClusters({ cluster }))[0]!.scheduler, {
      ...template.request,
      workdir: options.workdir ?? template.request.workdir,
      environment: [...template.request.environment, ...values],
    });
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
  group
    .command('submit <name> [NAME=VALUE...]')
    .description('submit a template with these values for its parameters')
    .option('--cluster <name>', 'where to run it', LOCAL_CLUSTER)
    .option('--workdir <folder>', 'working folder on the cluster')
    .option('--force', 'submit it even if the checks find an error')
    .option('--json', 'print JSON')
    .action(submit);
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
