import type { Handlers } from '../../shared/contract.ts';
import type { supportContract } from '../../shared/support-contract.ts';
import { diagnostics } from '../support/diagnostics.ts';
import type { LogFile } from '../support/log-file.ts';
import type { CallContext } from './call-context.ts';

export function supportCalls(
  { clusters, ledger }: CallContext,
  log: LogFile,
): Pick<Handlers, keyof typeof supportContract> {
  return {
    diagnostics: () => diagnostics(log, { clusters: clusters.views(), jobs: [...ledger.listed()] }),
    logPageError({ text }) {
      log.write('The page:', text);
      return null;
    },
  };
}
