// Lets a scheduler's id stand for Jobdeck's own, where it can mean only one job.
import type { Command } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { problem } from '../../shared/model/failure.ts';
import { withEngine } from './engine-client.ts';
import { describeJob, withProgress } from './output.ts';

const isSchedulerId = (word: string): boolean => /^\d/.test(word);

/** What is not found is left as it is, for the engine to explain. */
async function ownId(api: Api, schedulerId: string): Promise<string> {
  const jobs = isSchedulerId(schedulerId) ? await api.findJobs({ schedulerId }) : [];
  const [job] = jobs;
  if (!job) return schedulerId;
  // Cancelling the one that was named must not take others along.
  if (jobs.length === 1 && job.schedulerIds.length === 1) return job.id;
  throw problem(
    'invalid',
    `${schedulerId} is ${jobs.length > 1 ? 'the scheduler’s id of several jobs' : 'only one part or attempt of a job'}:\n${jobs.map(describeJob).join('\n')}`,
    `Use ${jobs.map(({ id }) => id).join(' or ')}.`,
  );
}

export async function ownIds(api: Api, given: string[]): Promise<string[]> {
  if (!given.some(isSchedulerId)) return given;
  // The id may be that of a job just submitted, which an old job on another cluster has had too.
  const open = (await api.listClusters({})).filter(({ link }) => link !== 'signed-out');
  const polls = open.map(({ name }) => api.refresh({ cluster: name }));
  await withProgress(Promise.all(polls), 'Waiting for the queue to be listed…');
  return Promise.all(given.map((word) => ownId(api, word)));
}

export async function takeSchedulerIds(program: Command, command: Command): Promise<void> {
  const isAboutJobs = command.parent === program || command.parent?.name() === 'files';
  const takesJobs = isAboutJobs && command.registeredArguments[0]?.name() === 'id';
  const given = takesJobs ? [(command.processedArgs[0] as string | string[] | undefined) ?? []].flat() : [];
  if (!given.some(isSchedulerId)) return;
  await withEngine(async (api) => {
    const ids = await ownIds(api, given);
    command.processedArgs[0] = command.registeredArguments[0]!.variadic ? ids : ids[0];
  });
}
