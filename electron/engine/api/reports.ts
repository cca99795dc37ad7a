import type { Handlers } from '../../../shared/api/contract.ts';
import type { reportContract } from '../../../shared/api/reports.ts';
import type { Reports } from '../../reports/reports.ts';
import type { CallContext } from './context.ts';

export function reportCalls(
  { clusters }: CallContext,
  reports: Reports,
): Pick<Handlers, keyof typeof reportContract> {
  return {
    readReport({ only, ...request }) {
      const cluster = only.cluster === undefined ? undefined : clusters.get(only.cluster).record.name;
      return reports.read({ ...request, only: { ...only, cluster } });
    },
  };
}
