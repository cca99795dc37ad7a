// What can be done to a job besides cancelling it.
import type { Command } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import type { Submitted } from '../../shared/api/submit.ts';
import { JOB_ACTIONS, type JobAction } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { randomKey } from '../../shared/model/request.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import { withEngine } from './engine-client.ts';
import { countOption, durationOption, sizeOption } from './option-values.ts';
import { describeJob, type JsonOption, print, printNotice } from './output.ts';
import { resourcesFrom, withResourceOptions } from './request-options.ts';
import { checkFirst, printSubmitted } from './submit-command.ts';
import { confirm } from './terminal-prompts.ts';

const ACTION_HELP: Record<JobAction, string> = {
  hold: 'keep queued jobs from starting',
  release: 'let held jobs start',
  suspend: 'pause running jobs, where the site allows it',
  resume: 'go on with suspended jobs',
  requeue: 'stop jobs and have them start again from the beginning',
  clear: 'let jobs in an error state try again',
};

type RerunOptions = JsonOption & { failed?: boolean; only?: string; yes?: boolean; force?: boolean };

/** A job from a terminal runs again as a new job, once the user has seen what could not be recovered. */
async function submitCopy(api: Api, { id, state }: Job, options: RerunOptions): Promise<Submitted> {
  if (!isFinal(state))
    throw problem('invalid', `Job ${id} has not ended.`, 'Wait for it, or cancel it first.');
  const { cluster, request, notes } = await api.copyJob({
    id,
    failedOnly: options.failed,
    tasks: options.only,
  });
  const resources = overrideResources(request.resources, resourcesFrom(options));
  const input = { cluster, key: randomKey(), request: { ...request, resources } };
  notes.forEach(printNotice);
  if (!options.force) await checkFirst(api, request.fileName ?? id, input);
  if (!options.yes && !(process.stdin.isTTY && (await confirm('Submit the copy?'))))
    throw problem('invalid', 'Nothing was submitted.', 'If the copy will do, answer y or add --yes.');
  return api.submit(input);
}

function rerun(id: string, options: RerunOptions): Promise<void> {
  const { failed: failedOnly, only: tasks, force } = options;
  const input = { id, failedOnly, tasks, force, resources: resourcesFrom(options) };
  return withEngine(async (api) => {
    // The job may have ended since the last poll.
    await api.refresh({ cluster: (await api.showJob({ id })).cluster });
    const job = await api.showJob({ id });
    await printSubmitted(
      api,
      options,
      await (job.origin === 'outside' ? submitCopy(api, job, options) : api.rerun(input)),
    );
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
      .option('--yes', 'for a job from a terminal: do not ask before submitting its copy')
      .option('--force', 'submit it even if the checks find an error')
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
