import type { Handlers } from '../../../shared/api/contract.ts';
import type { JobPorts } from '../../../shared/api/ports.ts';
import { type Forward, forwardPort, type Line } from '../../connection/port-forward.ts';
import { nodeOf, runningRun } from '../../jobs/runs.ts';
import { hasEnded } from '../../jobs/summary.ts';
import type { JobRecord } from '../../store/records.ts';
import { type CallContext, jobWhen } from './context.ts';
import { policyOf } from '../../jobs/policy.ts';

/** A port stays open while its job runs and the client that opened it is there. */
export function portCalls({
  clusters,
  repository,
  ask,
  gone,
}: CallContext): Pick<Handlers, 'listPorts' | 'openPort' | 'closePort'> {
  const forwards = new Map<string, { id: string; port: number; forward: Forward }>();
  const keyOf = (id: string, port: number): string => `${id}:${port}`;

  function hostOf(job: JobRecord): string {
    const run = runningRun(job);
    return policyOf(clusters.get(job.cluster).scheduler).runsOnLoginHost ? 'localhost' : nodeOf(run);
  }

  function list(id: string): JobPorts {
    const ports = [...forwards.values()]
      .filter((open) => open.id === id)
      .map(({ port, forward }) => ({ port, localPort: forward.localPort }));
    return { host: hostOf(repository.require(id)), ports };
  }

  function close(id: string, port: number): null {
    forwards.get(keyOf(id, port))?.forward.close();
    forwards.delete(keyOf(id, port));
    return null;
  }

  return {
    listPorts: ({ id }) => list(id),
    closePort: ({ id, port }) => close(id, port),
    async openPort({ id, port, localPort }) {
      const job = repository.require(id);
      const host = hostOf(job);
      await clusters.get(job.cluster).signIn(ask);
      close(id, port);
      // Looked up for each connection: new settings replace the link, and a requeue may move the job.
      const line: Line = {
        run: (command) => clusters.get(job.cluster).link.run(command),
        dial: async () => clusters.get(job.cluster).link.dial(hostOf(repository.require(id)), port),
      };
      const forward = await forwardPort(line, host, port, localPort);
      close(id, port);
      forwards.set(keyOf(id, port), { id, port, forward });
      void jobWhen(repository, job, hasEnded, gone).then(() => close(id, port));
      return { host, port, localPort: forward.localPort };
    },
  };
}
