import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { describeAmount, describeCommit } from '../../shared/model/code.ts';
import { errorCode, messageOf, problem } from '../../shared/model/failure.ts';
import { PROJECT_FILE } from '../../shared/model/project.ts';
import { projectFileText } from '../projects/starter-file.ts';
import { withEngine } from './engine-client.ts';
import { repeatedOption } from './option-values.ts';
import { type JsonOption, print, printNotice } from './output.ts';
import { soleCluster } from './sole-cluster.ts';
import { resourcesFrom, withResourceOptions } from './request-options.ts';

interface InitOptions extends JsonOption {
  cluster?: string;
  link?: string[];
  module?: string[];
  workdir?: string;
  force?: boolean;
}

function init(given: string | undefined, options: InitOptions): Promise<void> {
  const folder = resolve(given ?? '.');
  const path = resolve(folder, PROJECT_FILE);
  const { link: links = [], module: modules = [], workdir, force } = options;
  return withEngine(async (api) => {
    const cluster = await soleCluster(api, options.cluster);
    const code = await api.previewCode({ cluster, code: { side: 'computer', folder, links } });
    const text = projectFileText({ cluster, links, workdir, modules, resources: resourcesFrom(options) });
    await writeFile(path, text, { flag: force ? 'w' : 'wx' }).catch((error: unknown) => {
      throw errorCode(error) === 'EEXIST'
        ? problem('refused', `There is a ${path} already.`, 'Edit it, or add --force to replace it.')
        : problem(
            'storage',
            `${path} could not be written: ${messageOf(error)}`,
            'Check the folder’s permissions.',
          );
    });
    code.notes.forEach(printNotice);
    print(options, { path, cluster, code }, () =>
      [
        `Wrote ${path}.`,
        `\`jobdeck submit SCRIPT\` now runs on ${cluster}, in a copy of this project (${describeAmount(code)}, ${describeCommit(code)}).`,
      ].join('\n'),
    );
  });
}

export function addInitCommand(program: Command): void {
  const command = program
    .command('init [folder]')
    .description(`write a ${PROJECT_FILE}, which holds a project’s cluster, code, links and resources`)
    .option('--cluster <name>', 'where its jobs run (default: your only cluster)')
    .option(
      '--link <path>',
      'data that stays on the cluster, and that each job gets a link to (repeatable)',
      repeatedOption,
    )
    .option('--module <name>', 'a module to load (repeatable)', repeatedOption)
    .option('--workdir <folder>', 'the project’s folder on the cluster')
    .option('--force', 'replace the file if there is one')
    .option('--json', 'print JSON')
    .action(init);
  withResourceOptions(command.optionsGroup('Resources:'));
}
