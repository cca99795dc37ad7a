#!/usr/bin/env node
import { Command } from 'commander';
import { errorCode, toFailure } from '../../shared/model/failure.ts';
import { version } from '../../package.json';
import { printError, WANTS_JSON } from './output.ts';
import { takeSchedulerIds } from './scheduler-ids.ts';

type AddCommands = (program: Command) => void;

const SEE_HELP = 'Add --help to see the options.';

/** What is typed all day loads only its own code, as loading all takes longer than the work. */
const EVERYDAY = new Map<string, () => Promise<AddCommands>>([
  ['submit', async () => (await import('./submit-command.ts')).addSubmitCommand],
  ['jobs', async () => (await import('./list-command.ts')).addListCommand],
  ['show', async () => (await import('./show-command.ts')).addShowCommand],
  ['logs', async () => (await import('./logs-command.ts')).addLogsCommand],
  ['wait', async () => (await import('./wait-command.ts')).addWaitCommand],
  ['cancel', async () => (await import('./job-commands.ts')).addJobCommands],
  ['quit', async () => (await import('./quit-command.ts')).addQuitCommand],
  // Not typed, but every start waits for it.
  ['run-engine', async () => (await import('./run-engine-command.ts')).addRunEngineCommand],
]);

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

// As in `jobdeck logs j1 | head`.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : 1));

async function run(words: string[]): Promise<void> {
  const [command = 'start', ...rest] = words;
  const addCommands = await (EVERYDAY.get(command)?.() ?? (await import('./all-commands.ts')).addAllCommands);
  addCommands(program);
  await program.parseAsync([command, ...rest], { from: 'user' });
}

run(process.argv.slice(2)).catch((error: unknown) => {
  printError(toFailure(error));
  process.exitCode = 1;
});
