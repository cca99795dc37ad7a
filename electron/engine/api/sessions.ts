import type { Handlers } from '../../../shared/api/contract.ts';
import type { sessionContract } from '../../../shared/api/sessions.ts';
import { problem } from '../../../shared/model/failure.ts';
import type { CallContext } from './context.ts';

export function sessionCalls({
  clusters,
  repository,
  ask,
}: CallContext): Pick<Handlers, keyof typeof sessionContract> {
  return {
    async connectSession({ id }) {
      const { own, cluster } = repository.require(id);
      if (!own?.request.session?.path)
        throw problem(
          'invalid',
          `Job ${id} is not a session with a server.`,
          `Use \`jobdeck shell ${id}\`, or \`jobdeck port ${id} PORT\` for a server that it runs.`,
        );
      await clusters.get(cluster).signIn(ask);
      return clusters.get(cluster).sessionPorts.connect(repository.require(id));
    },
  };
}
