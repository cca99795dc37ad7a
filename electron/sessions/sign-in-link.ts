import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { SECRET_PLACEHOLDER, type Session } from '../../shared/model/session.ts';

const VALID_MS = 60_000;

const attribute = (text: string): string => text.replace(/[&"<]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function postingPage(target: string, field: string, secret: string): string {
  return `<!doctype html><title>Signing in</title><form method="post" action="${attribute(target)}">
<input type="hidden" name="${attribute(field)}" value="${attribute(secret)}"><noscript><button>Sign in</button></noscript></form>
<script>document.forms[0].submit()</script>`;
}

/**
 * An address that signs one browser in to the server at `address`.
 * A browser is started with its address as an argument, which other users can read, so the secret must be no part of it.
 */
export async function signInLink(address: string, session: Session, secret: string): Promise<string> {
  const ticket = `/${randomBytes(16).toString('hex')}`;
  const target = new URL(session.path!.replaceAll(SECRET_PLACEHOLDER, secret), address).href;
  let isUsed = false;
  const server = createServer((request, response) => {
    response.setHeader('Cache-Control', 'no-store').setHeader('Connection', 'close');
    if (isUsed || request.url !== ticket) return void response.writeHead(404).end();
    isUsed = true;
    server.close();
    if (!session.passwordField) return void response.writeHead(303, { Location: target }).end();
    response
      .writeHead(200, { 'Content-Type': 'text/html; charset=utf-8' })
      .end(postingPage(target, session.passwordField, secret));
  }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  setTimeout(() => server.close().closeAllConnections(), VALID_MS).unref();
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${ticket}`;
}
