import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import { quote } from '../../shared/format/shell.ts';
import type { Link } from './link.ts';

export interface Forward {
  localPort: number;
  close(): void;
}

export type Line = Pick<Link, 'dial' | 'run'>;

/** OpenSSH does not pass on why a forward failed, so the login node itself tries the port. */
async function explainRefusal(link: Line, host: string, port: number): Promise<JobdeckError> {
  const { status } = await link.run({
    purpose: 'Try a job’s port',
    script: `exec 3<>${quote(`/dev/tcp/${host}/${port}`)}`,
    timeoutSeconds: 10,
  });
  if (status === 0)
    return problem(
      'refused',
      `This site forbids port forwarding, though ${host} is listening on port ${port}.`,
      'Ask its support how to reach a running job; many have a web portal for that.',
    );
  return problem(
    'not-found',
    `Nothing on ${host} answers on port ${port} yet.`,
    'Wait for the server to start, and have it listen on the node’s address and not only on localhost (for Jupyter: --ip=0.0.0.0).',
    'port',
  );
}

/** Throws the cause unless the port can be reached from here. */
export async function requireAnswering(link: Line, host: string, port: number): Promise<void> {
  const trial = await link
    .dial(host, port)
    .catch(async (error: unknown) =>
      Promise.reject(error instanceof JobdeckError ? error : await explainRefusal(link, host, port)),
    );
  trial.on('error', () => {}).destroy();
}

/** Joins each connection to this loopback port to one that `dial` makes. Port 0 is any that is free. */
export async function listenFor(dial: () => Promise<Duplex>, localPort: number): Promise<Forward> {
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket));
    dial().then(
      (remote) => {
        remote.on('error', () => socket.destroy()).once('close', () => socket.end());
        if (socket.destroyed) return void remote.destroy();
        socket
          .once('close', () => remote.destroy())
          .pipe(remote)
          .pipe(socket);
      },
      () => socket.destroy(),
    );
  });
  await once(server.listen(localPort, '127.0.0.1'), 'listening');
  return {
    localPort: (server.address() as AddressInfo).port,
    close: () => {
      server.close();
      sockets.forEach((socket) => socket.destroy());
    },
  };
}

/** Makes a port on the cluster's side a loopback port here: `localPort` if given, else the same number if it is free. */
export async function forwardPort(
  link: Line,
  host: string,
  port: number,
  localPort?: number,
): Promise<Forward> {
  await requireAnswering(link, host, port);
  const dial = (): Promise<Duplex> => link.dial(host, port);
  return listenFor(dial, localPort ?? port).catch(() => {
    if (localPort === undefined) return listenFor(dial, 0);
    throw problem(
      'invalid',
      `Port ${localPort} on this computer is in use or not allowed.`,
      'Choose another, or leave it out.',
      'localPort',
    );
  });
}
