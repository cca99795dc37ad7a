import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import type { Api } from '../../shared/api/contract.ts';
import { problem, toFailure } from '../../shared/model/failure.ts';
import { randomKey } from '../../shared/model/request.ts';
import { plural } from '../../shared/format/words.ts';
import {
  type Forecast,
  hasRunEnded,
  isWithScheduler,
  type Run,
  type RunTask,
  TASK_STATES,
  type TaskState,
} from '../../shared/model/workflow.ts';
import { callerEnvironment } from './submit-command.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print, printFailure, printNotice } from './output.ts';
import {
  describeRun,
  eventsBetween,
  forecastReport,
  noticesOf,
  progressLines,
  runReport,
  runTable,
  taskTable,
} from './workflow-output.ts';

/** Without --wait, how long a run may stand still before the command leaves it to the engine. */
const PATIENCE_MS = 120_000;

interface FollowOptions extends JsonOption {
  wait?: boolean;
  events?: boolean;
}

interface RunFlags extends FollowOptions {
  cluster: string;
  detach?: boolean;
  dryRun?: boolean;
  workdir?: string;
  set?: Record<string, string>;
  force?: string[];
  forceAll?: boolean;
  accept?: string[];
  acceptAll?: boolean;
}

function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write it like genome=hg38.');
  return { ...earlier, [name]: value! };
}

/** Tells of changes until `isEnough`, or until nothing has changed for `patienceMs`. */
async function follow(
  api: Api,
  first: Run,
  { events }: FollowOptions,
  isEnough: (run: Run) => boolean,
  patienceMs?: number,
): Promise<Run> {
  for (let [before, run]: [Run | null, Run] = [null, first], movedAt = performance.now(); ;) {
    const happened = eventsBetween(before, run);
    if (events) for (const event of happened) console.log(JSON.stringify(event));
    else if (patienceMs === undefined) progressLines(before, run).forEach(printNotice);
    if (happened.length > 0 || run.reason?.startsWith('Uploading')) movedAt = performance.now();
    if (hasRunEnded(run) || isEnough(run) || performance.now() - movedAt > (patienceMs ?? Infinity))
      return run;
    before = run;
    const { promise: quiet, resolve: giveUp } = Promise.withResolvers<Run>();
    const timer = patienceMs === undefined ? undefined : setTimeout(giveUp, patienceMs + 1, run);
    run = await Promise.race([api.showRun({ id: run.id, revision: run.revision }), quiet]).finally(() =>
      clearTimeout(timer),
    );
  }
}

function farewell(run: Run): string {
  const watch = `Watch it with \`jobdeck workflow show ${run.id} --wait\`.`;
  return isWithScheduler(run)
    ? `The scheduler has all of it, so this computer may be switched off. ${watch}`
    : `It moves on while Jobdeck runs on this computer. ${watch}`;
}

async function seeOff(api: Api, started: Run, options: FollowOptions): Promise<void> {
  noticesOf(started).forEach(printNotice);
  const isUnderWay = (run: Run): boolean =>
    run.state === 'paused' ||
    ((run.handedOver || !run.detached) && run.steps.some(({ jobs }) => jobs.length > 0));
  const run = await ((options.wait ?? options.events)
    ? follow(api, started, options, () => false)
    : follow(api, started, options, isUnderWay, PATIENCE_MS));
  if (!options.events)
    print(options, run, () => (hasRunEnded(run) ? runReport(run) : `${describeRun(run)}\n${farewell(run)}`));
  if ((hasRunEnded(run) && run.state !== 'succeeded') || run.counts.failed > 0) process.exitCode = 1;
}

function printForecast(options: JsonOption, forecast: Forecast): void {
  noticesOf(forecast).forEach(printNotice);
  print(options, forecast, () => forecastReport(forecast));
}

function runFile(file: string, flags: RunFlags): Promise<void> {
  const { cluster, detach, workdir } = flags;
  const options = {
    path: resolve(file),
    cluster,
    detach,
    workdir,
    env: flags.set,
    force: flags.forceAll ? ['*'] : flags.force,
    accept: flags.acceptAll ? ['*'] : flags.accept,
  };
  return withEngine(async (api) => {
    if (!flags.dryRun)
      return seeOff(
        api,
        await api.runWorkflow({ key: randomKey(), callerEnvironment: callerEnvironment(), ...options }),
        flags,
      );
    printForecast(flags, await api.planWorkflow(options));
  });
}

function rerun(id: string, flags: FollowOptions & Pick<RunFlags, 'dryRun'>): Promise<void> {
  return withEngine(async (api) => {
    if (flags.dryRun) return printForecast(flags, await api.planRerun({ id }));
    const run = await api.rerunWorkflow({ id, key: randomKey(), callerEnvironment: callerEnvironment() });
    return seeOff(api, run, flags);
  });
}

async function showTasks(
  api: Api,
  id: string,
  step: string,
  options: JsonOption & { state?: TaskState },
): Promise<void> {
  const tasks: RunTask[] = [];
  for (let total = 1; tasks.length < total;) {
    const page = await api.listRunTasks({
      id,
      step,
      state: options.state,
      offset: tasks.length,
      limit: 1000,
    });
    tasks.push(...page.tasks);
    total = page.total;
  }
  print(options, { tasks }, () => taskTable(tasks));
}

function show(id: string, options: FollowOptions & { step?: string; state?: TaskState }): Promise<void> {
  return withEngine(async (api) => {
    const { cluster, state } = await api.showRun({ id });
    const isFollowed = options.wait ?? options.events;
    // What is stored is worth showing without the cluster, and a wait outlasts an outage.
    if (!hasRunEnded({ state }))
      await (isFollowed ? api.signIn({ cluster }) : api.refresh({ cluster })).catch((error: unknown) =>
        printFailure(toFailure(error)),
      );
    if (options.step !== undefined) return showTasks(api, id, options.step, options);
    const run = await api.showRun({ id });
    return isFollowed ? seeOff(api, run, options) : print(options, run, () => runReport(run));
  });
}

function check(file: string, options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const path = resolve(file);
    const text = await api.readWorkflow({ path });
    if (text === null) throw problem('not-found', `There is no file ${path}.`, 'Check the path.');
    const checked = await api.checkWorkflow({ path, text });
    const lines = checked.problems.map(
      ({ line, severity, message }) => `${file}:${line}: ${severity}: ${message}`,
    );
    print(
      options,
      checked,
      () => lines.join('\n') || `${checked.name}: ${plural(checked.steps.length, 'step')}, and no problems.`,
    );
    if (checked.problems.some(({ severity }) => severity === 'error')) process.exitCode = 1;
  });
}

function withFollowOptions(command: Command): Command {
  return command
    .option('--wait', 'show progress until it ends; exits with 0 only if it succeeded')
    .addOption(new Option('--events', 'wait, and print each change as a line of JSON').conflicts('json'))
    .option('--json', 'print JSON');
}

export function addWorkflowCommands(program: Command): void {
  const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  withFollowOptions(
    program
      .command('run <workflow>')
      .description('run a workflow file, reusing what is up to date')
      .option('--cluster <name>', 'where to run it', LOCAL_CLUSTER)
      .option('--detach', 'submit all steps at once, so that it finishes without Jobdeck')
      .option('--dry-run', 'say what would run and why, and change nothing')
      .option('--workdir <folder>', 'working folder on the cluster')
      .option('--set <name=value>', 'replace a value of the file’s env (repeatable)', assignment)
      .option('--force <step>', 'run this step even if it is up to date (repeatable)', repeated)
      .option('--force-all', 'run every step')
      .option('--accept <step>', 'take this step’s existing outputs as its result (repeatable)', repeated)
      .option('--accept-all', 'the same for every step whose outputs exist'),
  ).action(runFile);

  const workflow = program.command('workflow').description('check workflow files, and look after their runs');
  workflow
    .command('check <workflow>')
    .description('find mistakes in a workflow file, by line')
    .option('--json', 'print JSON')
    .action(check);
  workflow
    .command('schema')
    .description('print the JSON Schema of workflow files, for editors')
    .action(() =>
      withEngine(async (api) => console.log(JSON.stringify(await api.workflowSchema({}), null, 2))),
    );
  workflow
    .command('list')
    .description('list runs, the latest first')
    .option('--json', 'print JSON')
    .action((options: JsonOption) =>
      withEngine(async (api) => {
        const { runs } = await api.listRuns({});
        print(options, { runs }, () => (runs.length > 0 ? runTable(runs) : 'No workflow has been run yet.'));
      }),
    );
  withFollowOptions(
    workflow
      .command('show <id>')
      .description('show a run’s steps, what failed, and what did not run because of it'),
  )
    .addOption(new Option('--step <name>', 'list this step’s tasks').conflicts(['wait', 'events']))
    .addOption(new Option('--state <state>', 'with --step, only these').choices(TASK_STATES))
    .action(show);
  const controls = [
    ['pause', 'submit nothing more; running jobs go on'],
    ['resume', 'go on after a pause'],
    ['cancel', 'cancel its jobs, and run nothing more'],
  ] as const;
  for (const [action, description] of controls)
    workflow
      .command(`${action} <id>`)
      .description(description)
      .option('--json', 'print JSON')
      .action((id: string, options: JsonOption) =>
        withEngine(async (api) => {
          const run = await api.controlRun({ id, action });
          print(options, run, () => describeRun(run));
        }),
      );
  withFollowOptions(
    workflow
      .command('rerun <id>')
      .description('read the file again, and run what has not succeeded or has changed')
      .option('--dry-run', 'say what would run and why, and change nothing'),
  ).action(rerun);
  workflow
    .command('delete <id>')
    .description('forget an ended run; its jobs and files stay')
    .action((id: string) => withEngine((api) => api.deleteRun({ id })));
}
