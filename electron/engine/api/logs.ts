import type { Handlers } from '../../../shared/api/contract.ts';
import { setLog } from '../../logs/locate-logs.ts';
import { readLog } from '../../logs/log-reader.ts';
import { searchLog } from '../../logs/log-search.ts';
import type { CallContext } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';
import type { logContract } from '../../../shared/api/logs.ts';

export function logCalls({ clusters, repository }: CallContext): Pick<Handlers, keyof typeof logContract> {
  async function sessionOf(id: string): Promise<ClusterSession> {
    const session = clusters.get(repository.require(id).cluster);
    await session.settled();
    return session;
  }

  return {
    readLog: async ({ id, ...options }) => readLog(await sessionOf(id), repository.require(id), options),
    setLog: async ({ id, path }) =>
      setLog(await sessionOf(id), repository.require(id), path).then(() => null),
    searchLog: async ({ id, ...options }) => searchLog(await sessionOf(id), repository.require(id), options),
  };
}
