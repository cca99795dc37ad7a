import { Argument, type Command } from 'commander';
import { problem } from '../../shared/model/failure.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { describeJob, type JsonOption, print, printNotice, printTroubles, table } from './output.ts';
import { withEngine } from './engine-client.ts';
import { portOption, repeatedOption } from './option-values.ts';
import { confirm } from './terminal-prompts.ts';
import { waitUntilFinal } from './wait-command.ts';

interface YesOption {
  yes?: boolean;
}

function port(id: string, remotePort: number, options: JsonOption & { local?: number }): Promise<void> {
  return withEngine(async (api) => {
    const opened = await api.openPort({ id, port: remotePort, localPort: options.local });
    print(
      options,
      opened,
      () =>
        `${opened.host}:${opened.port} is at http://127.0.0.1:${opened.localPort}/ until the job ends, or you press Ctrl-C.`,
    );
    printNotice(describeJob(await waitUntilFinal(api, await api.showJob({ id }))));
  });
}

/** Only a person at a terminal is asked; a script has said what it wants. */
async function confirmMany(verb: string, ids: string[], { yes }: YesOption): Promise<void> {
  if (
    ids.length < 2 ||
    yes ||
    !process.stdin.isTTY ||
    (await confirm(`${verb} ${plural(ids.length, 'job')}?`))
  )
    return;
  throw problem('invalid', 'Nothing was changed.', 'Answer y, or add --yes.');
}

async function cancel(ids: string[], options: JsonOption & YesOption): Promise<void> {
  await confirmMany('Cancel', ids, options);
  return withEngine(async (api) => {
    const jobs = await api.cancelJobs({ ids });
    const troubled = (await api.listClusters({})).filter(({ name }) =>
      jobs.some((job) => job.cancelRequested && job.cluster === name),
    );
    printTroubles(troubled);
    const progress = (job: Job): string =>
      troubled.some(({ name, error }) => name === job.cluster && error)
        ? 'will be cancelled when the cluster can be reached'
        : 'is being cancelled';
    print(options, { jobs }, () =>
      jobs
        .map((job) => (job.cancelRequested ? `${job.id} ${job.name} ${progress(job)}` : describeJob(job)))
        .join('\n'),
    );
  });
}

async function remove(ids: string[], options: JsonOption & YesOption): Promise<void> {
  await confirmMany('Cancel and delete', ids, options);
  return withEngine(async (api) => {
    await api.deleteJobs({ ids });
    print(options, { deleted: ids }, () => `Deleted ${ids.join(', ')}.`);
  });
}

function decide(id: string, choice: 'send-again' | 'give-up', options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const job = await api.decideUnconfirmed({ id, sendAgain: choice === 'send-again' });
    print(options, job, () => describeJob(job));
  });
}

function tag(
  ids: string[],
  {
    add,
    remove: removed = [],
    note,
    ...options
  }: JsonOption & { add?: string[]; remove?: string[]; note?: string },
): Promise<void> {
  return withEngine(async (api) => {
    const removedTags = removed.map((word) => word.replace(/^#/, ''));
    const jobs = await api.annotateJobs({ ids, tags: add, removedTags, note });
    print(options, { jobs }, () =>
      table(
        jobs.map((job) => [
          job.id,
          job.name,
          job.tags.map((word) => `#${word}`).join(' ') || 'no tags',
          job.note ?? '',
        ]),
      ),
    );
  });
}

function dismiss(ids: string[], { undo, ...options }: JsonOption & { undo?: boolean }): Promise<void> {
  return withEngine(async (api) => {
    const live = (await api.listJobs({})).find(({ id, state }) => ids.includes(id) && !isFinal(state));
    if (live && !undo)
      throw problem(
        'invalid',
        `${live.id} has not ended.`,
        'Only ended jobs can be dismissed. Cancel it first, or leave it out.',
      );
    await api.dismissJobs({ ids, dismissed: !undo });
    print(
      options,
      { ids, dismissed: !undo },
      () => `${undo ? 'Brought back' : 'Dismissed'} ${ids.join(', ')}.`,
    );
  });
}

export function addJobCommands(program: Command): void {
  const command = (form: string, description: string): Command =>
    program.command(form).description(description).option('--json', 'print JSON');
  command('tag <id...>', 'add or remove tags, or set a note; they stay on this computer')
    .option('--add <tag>', 'one word (repeatable)', repeatedOption)
    .option('--remove <tag>', 'a tag to take off (repeatable)', repeatedOption)
    .option('--note <text>', 'the new note; an empty one removes it')
    .action(tag);
  command('dismiss <id...>', 'hide ended jobs from the list, but keep them')
    .option('--undo', 'show them again')
    .action(dismiss);
  command('port <id>', 'open a port of a running job’s node on this computer’s loopback')
    .argument('<port>', 'the port on the node', portOption)
    .option('--local <port>', 'the port here (default: the same, if free)', portOption)
    .action(port);
  command('decide <id>', 'settle an unconfirmed job that Jobdeck can neither find nor revoke')
    .addArgument(new Argument('<choice>').choices(['send-again', 'give-up']))
    .action(decide);
  command('cancel <id...>', 'cancel jobs, at any stage').option('--yes', 'do not ask').action(cancel);
  command('delete <id...>', 'cancel jobs, and remove them and their Jobdeck folders')
    .option('--yes', 'do not ask')
    .action(remove);
}
