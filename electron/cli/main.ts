#!/usr/bin/env node
import { Command } from 'commander';
import { errorCode, toFailure } from '../../shared/model/failure.ts';
import { version } from '../../package.json';
import { addCheckCommand } from './check-command.ts';
import { addClusterCommands } from './cluster-commands.ts';
import { addCodeCommands } from './code-commands.ts';
import { addControlCommands } from './control-commands.ts';
import { addEngineCommands, start } from './engine-commands.ts';
import { addFileCommands } from './file-commands.ts';
import { addInitCommand } from './init-command.ts';
import { addJobCommands } from './job-commands.ts';
import { addMetricsCommands } from './metrics-commands.ts';
import { printFailure } from './output.ts';
import { addRerunCommand } from './rerun-command.ts';
import { addSubmitCommand } from './submit-command.ts';
import { addTaskCommands } from './task-commands.ts';
import { addTemplateCommands } from './template-commands.ts';
import { addWhyCommand } from './why-command.ts';
import { addUpdateCommand } from './update-command.ts';
import { addWorkflowCommands } from './workflow-commands.ts';

const program = new Command('jobdeck')
  .description(
    'Submit and watch batch jobs on clusters, over one SSH login. Without a command, opens the app.',
  )
  .version(version)
  .showHelpAfterError('Add --help to see the options.');
addClusterCommands(program);
addInitCommand(program);
addSubmitCommand(program);
addCheckCommand(program);
addTemplateCommands(program);
addJobCommands(program);
addWhyCommand(program);
addTaskCommands(program);
addMetricsCommands(program);
addRerunCommand(program);
addControlCommands(program);
addCodeCommands(program);
addFileCommands(program);
addWorkflowCommands(program);
addEngineCommands(program);
addUpdateCommand(program);

// As in `jobdeck logs j1 | head`.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : 1));

const finished = process.argv.length > 2 ? program.parseAsync() : start({});
finished.catch((error: unknown) => {
  printFailure(toFailure(error));
  process.exitCode = 1;
});
