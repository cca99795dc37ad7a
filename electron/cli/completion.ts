// The shells ask Jobdeck itself at each Tab, so that what they offer never goes out of date.
import { Argument, type Command } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { dataFolder } from '../host/data-folder.ts';
import { dialEngine } from '../host/engine-address.ts';
import fish from './completion.fish?raw';
import bash from './completion.sh?raw';
import zsh from './completion.zsh?raw';
import { withEngine } from './engine-client.ts';

const SCRIPTS = { bash, zsh, fish };

/** A Tab must not start the engine, and with it a login. */
async function fromRunningEngine(read: (api: Api) => Promise<string[]>): Promise<string[]> {
  const socket = await dialEngine(dataFolder(), false);
  socket?.terminate();
  let words: string[] = [];
  if (socket) await withEngine(async (api) => (words = await read(api)));
  return words;
}

const clusterNames = async (api: Api): Promise<string[]> =>
  (await api.listClusters({})).map(({ name }) => name);
const jobIds = async (api: Api): Promise<string[]> => (await api.listJobs({})).map(({ id }) => id);

async function choicesAfter(
  program: Command,
  before: string[],
  isOption: boolean,
): Promise<readonly string[]> {
  const command = before.reduce(
    (outer, word) => outer.commands.find((inner) => inner.name() === word) ?? outer,
    program,
  );
  const help = command.createHelp();
  const option = command.options.find(({ long, required }) => required && long === before.at(-1));
  if (option)
    return option.long === '--cluster' ? fromRunningEngine(clusterNames) : (option.argChoices ?? []);
  if (isOption) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  const [argument] = command.registeredArguments;
  if (argument?.name() === 'id' && command.parent === program) return fromRunningEngine(jobIds);
  if (command.parent?.name() === 'cluster' && command.name() !== 'add')
    return fromRunningEngine(clusterNames);
  return argument?.argChoices ?? help.visibleCommands(command).map((inner) => inner.name());
}

export function addCompletionCommands(program: Command): void {
  program
    .command('completion')
    .description('print the script that makes Tab complete commands, options, clusters and jobs')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
  // The last word is the one being typed.
  program.command('complete [words...]', { hidden: true }).action(async (words: string[]) => {
    const typed = words.at(-1) ?? '';
    const choices = await choicesAfter(program, words.slice(0, -1), typed.startsWith('-'));
    for (const choice of choices) if (choice.startsWith(typed)) console.log(choice);
  });
}
