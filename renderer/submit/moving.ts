// Asks another cluster about the draft, and moves the draft there.
import { ownWordsIn } from '../../shared/model/carry-over.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { ClusterPlaces, MovedRequest, Place } from '../../shared/model/places.ts';
import type { JobRequestInput } from '../../shared/model/request.ts';
import type { FieldReading } from '../../shared/model/script-reading.ts';
import { api } from '../engine/engine-store.ts';
import { readDirectives } from './checks-store.ts';
import { projectValue } from './draft-project.ts';
import { isOffered, neutralRequest, scriptValue, typedResources } from './draft-request.ts';
import { type Draft, FILLABLE, slotOf } from './draft.ts';
import { textOf } from './field-values.ts';

export interface Answer extends ClusterPlaces {
  /** The script as that cluster reads it. */
  fields: FieldReading;
}

/** All that the draft asks for on its present cluster. Throws for a field that cannot be read. */
export async function requestToCompare(draft: Draft, { scheduler }: Cluster): Promise<JobRequestInput> {
  return neutralRequest(draft, scheduler, await readDirectives(draft, scheduler));
}

/** These mean something on one cluster only. */
const NAMES = ['account', 'qos', 'reservation', 'parallelEnvironment'] as const;

/** Another cluster is asked about the user's own names, and not those that an earlier move put in their place. */
function draftFor(draft: Draft, to: Cluster): Draft {
  if (to.name === draft.cluster) return draft;
  const typed = { ...draft.typed };
  for (const { slot, was, is } of draft.standIns ?? []) {
    if (typed[slot] !== is) continue;
    if (was === undefined) delete typed[slot];
    else typed[slot] = was;
  }
  return { ...draft, typed };
}

export async function askAbout(
  present: Draft,
  from: Cluster,
  asItStands: JobRequestInput,
  to: Cluster,
): Promise<Answer> {
  const draft = draftFor(present, to);
  const request = present.standIns?.length ? await requestToCompare(draft, from) : asItStands;
  const ownWords = ownWordsIn(typedResources(draft, to.scheduler));
  const [answer, fields] = await Promise.all([
    api.comparePlaces({ cluster: to.name, from: draft.cluster, request, ownWords }),
    readDirectives({ ...draft, cluster: to.name }, to.scheduler),
  ]);
  return { ...answer, fields };
}

/** Types into each field that would otherwise not give what was compared. The others stay with the script. */
function typedFor(
  draft: Draft,
  { scheduler }: Cluster,
  moved: MovedRequest,
  fields: FieldReading,
): Draft['typed'] {
  const wanted = { name: moved.name, workdir: moved.workdir, ...moved.resources };
  const typed = { ...draft.typed };
  for (const field of FILLABLE.filter((offered) => isOffered(offered, scheduler))) {
    const [slot, value] = [slotOf(field, scheduler.family), wanted[field]];
    const written = scriptValue(field, draft.typed, fields.script);
    const usual = projectValue(field, draft, fields);
    if (value === undefined) {
      // Nothing that is typed takes a directive away from the scheduler that it was written for.
      if ((fields.script?.isNative ? usual : (written ?? usual)) === undefined) delete typed[slot];
      else typed[slot] = '';
    } else if (typed[slot] !== undefined || value !== (written ?? usual)) typed[slot] = textOf(field, value);
  }
  return typed;
}

export function movedDraft(
  present: Draft,
  to: Cluster,
  answer: Answer,
  { queue, kept }: Place,
): Partial<Draft> {
  const draft = draftFor(present, to);
  const { request, fields, leftBehind, notes } = answer;
  const moved = { ...request, resources: { ...request.resources, ...kept, queue: queue ?? undefined } };
  const typed = typedFor({ ...draft, cluster: to.name }, to, moved, fields);
  const standIns = NAMES.map((slot) => ({ slot, was: draft.typed[slot], is: typed[slot] })).filter(
    ({ was, is }) => was !== is,
  );
  return {
    cluster: to.name,
    typed,
    standIns: to.name === draft.cluster ? draft.standIns : standIns,
    ...(request.code?.side === 'cluster' && { codeFolder: request.code.folder, codeCluster: to.name }),
    move: to.name === draft.cluster ? draft.move : { to: to.name, leftBehind, notes },
  };
}
