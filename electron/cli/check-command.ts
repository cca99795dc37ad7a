import { basename } from 'node:path';
import type { Command } from 'commander';
import { JobdeckError } from '../../shared/model/failure.ts';
import { randomKey } from '../../shared/model/request.ts';
import { type CheckReport, failureAsProblem } from '../../shared/model/script-check.ts';
import { schedulers } from '../schedulers/registry.ts';
import { checkScript } from '../scripts/checks/check-script.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print } from './output.ts';
import { projectHere, type ProjectOptions, withProject } from './project-options.ts';
import { readHere, readScript } from './script-source.ts';
import { describeProblem } from './submit-command.ts';

interface CheckOptions extends JsonOption, Pick<ProjectOptions, 'cluster' | 'onCluster' | 'project'> {
  workdir?: string;
}

function describe(path: string, { problems, trial }: CheckReport): string {
  const start =
    trial?.estimatedStartAt && ` It expects a start at ${new Date(trial.estimatedStartAt).toLocaleString()}.`;
  const hasError = problems.some(({ severity }) => severity === 'error');
  const verdict = hasError
    ? 'The scheduler’s dry run does not notice that.'
    : `The scheduler would accept it.${start ?? ''}`;
  return [
    ...problems.map((found) => describeProblem(path, found)),
    ...(problems.length === 0 ? ['No problems found.'] : []),
    ...(trial?.accepted ? [verdict] : []),
  ].join('\n');
}

async function check(path: string, options: CheckOptions): Promise<void> {
  const { cluster, onCluster, workdir } = options;
  const report = (found: CheckReport): void => {
    print(options, found, () => describe(path, found));
    if (found.problems.some(({ severity }) => severity === 'error')) process.exitCode = 1;
  };
  try {
    if (cluster === undefined) {
      const { script } = await readHere(path, process.cwd());
      return report({
        problems: checkScript(
          { script, fileName: basename(path), resources: {}, mpi: false },
          schedulers,
          null,
        ),
        trial: null,
      });
    }
    await withEngine(async (api) => {
      const script = await readScript(api, path, { cluster, onCluster });
      const project = await projectHere(api, path, options);
      const request = await withProject(
        api,
        project,
        { ...script, fileName: basename(path), workdir },
        options,
      );
      report(await api.checkRequest({ cluster, key: randomKey(), request, askCluster: true }));
    });
  } catch (error) {
    // A file that is too large or no text is a finding, not a failure of the command.
    if (!(error instanceof JobdeckError && error.failure.field === 'script')) throw error;
    report({ problems: [failureAsProblem(error.failure, 'text')], trial: null });
  }
}

export function addCheckCommand(program: Command): void {
  program
    .command('check <script>')
    .description('look for what would keep a script from running; exits with 1 if it finds an error')
    .option(
      '--cluster <name>',
      'also check limits, accounts and folders there, and make the scheduler’s dry run',
    )
    .option('--on-cluster', 'with --cluster: read the script there, even if this computer has the same path')
    .option('--workdir <folder>', 'with --cluster: the working folder')
    .option('--no-project', 'with --cluster: ignore any jobdeck.yaml')
    .option('--json', 'print JSON')
    .action(check);
}
