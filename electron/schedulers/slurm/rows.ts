import type { Description, SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import { isFinal } from '../../../shared/model/job.ts';
import { instantOf, newStatus } from '../rows.ts';
import type { ComponentRow } from './heterogeneous.ts';
import { logPatterns } from './logs.ts';
import type { meaningOf } from './states.ts';
import { jobIdOf, limitOf, resourcesOf, textOf } from './values.ts';

/** What squeue and sacct both tell, under their different column names. */
export interface RowFields {
  source: SchedulerStatus['source'];
  id: string;
  rawId: string;
  /** From 25.11 on. */
  sluid: string | undefined;
  token: string | null;
  meaning: ReturnType<typeof meaningOf>;
  restarts: number | null;
  submit: string;
  start: string;
  end: string;
  elapsedSeconds: number | null;
  limit: string;
  partition: string;
  account: string;
  nodes: string;
  tres: string;
  workdir: string;
  name: string;
  stdout: string | undefined;
  stderr: string | undefined;
}

export function toRow(fields: RowFields): ComponentRow | null {
  const id = jobIdOf(fields.id);
  if (!id) return null;
  // A plain job has one id. Two show that stray digits ran into the row, which would make it another job's.
  if (/^\d+$/.test(fields.id) && fields.id !== fields.rawId) return null;

  const { state, interruption } = fields.meaning;
  const hosts = textOf(fields.nodes);
  // A waiting job shows an estimated start, a running one its deadline, and one cancelled in the queue a start without nodes.
  const hasEnded = state !== null && (isFinal(state) || state === 'finishing' || interruption !== null);
  const hasStarted = state === 'running' || state === 'suspended' || (hasEnded && hosts !== null);
  const description: Description = {
    name: fields.name,
    queue: textOf(fields.partition),
    account: textOf(fields.account),
    workdir: textOf(fields.workdir),
    ...resourcesOf(fields.tres),
    limitSeconds: limitOf(fields.limit),
    throttle: id.throttle,
    logs: logPatterns(fields.stdout, fields.stderr, id.indexes !== null),
  };
  const { queue, account, cpus, gpus } = description;
  const billing = /(?:^|,)billing=(\d+)/.exec(fields.tres)?.[1];
  const status = newStatus(fields.source, {
    ...fields.meaning,
    restarts: fields.restarts,
    queuedAt: instantOf(fields.submit),
    startedAt: hasStarted ? instantOf(fields.start) : null,
    endedAt: hasEnded ? instantOf(fields.end) : null,
    elapsedSeconds: hasStarted ? fields.elapsedSeconds : null,
    hosts: hasStarted ? hosts : null,
    taskId: hasStarted ? fields.rawId : null,
    ...(hasStarted && fields.sluid && { uniqueId: fields.sluid }),
    ...(hasStarted && { held: [{ queue, account, cpus, gpus, billing: billing ? Number(billing) : null }] }),
  });
  const { schedulerId, indexes, component } = id;
  return { schedulerId, token: fields.token, indexes, status, description, component };
}
