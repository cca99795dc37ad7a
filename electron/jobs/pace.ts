// For developers: JOBDECK_PACE=5:ada,grace makes Jobdeck's own pauses five times shorter, on the clusters where it
// signs in as ada or grace. Naming the labs' accounts keeps a forgotten variable away from a real scheduler.
import { problem } from '../../shared/model/failure.ts';
import type { ClusterRecord } from '../store/records.ts';

export interface Pace {
  factor: number;
  accounts: string[];
}

export function readPace(): Pace {
  const text = process.env.JOBDECK_PACE;
  if (!text) return { factor: 1, accounts: [] };
  const [, factor, accounts] = /^([1-9]\d?):(\S+)$/.exec(text) ?? [];
  if (accounts) return { factor: Number(factor), accounts: accounts.split(',') };
  throw problem(
    'invalid',
    `JOBDECK_PACE is “${text}”, which is not a factor from 1 to 99 followed by the accounts that it applies to.`,
    'Unset it, or write it like JOBDECK_PACE=5:ada,grace.',
  );
}

/**
 * The length of a pause that only spares the cluster. Not for a time that the scheduler or its file system needs,
 * such as the lag of accounting: those do not speed up with us.
 */
export function paced({ host }: Pick<ClusterRecord, 'host'>, ms: number): number {
  const { factor, accounts } = readPace();
  return host && accounts.includes(host.user) ? ms / factor : ms;
}
