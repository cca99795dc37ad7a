// Rewrites a request for another cluster, and says what that changes. No I/O.
import { posix } from 'node:path';
import { NO_CHOICES } from '../../shared/model/capacity.ts';
import { describeResource, fitTo, OWN_WORDED, withoutOwnWords } from '../../shared/model/carry-over.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { type JobRequest, randomKey, type Resources } from '../../shared/model/request.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import type { Problem } from '../../shared/model/script-check.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import { schedulers } from '../schedulers/registry.ts';
import { checkScript } from '../scripts/checks/check-script.ts';
import { type Reading, readingsOf } from '../scripts/checks/readings.ts';
import { normalise } from '../scripts/normalise.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';
import { projectFolder } from '../submission/project-folder.ts';
import type { SiteFacts } from './site.ts';

export interface Move {
  request: JobRequest;
  /** Why it could run in none of the cluster's queues. */
  obstacles: string[];
  leftBehind: string[];
  notes: string[];
  /** Its working folder was seen there. */
  hasFolder?: boolean;
}

/** The names that mean something only on one cluster, each with the list that has them. */
const LISTS = {
  account: 'accounts',
  qos: 'qos',
  reservation: 'reservations',
  parallelEnvironment: 'parallelEnvironments',
} as const;
type Named = keyof typeof LISTS;

/** Homes lie elsewhere on each cluster. */
function belowHome(from: ClusterContext, to: ClusterContext, path: string): string {
  const { home } = from.host;
  return home !== to.host.home && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

/** A script or project on the first cluster decided the working folder, which the other must now be told. */
function moveFolders(
  from: ClusterContext,
  to: ClusterContext,
  request: JobRequest,
  written?: string,
): JobRequest {
  const { source, code } = request;
  if (!from.record.host || from.record.settings.connection.kind === 'local') return request;
  const isBound = code ? code.side === 'cluster' && request.workdir : source?.side === 'cluster';
  const workdir = isBound
    ? projectFolder(from, { ...request, workdir: request.workdir ?? written }).path
    : request.workdir;
  return {
    ...request,
    source: source?.side === 'cluster' ? undefined : source,
    code:
      code?.side === 'cluster'
        ? { ...code, folder: belowHome(from, to, posix.normalize(remotePath(from, code.folder))) }
        : code,
    workdir: workdir && belowHome(from, to, workdir),
  };
}

/** The account that a job gets there which names none. */
function usualAccount({ cluster }: SiteFacts, request: JobRequest): string | undefined {
  const bare = { ...request, script: '#!/bin/sh\ntrue\n', resources: {}, sweep: undefined };
  return prepareFirst(cluster, ownPart(cluster, randomKey(), bare)).plan.description.account ?? undefined;
}

/** `written` are the directives that the scheduler reads itself. They can be overridden, but not taken away. */
function moveNames(
  site: SiteFacts,
  request: JobRequest,
  written: Resources,
  isAlike: boolean,
): Pick<Move, 'request' | 'notes'> {
  const { cluster, choices, rules, label } = site;
  const resources = { ...request.resources };
  const notes: string[] = [];
  const accountThere = (): string | undefined =>
    resources.account ?? written.account ?? usualAccount(site, request);
  for (const field of Object.keys(LISTS) as Named[]) {
    const name = resources[field] ?? written[field];
    const listed = choices[LISTS[field]];
    // Not every scheduler lists its accounts, and no QOS is listed while accounting is down.
    const isUnlisted = field === 'account' ? isAlike : field === 'qos' && Boolean(rules?.gap);
    const mayExist = listed.length === 0 && isUnlisted;
    if (!name || mayExist || listed.some((other) => other.toLowerCase() === name.toLowerCase())) continue;
    const usual =
      field === 'account'
        ? usualAccount(site, request)
        : field === 'qos'
          ? rules?.usualQos(accountThere() ?? null)
          : undefined;
    if (!usual && written[field]) continue;
    if (usual) resources[field] = usual;
    else delete resources[field];
    const what = `${cluster.scheduler.info.fields[field]} “${name}”`;
    notes.push(
      `${what} is not listed for you on ${label}, so ${usual ? `${usual} is used` : 'it is left out'}.`,
    );
  }
  return { request: { ...request, resources }, notes };
}

function scriptProblems({ cluster, label }: SiteFacts, request: JobRequest, reading?: Reading): Problem[] {
  const { queue, account, qos, reservation, parallelEnvironment } = reading?.resources ?? {};
  // What becomes of these is told apart.
  const resources = { queue, account, qos, reservation, parallelEnvironment, ...request.resources };
  return checkScript({ ...request, resources }, schedulers, {
    label,
    scheduler: cluster.scheduler,
    choices: NO_CHOICES,
  });
}

const withLine = ({ line, message }: Problem): string => (line ? `Line ${line}: ${message}` : message);

/** `ownWords` replace the request's constraint and options, if those are in another scheduler's syntax. */
export function moveRequest(
  from: ClusterContext,
  site: SiteFacts,
  given: JobRequest,
  ownWords: Resources,
): Move {
  const { cluster: to, label } = site;
  const { info } = to.scheduler;
  const isAlike = from.scheduler.info.family === info.family;
  const isMoved = from.record.name !== to.record.name;
  const [reading] = readingsOf(normalise(given.script).text, schedulers, to.scheduler);
  const [native, foreign] = reading?.scheduler === to.scheduler ? [reading] : [undefined, reading];

  const typed = isAlike ? given.resources : { ...withoutOwnWords(given.resources), ...ownWords };
  const lostWords = OWN_WORDED.flatMap((field) => {
    const value = given.resources[field];
    return value && !String(typed[field]).includes(String(value)) ? describeResource(field, value) : [];
  });
  // The script's checks name those of its own directives that this scheduler cannot express.
  const translated = fitTo(info, {
    script: '',
    resources: withoutOwnWords(foreign?.resources ?? {}),
  }).request;
  const { request: fitted, leftOut } = fitTo(info, { ...given, resources: typed });
  const here = { ...given, ...(fitted as JobRequest), name: given.name ?? foreign?.name };
  here.resources = overrideResources(translated.resources ?? {}, here.resources);
  here.workdir ??= given.code ? undefined : foreign?.workdir;

  const isNamedAlike = isAlike || !from.scheduler.info.hasQueue || Boolean(native);
  const { request, notes } = isMoved
    ? moveNames(site, moveFolders(from, to, here, reading?.workdir), native?.resources ?? {}, isNamedAlike)
    : { request: here, notes: [] };
  const problems = scriptProblems(site, request, foreign);
  if (isMoved && given.source?.side === 'cluster')
    notes.push(`The script’s text goes along, and its file stays on ${clusterLabel(from.record.name)}.`);
  if (isMoved && request.modules.length > 0)
    notes.push(`Jobdeck has not checked that ${label} has the modules ${request.modules.join(', ')}.`);
  return {
    request,
    obstacles: problems.filter(({ severity }) => severity === 'error').map(withLine),
    leftBehind: [
      ...[...leftOut, ...lostWords].map((part) => `Not carried over to ${label}: ${part}.`),
      ...problems.filter(({ topic }) => topic === 'carry-over').map(withLine),
    ],
    notes,
  };
}
