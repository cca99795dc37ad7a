import type { Command } from 'commander';
import {
  MAX_TEMPLATE_BYTES,
  readTemplateFile,
  requireTemplate,
  templateFileText,
} from '../../shared/model/template.ts';
import { readUserFile } from '../store/user-files.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print, printNotice, table } from './output.ts';
import { submitTemplate, type TemplateOptions, withTemplateOptions } from './template-submission.ts';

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
  withTemplateOptions(
    group
      .command('submit <name> [NAME=VALUE...]')
      .description(
        'submit a template with these values for its parameters; words after -- are its script’s arguments',
      ),
  ).action((name: string, assignments: string[], options: TemplateOptions) =>
    withEngine(async (api) =>
      submitTemplate(api, requireTemplate(await api.listTemplates({}), name), assignments, options),
    ),
  );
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
