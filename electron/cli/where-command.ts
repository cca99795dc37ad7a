import { dirname } from 'node:path';
import { type Command, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { ownWordsIn, withoutOwnWords } from '../../shared/model/carry-over.ts';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { type Failure, problem, toFailure } from '../../shared/model/failure.ts';
import {
  bestFirst,
  type ClusterPlaces,
  FIGURES,
  FIT_WORDS,
  isCompared,
  type Place,
  placeLabel,
  soonest,
  verdictOn,
} from '../../shared/model/places.ts';
import { type JobRequestInput, randomKey } from '../../shared/model/request.ts';
import { withEngine } from './engine-client.ts';
import { repeatedOption } from './option-values.ts';
import { print, printable, printNotice, table } from './output.ts';
import { withSpelled } from './slurm-spellings.ts';
import { askedFor, requestFrom, send, type SubmitOptions, withRequestOptions } from './submit-command.ts';

interface WhereOptions extends SubmitOptions {
  only?: string[];
  submit?: boolean;
}

type Reply = ClusterPlaces | { cluster: string; error: Failure };

/** These are spelled anew for each scheduler. */
const UNSPELLED = { array: undefined, gres: undefined, log: undefined };

/** Each cluster to ask, with the queues to show; none stands for all. */
async function targetsOf(api: Api, only: string[] | undefined): Promise<[Cluster, string[]][]> {
  if (!only) return (await api.listClusters({})).filter(isCompared).map((cluster) => [cluster, []]);
  const named = await Promise.all(
    only.map(async (text) => {
      const [name, ...queues] = text.split('/');
      return { cluster: (await api.listClusters({ cluster: name }))[0]!, queues };
    }),
  );
  return Array.from(Map.groupBy(named, ({ cluster }) => cluster.name).values(), (same) => [
    same[0]!.cluster,
    same.flatMap(({ queues }) => queues),
  ]);
}

async function ask(
  api: Api,
  [from, to]: [Cluster, Cluster],
  request: JobRequestInput,
  queues: string[],
  options: WhereOptions,
): Promise<ClusterPlaces> {
  const { resources = {} } = request;
  const isForeign = from.scheduler.hasQueue && from.scheduler.family !== to.scheduler.family;
  const spelled = withSpelled(isForeign ? withoutOwnWords(resources) : resources, options, to);
  return api.comparePlaces({
    cluster: to.name,
    from: from.name,
    queues,
    request: { ...request, resources: { ...spelled, ...(isForeign && ownWordsIn(resources)) } },
    ownWords: ownWordsIn(spelled),
  });
}

function describeReply(reply: Reply): string {
  const name = clusterLabel(reply.cluster);
  if ('error' in reply) return `${name}\n  ${reply.error.message} ${reply.error.nextStep}`;
  const { places, leftBehind, notes, caveats } = reply;
  const queueOf = ({ queue }: Place): string => queue ?? '(any)';
  const lines = [
    ...table([
      ['QUEUE', 'FITS', ...FIGURES.map(({ heading }) => heading.toUpperCase())],
      ...places.map((place) => [
        queueOf(place),
        FIT_WORDS[place.fit].toLowerCase(),
        ...FIGURES.map(({ of }) => of(place) ?? '-'),
      ]),
    ]).split('\n'),
    ...places.flatMap((place) =>
      [...place.obstacles, ...place.doubts].map((text) => `${queueOf(place)}: ${text}`),
    ),
    ...leftBehind.map((text) => `Warning: ${text}`),
    ...notes,
    ...caveats,
  ];
  return [name, ...lines].join('\n  ');
}

/** A script on this computer gets the working folder that `submit` would give it on a cluster. */
function asForClusters(request: JobRequestInput): JobRequestInput {
  const { source } = request;
  return source?.side === 'computer' && source.file
    ? { ...request, source: { side: 'computer', folder: dirname(source.file) } }
    : request;
}

async function where(words: string[], options: WhereOptions): Promise<void> {
  const asked = await askedFor(options);
  return withEngine(async (api) => {
    const targets = await targetsOf(api, options.only);
    if (targets.length === 0)
      throw problem('invalid', 'You have no cluster to compare.', 'Add one with `jobdeck cluster add`.');
    const given = await requestFrom(api, words, { ...options, ...UNSPELLED, isTranslated: true }, asked);
    const request = asForClusters(given.request);
    const show = options.submit ? printNotice : (text: string): void => console.log(printable(text));
    const replies = await Promise.all(
      targets.map(async ([to, queues]) => {
        const reply: Reply = await ask(api, [given.target, to], request, queues, options).catch(
          (error: unknown) => ({ cluster: to.name, error: toFailure(error) }),
        );
        // Each is printed as it comes, so that a slow cluster holds up no other.
        if (!options.json) show(`${describeReply(reply)}\n`);
        return reply;
      }),
    );
    const answers = replies.filter((reply) => 'places' in reply);
    const places = bestFirst(answers.flatMap((answer) => answer.places));
    const best = soonest(places);
    if (!options.submit) {
      if (places.every(({ fit }) => fit === 'no')) process.exitCode = 1;
      const clusters = replies.map((reply) =>
        'error' in reply ? reply : { ...reply, request: undefined, places: undefined, error: null },
      );
      const sources = FIGURES.map(({ heading, source }) => `${heading}: ${source}`).join('\n');
      return print(options, { soonest: best, places, clusters }, () => `${sources}\n\n${verdictOn(places)}`);
    }

    const chosen = best ?? places.find(({ fit }) => fit === 'yes' || (options.force && fit === 'partly'));
    if (!chosen)
      throw problem(
        'invalid',
        `Not submitted. ${verdictOn(places)}`,
        'Correct what the comparison names, or add --force to take a place that is in doubt.',
      );
    const { cluster, queue } = chosen;
    const { request: moved, leftBehind, notes } = answers.find((answer) => answer.cluster === cluster)!;
    if (options.json) [...leftBehind, ...notes].forEach(printNotice);
    printNotice(`Submitting to ${placeLabel(chosen)}.`);
    const resources = {
      ...moved.resources,
      ...chosen.kept,
      queue: chosen.isCurrent ? request.resources?.queue : (queue ?? undefined),
    };
    const whole = { ...moved, resources, script: request.script, sweep: request.sweep };
    return send(api, words, { cluster, key: randomKey(), request: whole }, options);
  });
}

export function addWhereCommand(program: Command): void {
  const command = program
    .command('where [words...]')
    .description('compare the clusters and queues that could run a job; it takes the options of submit')
    .option('--cluster <name>', 'the cluster that the job was written for (default: that of jobdeck.yaml)')
    .option('--only <cluster[/queue]>', 'compare only this (repeatable)', repeatedOption)
    .option('--submit', 'submit the job where it starts soonest')
    .option('--force', 'with --submit, take a place that is in doubt if there is no other')
    // It is one of submit's options, and says here what holds anyway.
    .addOption(new Option('--dry-run').hideHelp().conflicts('submit'))
    .action(where);
  withRequestOptions(command);
}
