import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';
import { type WebSocket, WebSocketServer } from 'ws';
import { PAGE_HEADERS } from '../../shared/api/content-policy.ts';
import { errorCode, messageOf, problem } from '../../shared/model/failure.ts';
import { isSecret, newSecret } from '../host/secret.ts';

const LOOPBACK = '127.0.0.1';

export interface UiServer {
  address: string;
  /** Resolves when a browser has first asked for the page. */
  visited: Promise<void>;
  close(): void;
}

/** Any port is allowed, as an SSH tunnel may bring the page in on another. A foreign name means DNS rebinding. */
function hasLoopbackHost({ headers }: IncomingMessage): boolean {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(headers.host ?? '');
}

function relay(page: WebSocket, engine: WebSocket): void {
  for (const [from, to] of [
    [page, engine],
    [engine, page],
  ] as const) {
    from.on('message', (data) => to.send(data, { binary: false }));
    from.on('error', () => from.terminate());
    from.on('close', () => to.close());
  }
}

/**
 * Serves the UI to a browser on this computer, and relays its calls to the engine.
 * The secret is the first part of every path; a cookie would also go to other ports of localhost.
 */
export async function serveUi(
  port: number,
  pageFolder: string,
  dialEngine: () => Promise<WebSocket>,
): Promise<UiServer> {
  const secret = newSecret();
  const files = sirv(pageFolder, { dev: true });
  const pages = new WebSocketServer({ noServer: true });
  const visit = Promise.withResolvers<void>();
  const isAllowed = (request: IncomingMessage, needsOrigin: boolean): boolean => {
    const { origin, host } = request.headers;
    const originFits = origin === undefined ? !needsOrigin : origin === `http://${host}`;
    return hasLoopbackHost(request) && originFits && isSecret(request.url?.split('/')[1], secret);
  };

  const server = createServer((request, response) => {
    response.setHeaders(new Map(Object.entries(PAGE_HEADERS)));
    if (!isAllowed(request, false)) {
      return void response
        .writeHead(403, { 'Content-Type': 'text/plain' })
        .end('Open the whole address that Jobdeck printed when it started.\n');
    }
    visit.resolve();
    request.url = request.url?.slice(secret.length + 1);
    if (request.url === '') response.writeHead(308, { Location: `/${secret}/` }).end();
    else files(request, response);
  });
  server.on('upgrade', (request, stream, head) => {
    stream.on('error', () => stream.destroy());
    if (!isAllowed(request, true)) return void stream.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    dialEngine().then(
      (engine) => {
        stream.once('close', () => engine.close());
        if (stream.destroyed) engine.close();
        else pages.handleUpgrade(request, stream, head, (page) => relay(page, engine));
      },
      () => stream.end('HTTP/1.1 503 Service Unavailable\r\n\r\n'),
    );
  });

  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    const cause = errorCode(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
    throw problem(
      'invalid',
      `Jobdeck cannot listen on port ${port}: ${cause}.`,
      'Choose another with --port, or leave that out.',
    );
  }
  return {
    address: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/${secret}/`,
    visited: visit.promise,
    close: () => {
      pages.clients.forEach((page) => page.terminate());
      server.closeAllConnections();
      server.close();
    },
  };
}
