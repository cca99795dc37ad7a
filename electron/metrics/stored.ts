// What is kept of each run, so that it can be shown offline. Fields may be added but never changed.
import { flattened, type Values } from '../../shared/model/comparison.ts';
import { type Curves, isCurve, NO_CURVES } from '../../shared/model/curves.ts';
import type { Json } from '../../shared/model/job.ts';
import type { MetricsRow, MetricsStore } from '../store/metrics-store.ts';
import type { Sampled } from '../usage/samples.ts';

export interface Brief {
  /** As `attemptOf` gives it. A row of another attempt counts as none. */
  attempt: string;
  readAt: number;
  /** The run had ended when this was read. */
  hadEnded: boolean;
  /** `unread` past the tasks whose logs are read unasked, `shared` where tasks write to one file. */
  log: 'read' | 'unread' | 'missing' | 'later' | 'shared';
  results: Json;
  resultsWarning: string | null;
  /** The last number of each series, and whether it has ever changed. */
  latest: [name: string, value: number | null, isCurve: boolean][];
}

export interface Detail {
  sampled: Sampled | null;
  curves: Curves;
}

export type Metrics = MetricsRow<Brief, Detail>;
export type Store = MetricsStore<Brief, Detail>;

export const NO_DETAIL: Detail = { sampled: null, curves: NO_CURVES };

export function latestOf({ series }: Curves): Brief['latest'] {
  return series.map((one) => [one.name, one.values.at(-1) ?? null, isCurve(one)]);
}

/** A result counts for more than a number of the same name in the log. */
export function valuesOf(brief: Pick<Brief, 'results' | 'latest'> | undefined): Values {
  const results = new Map(flattened(brief?.results ?? null));
  const latest = (brief?.latest ?? []).filter(([name]) => !results.has(name));
  return Object.fromEntries([...results, ...latest.map(([name, value]) => [name, value] as const)]);
}
