import type { Handlers } from '../../../shared/api/contract.ts';
import type { supportContract } from '../../../shared/api/support.ts';
import { diagnostics } from '../../support/diagnostics.ts';
import type { LogFile } from '../../support/log-file.ts';
import type { UpdateCheck } from '../../support/update-check.ts';
import type { CallContext } from './context.ts';

export function supportCalls(
  { clusters, repository }: CallContext,
  log: LogFile,
  updates: UpdateCheck,
): Pick<Handlers, keyof typeof supportContract> {
  return {
    diagnostics: () => diagnostics(log, { clusters: clusters.views(), jobs: [...repository.listed()] }),
    logPageError({ text }) {
      log.write('The page:', text);
      return null;
    },
    checkForUpdate: ({ retry }) => updates.status(retry),
  };
}
