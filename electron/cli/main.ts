#!/usr/bin/env node
import { Command } from 'commander';
import { errorCode, toFailure } from '../../shared/model/failure.ts';
import { version } from '../../package.json';
import { addActivityCommand } from './activity-command.ts';
import { addCapacityCommand } from './capacity-command.ts';
import { addChartsCommand } from './charts-command.ts';
import { addCheckCommand } from './check-command.ts';
import { addClusterCommands } from './cluster-commands.ts';
import { addCodeCommands } from './code-commands.ts';
import { addCompletionCommands } from './completion.ts';
import { addControlCommands } from './control-commands.ts';
import { addEngineCommands, start } from './engine-commands.ts';
import { addFileCommands } from './file-commands.ts';
import { addHistoryCommand } from './history-command.ts';
import { addInitCommand } from './init-command.ts';
import { addJobCommands } from './job-commands.ts';
import { addListCommand } from './list-command.ts';
import { addLogsCommand } from './logs-command.ts';
import { addMetricsCommands } from './metrics-commands.ts';
import { addNotificationsCommand } from './notifications-command.ts';
import { addOthersCommand } from './others-command.ts';
import { printError, WANTS_JSON } from './output.ts';
import { addPipelineCommands } from './pipeline-commands.ts';
import { addRerunCommand } from './rerun-command.ts';
import { takeSchedulerIds } from './scheduler-ids.ts';
import { addSessionCommands } from './session-commands.ts';
import { addShellCommands } from './shell-commands.ts';
import { addSettingsCommand } from './settings-command.ts';
import { addSubmitCommand } from './submit-command.ts';
import { addTaskCommands } from './task-commands.ts';
import { addTemplateCommands } from './template-commands.ts';
import { addWaitCommand } from './wait-command.ts';
import { addWatchCommand } from './watch-command.ts';
import { addWhyCommand } from './why-command.ts';
import { addUpdateCommand } from './update-command.ts';
import { addWorkflowCommands } from './workflow-commands.ts';

const SEE_HELP = 'Add --help to see the options.';

const program = new Command('jobdeck')
  .description(
    'Submit and watch batch jobs on clusters, over one SSH login. Without a command, opens the app.',
  )
  .version(version)
  .showHelpAfterError(!WANTS_JSON && SEE_HELP)
  .configureOutput({
    outputError: (text, write) =>
      WANTS_JSON
        ? printError({ code: 'invalid', message: text.replace(/^error: /, '').trim(), nextStep: SEE_HELP })
        : write(text),
  })
  .hook('preAction', takeSchedulerIds);
addClusterCommands(program);
addInitCommand(program);
addSubmitCommand(program);
addCheckCommand(program);
addTemplateCommands(program);
addSessionCommands(program);
addShellCommands(program);
addListCommand(program);
addWatchCommand(program);
addWaitCommand(program);
addLogsCommand(program);
addJobCommands(program);
addWhyCommand(program);
addTaskCommands(program);
addMetricsCommands(program);
addRerunCommand(program);
addControlCommands(program);
addHistoryCommand(program);
addChartsCommand(program);
addCapacityCommand(program);
addOthersCommand(program);
addCodeCommands(program);
addFileCommands(program);
addWorkflowCommands(program);
addPipelineCommands(program);
addActivityCommand(program);
addNotificationsCommand(program);
addSettingsCommand(program);
addEngineCommands(program);
addUpdateCommand(program);
addCompletionCommands(program);

// As in `jobdeck logs j1 | head`.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : 1));

const finished = process.argv.length > 2 ? program.parseAsync() : start({});
finished.catch((error: unknown) => {
  printError(toFailure(error));
  process.exitCode = 1;
});
