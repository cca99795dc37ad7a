import type { Handlers } from '../../shared/contract.ts';
import { readLog } from '../monitor/log-reader.ts';
import { searchLog } from '../monitor/log-search.ts';
import type { CallContext } from './call-context.ts';
import type { ClusterSession } from './cluster-session.ts';
import type { logContract } from '../../shared/logs.ts';

export function logCalls({ clusters, ledger }: CallContext): Pick<Handlers, keyof typeof logContract> {
  async function sessionOf(id: string): Promise<ClusterSession> {
    const session = clusters.get(ledger.require(id).cluster);
    await session.settled();
    return session;
  }

  return {
    readLog: async ({ id, ...options }) => readLog(await sessionOf(id), ledger.require(id), options),
    searchLog: async ({ id, ...options }) => searchLog(await sessionOf(id), ledger.require(id), options),
  };
}
