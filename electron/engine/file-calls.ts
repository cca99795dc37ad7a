import type { Handlers } from '../../shared/contract.ts';
import type { fileContract } from '../../shared/file-contract.ts';
import { remotePath } from '../monitor/site.ts';
import { listClusterFolder, listComputerFolder } from '../transfer/listing.ts';
import type { CallContext } from './call-context.ts';

export function fileCalls({ clusters, ask }: CallContext): Pick<Handlers, keyof typeof fileContract> {
  return {
    async listFolder({ cluster, path }) {
      const session = clusters.get(cluster);
      // Without the shell, which Windows may lack.
      if (session.record.settings.connection.kind === 'local') return listComputerFolder(path);
      await session.signIn(ask);
      return listClusterFolder(session.link, session.record.name, remotePath(session, path));
    },
  };
}
