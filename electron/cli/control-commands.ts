// What can be done to a job besides cancelling and rerunning it.
import type { Command } from 'commander';
import { JOB_ACTIONS, type JobAction } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { withEngine } from './engine-client.ts';
import { countOption, durationOption, sizeOption } from './option-values.ts';
import { describeJob, type JsonOption, print } from './output.ts';

const ACTION_HELP: Record<JobAction, string> = {
  hold: 'keep queued jobs from starting',
  release: 'let held jobs start',
  suspend: 'pause running jobs, where the site allows it',
  resume: 'go on with suspended jobs',
  requeue: 'stop jobs and have them start again from the beginning',
  clear: 'let jobs in an error state try again',
};

interface ChangeOptions extends JsonOption {
  time?: number;
  memory?: number;
  throttle?: number;
  queue?: string;
  ifWaiting?: boolean;
}

function change(
  id: string,
  { time, memory, throttle, queue, ifWaiting, ...options }: ChangeOptions,
): Promise<void> {
  if ((time ?? memory ?? throttle ?? queue) === undefined)
    throw problem('invalid', 'There is nothing to change.', 'Add --time, --memory, --queue or --throttle.');
  return withEngine(async (api) => {
    await api.changeJob({ id, walltimeSeconds: time, memoryMb: memory, throttle, queue, ifWaiting });
    print(options, { action: 'change', ids: [id] }, () => `The scheduler has agreed to change ${id}.`);
  });
}

function control(action: JobAction, ids: string[], options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    await api.controlJobs({ ids, action });
    print(options, { action, ids }, () => `The scheduler has agreed to ${action} ${ids.join(', ')}.`);
  });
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
  for (const action of JOB_ACTIONS)
    program
      .command(`${action} <id...>`)
      .description(ACTION_HELP[action])
      .option('--json', 'print JSON')
      .action((ids: string[], options: JsonOption) => control(action, ids, options));
  program
    .command('change <id>')
    .description('change a waiting job’s time limit, memory or queue, or an array’s throttle')
    .option('--time <time>', 'the new walltime', durationOption)
    .option('--memory <size>', 'the new memory, where the scheduler allows it', sizeOption)
    .option('--queue <name>', 'the new queue or partition')
    .option('--if-waiting', 'change nothing if the job has started')
    .option('--throttle <count>', 'most tasks running at once', countOption)
    .option('--json', 'print JSON')
    .action(change);
  program
    .command('follow <scheduler-ids...>')
    .description('make one job of several that were submitted from a terminal, such as 101,102,103')
    .requiredOption('--cluster <name>', 'where they are')
    .option('--json', 'print JSON')
    .action(follow);
}
