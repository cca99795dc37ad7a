import type { Handlers } from '../../shared/contract.ts';
import { problem } from '../../shared/failure.ts';
import { firstHost } from '../../shared/hosts.ts';
import type { JobPorts } from '../../shared/ports.ts';
import { type Forward, forwardPort, type Line } from '../connection/port-forward.ts';
import { hasEnded, partsOf, publicId } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { type CallContext, jobWhen } from './call-context.ts';

/** A port stays open while its job runs and the client that opened it is there. */
export function portCalls({
  clusters,
  ledger,
  ask,
  gone,
}: CallContext): Pick<Handlers, 'listPorts' | 'openPort' | 'closePort'> {
  const forwards = new Map<string, { id: string; port: number; forward: Forward }>();
  const keyOf = (id: string, port: number): string => `${id}:${port}`;

  function hostOf(job: JobRecord): string {
    const running = partsOf(job).find(({ status }) => status.state === 'running');
    if (running && !clusters.get(job.cluster).scheduler.info.hasQueue) return 'localhost';
    // The node's own name for itself resolves more often than the scheduler's name for it.
    const host = running?.task?.report?.host ?? firstHost(running?.status.hosts ?? '');
    if (/^\w[\w.-]*$/.test(host)) return host;
    throw problem(
      'invalid',
      `Job ${publicId(job)} is not running on any node.`,
      hasEnded(job) ? 'It has ended. Submit it again.' : 'Wait until it has started.',
    );
  }

  function list(id: string): JobPorts {
    const ports = [...forwards.values()]
      .filter((open) => open.id === id)
      .map(({ port, forward }) => ({ port, localPort: forward.localPort }));
    return { host: hostOf(ledger.require(id)), ports };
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
      const job = ledger.require(id);
      const host = hostOf(job);
      await clusters.get(job.cluster).signIn(ask);
      close(id, port);
      // Looked up for each connection: new settings replace the link, and a requeue may move the job.
      const line: Line = {
        run: (command) => clusters.get(job.cluster).link.run(command),
        dial: async () => clusters.get(job.cluster).link.dial(hostOf(ledger.require(id)), port),
      };
      const forward = await forwardPort(line, host, port, localPort);
      close(id, port);
      forwards.set(keyOf(id, port), { id, port, forward });
      void jobWhen(ledger, job, hasEnded, gone).then(() => close(id, port));
      return { host, port, localPort: forward.localPort };
    },
  };
}
