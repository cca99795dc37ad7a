import { parseClock } from '../../../shared/format/duration.ts';
import type { Description } from '../../../shared/model/scheduler-status.ts';
import type { Ranges } from '../../../shared/format/ranges.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import { arrayOf } from '../notation.ts';

const MISSING = new Set(['', 'N/A', 'NONE', 'None', 'Unknown', 'None assigned', '(null)']);

export function textOf(field: string): string | null {
  return MISSING.has(field) ? null : field;
}

/** As `--time` takes it, where a bare number is minutes. Words such as UNLIMITED, and 0, are no limit. */
export function limitOf(field: string): number | null {
  return (/^\d+$/.test(field) ? Number(field) * 60 : parseClock(field)) || null;
}

interface JobId {
  schedulerId: string;
  indexes: Ranges | null;
  throttle: number | null;
  /** Which part of a heterogeneous job it is, from 0. */
  component: number | null;
}

/** Reads `12`, `12_3`, `12_[4-9%2]` and `12+1`. */
export function jobIdOf(field: string): JobId | null {
  const [, schedulerId, task, range, component] = /^(\d+)(?:_(\d+)|_\[(.+)\]|\+(\d+))?$/.exec(field) ?? [];
  if (!schedulerId) return null;
  const tasks = task ?? range;
  const array = tasks === undefined ? { indexes: null, throttle: null } : arrayOf(tasks);
  return array && { schedulerId, ...array, component: component ? Number(component) : null };
}

/** Reads `cpu=4,mem=4G,node=1,gres/gpu=2`. Memory is per node, as --mem takes it when a retry asks for more. */
export function resourcesOf(tres: string): Pick<Description, 'cpus' | 'memoryMb' | 'gpus'> {
  const totalMb = parseMegabytes(/(?:^|,)mem=([^,]+)/.exec(tres)?.[1] ?? '');
  const nodes = Number(/(?:^|,)node=(\d+)/.exec(tres)?.[1]) || 1;
  return {
    cpus: Number(/(?:^|,)cpu=(\d+)/.exec(tres)?.[1]) || null,
    memoryMb: totalMb && Math.ceil(totalMb / nodes),
    gpus: Number((/gres[/:]gpu=(\d+)/.exec(tres) ?? /gres[/:]gpu:[^=,]+=(\d+)/.exec(tres))?.[1]) || null,
  };
}

/** Reads `3:0`, or the raw wait status that squeue prints up to Slurm 22.05. */
export function exitOf(field: string): { code: number; signal: number } {
  const [first = 0, signal] = field.split(':').map((part) => Number(part) || 0);
  return signal === undefined ? { code: (first >> 8) & 0xff, signal: first & 0x7f } : { code: first, signal };
}
