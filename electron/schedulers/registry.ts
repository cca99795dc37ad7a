import { problem } from '../../shared/model/failure.ts';
import { direct } from './direct/index.ts';
import { htcondor } from './htcondor/index.ts';
import { lsf, openlava } from './lsf/index.ts';
import { openpbs, torque } from './pbs/index.ts';
import type { Scheduler } from './scheduler.ts';
import { sge } from './sge/index.ts';
import { slurm } from './slurm/index.ts';

/** In the order of detection. Slurm is first, as its sites often install look-alikes of qsub and bsub. */
export const schedulers: readonly Scheduler[] = [
  slurm,
  openpbs,
  torque,
  sge,
  lsf,
  openlava,
  htcondor,
  direct,
];

/** What the built-in cluster uses. */
export const withoutScheduler: Scheduler = direct;

/** The driver of that kind, then the other dialects of the family of that name. */
export function schedulersNamed(name: string): [Scheduler, ...Scheduler[]] {
  const [first, ...others] = [
    ...schedulers.filter(({ info }) => info.kind === name),
    ...schedulers.filter(({ info }) => info.kind !== name && info.family === name),
  ];
  if (first) return [first, ...others];
  const kinds = schedulers.map(({ info }) => info.kind).join(', ');
  throw problem(
    'invalid',
    `Jobdeck has no driver for the scheduler “${name}”.`,
    `Choose one of: ${kinds}.`,
    'scheduler',
  );
}
