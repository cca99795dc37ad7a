// Asks another cluster about the draft, and moves the draft there.
import { ownWordsIn } from '../../shared/model/carry-over.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { ClusterPlaces, MovedRequest } from '../../shared/model/places.ts';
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

export async function askAbout(draft: Draft, request: JobRequestInput, to: Cluster): Promise<Answer> {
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

export function movedDraft(draft: Draft, to: Cluster, answer: Answer, queue: string | null): Partial<Draft> {
  const { request, fields, leftBehind, notes } = answer;
  const moved = { ...request, resources: { ...request.resources, queue: queue ?? undefined } };
  return {
    cluster: to.name,
    typed: typedFor({ ...draft, cluster: to.name }, to, moved, fields),
    ...(request.code?.side === 'cluster' && { codeFolder: request.code.folder, codeCluster: to.name }),
    move: to.name === draft.cluster ? draft.move : { to: to.name, leftBehind, notes },
  };
}
