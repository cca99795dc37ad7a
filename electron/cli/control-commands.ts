// What can be done to a job besides cancelling it.
import type { Command } from 'commander';
import { JOB_ACTIONS, type JobAction } from '../../shared/cluster.ts';
import { problem } from '../../shared/failure.ts';
import { withEngine } from './engine-client.ts';
import { countOption, durationOption, sizeOption } from './option-values.ts';
import { describeJob, type JsonOption, print } from './output.ts';
import { resourcesFrom, withResourceOptions } from './request-options.ts';
import { printSubmitted } from './submit-command.ts';

const ACTION_HELP: Record<JobAction, string> = {
  hold: 'keep queued jobs from starting',
  release: 'let held jobs start',
  suspend: 'pause running jobs, where the site allows it',
  resume: 'go on with suspended jobs',
  requeue: 'stop jobs and have them start again from the beginning',
  clear: 'let jobs in an error state try again',
};

function rerun(id: string, options: JsonOption & { failed?: boolean; only?: string }): Promise<void> {
  const input = { id, failedOnly: options.failed, tasks: options.only, resources: resourcesFrom(options) };
  return withEngine(async (api) => {
    // The job may have ended since the last poll.
    await api.refresh({ cluster: (await api.showJob({ id })).cluster });
    await printSubmitted(api, options, await api.rerun(input));
  });
}

function change(
  id: string,
  { time, memory, throttle }: { time?: number; memory?: number; throttle?: number },
): Promise<void> {
  if ((time ?? memory ?? throttle) === undefined)
    throw problem('invalid', 'There is nothing to change.', 'Add --time, --memory or --throttle.');
  return withEngine((api) => api.changeJob({ id, walltimeSeconds: time, memoryMb: memory, throttle }));
}

function follow(lists: string[], options: JsonOption & { cluster: string }): Promise<void> {
  return withEngine(async (api) => {
    const job = await api.followJobs({
      cluster: options.cluster,
      schedulerIds: lists.flatMap((list) => list.split(',')).filter(Boolean),
    });
    print(options, job, () => describeJob(job));
  });
}

export function addControlCommands(program: Command): void {
  withResourceOptions(
    program
      .command('rerun <id>')
      .description('run an ended job again, with any resources changed')
      .option('--failed', 'only the tasks that did not succeed')
      .option('--only <list>', 'only these tasks, such as 4,10-20')
      .option('--json', 'print JSON')
      .optionsGroup('Resources:'),
  ).action(rerun);
  for (const action of JOB_ACTIONS)
    program
      .command(`${action} <id...>`)
      .description(ACTION_HELP[action])
      .action((ids: string[]) => withEngine((api) => api.controlJobs({ ids, action })));
  program
    .command('change <id>')
    .description('change a waiting job’s time limit or memory, or an array’s throttle')
    .option('--time <time>', 'the new walltime', durationOption)
    .option('--memory <size>', 'the new memory, where the scheduler allows it', sizeOption)
    .option('--throttle <count>', 'most tasks running at once', countOption)
    .action(change);
  program
    .command('follow <scheduler-ids...>')
    .description('make one job of several that were submitted from a terminal, such as 101,102,103')
    .requiredOption('--cluster <name>', 'where they are')
    .option('--json', 'print JSON')
    .action(follow);
}
