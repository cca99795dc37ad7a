import { type Command, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import type { Submitted } from '../../shared/api/submit.ts';
import { problem } from '../../shared/model/failure.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { randomKey } from '../../shared/model/request.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import { withEngine } from './engine-client.ts';
import { afterUploads } from './job-file-options.ts';
import { type JsonOption, printNotice } from './output.ts';
import { resourcesFrom, withResourceOptions } from './request-options.ts';
import { checkFirst, printSubmitted } from './submit-command.ts';
import { choose, confirm } from './terminal-prompts.ts';

interface RerunOptions extends JsonOption {
  failed?: boolean;
  only?: string;
  currentCode?: boolean;
  sameCode?: boolean;
  yes?: boolean;
  force?: boolean;
}

/** A job from a terminal runs again as a new job, once the user has seen what could not be recovered. */
async function submitCopy(
  api: Api,
  { id, state, taskCounts }: Job,
  options: RerunOptions,
): Promise<Submitted> {
  if (!isFinal(state) && !(taskCounts && options.failed))
    throw problem('invalid', `Job ${id} has not ended.`, 'Wait for it, or cancel it first.');
  if (options.currentCode)
    throw problem(
      'invalid',
      `Job ${id} was not submitted through Jobdeck, so it has no files to compare.`,
      'Submit its script as a new job.',
    );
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

/** Lists what has changed. A person at a terminal is asked; a script gets the same code unless it says otherwise. */
async function wantsCurrent(api: Api, id: string, options: RerunOptions): Promise<boolean> {
  const { failed: failedOnly, only: tasks, currentCode, sameCode, yes } = options;
  if (sameCode) return false;
  const { differences, notes, obstacle } = await api.planJobRerun({ id, failedOnly, tasks });
  if (differences.length > 0)
    printNotice(
      [`Since ${id} was submitted:`, ...differences.map(({ kind, text }) => `  ${kind}: ${text}`)].join('\n'),
    );
  notes.forEach(printNotice);
  if (currentCode || differences.length === 0) return Boolean(currentCode);
  if (obstacle) printNotice(obstacle);
  if (yes || !process.stdin.isTTY) {
    printNotice(
      `It runs as it did before.${obstacle ? '' : ' To run what is there now, add --current-code.'}`,
    );
    return false;
  }
  const answer = obstacle
    ? (await confirm('Rerun it with the same code?')) && 'same'
    : await choose('Rerun it with the same code, or the current?', ['same', 'current']);
  if (!answer)
    throw problem(
      'invalid',
      'Nothing was submitted.',
      'Answer the question, or add --same-code or --current-code.',
    );
  return answer === 'current';
}

function rerun(id: string, options: RerunOptions): Promise<void> {
  const { failed: failedOnly, only: tasks, force } = options;
  const input = { id, failedOnly, tasks, force, resources: resourcesFrom(options) };
  return withEngine(async (api) => {
    // The job may have ended since the last poll.
    await api.refresh({ cluster: (await api.showJob({ id })).cluster });
    const job = await api.showJob({ id });
    const submitted =
      job.origin === 'outside'
        ? await submitCopy(api, job, options)
        : await api.rerun({ ...input, current: await wantsCurrent(api, id, options) });
    await printSubmitted(api, options, await afterUploads(api, submitted));
  });
}

export function addRerunCommand(program: Command): void {
  withResourceOptions(
    program
      .command('rerun <id>')
      .description('run an ended job, or an array’s ended tasks, again, with any resources changed')
      .option('--failed', 'only the tasks that did not succeed')
      .option('--only <list>', 'only these tasks, such as 4,10-20')
      .addOption(
        new Option('--current-code', 'with its script, code, sheet and inputs as they are now').conflicts(
          'sameCode',
        ),
      )
      .option('--same-code', 'as it ran before, without comparing or asking')
      .option('--yes', 'do not ask: run the same code, or submit the copy of a job from a terminal')
      .option('--force', 'submit it even if the checks find an error')
      .option('--json', 'print JSON')
      .optionsGroup('Resources:'),
  ).action(rerun);
}
