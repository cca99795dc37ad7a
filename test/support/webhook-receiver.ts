import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** A stand-in for a service on loopback. `calls` has what it accepted; set `status` to refuse, or to null never to answer. */
export async function startReceiver(closeWith) {
  const answer = async (request, response) => {
    const call = { url: request.url, headers: request.headers, body: await text(request) };
    const isFromJob = request.headers['user-agent'].startsWith('curl');
    receiver.onCall();
    const { status } = receiver;
    if (status < 400) receiver.calls.push({ ...call, isFromJob });
    if (status !== null) response.writeHead(status).end();
  };
  const server = createServer((request, response) => void answer(request, response).catch(() => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  closeWith(() => {
    server.close();
    server.closeAllConnections();
  });
  const receiver = {
    address: `http://127.0.0.1:${server.address().port}/hook/unguessable?sig={a}[b]\\c`,
    status: 200,
    onCall: () => {},
    calls: [],
    /** Of calls in plain JSON. */
    told: () =>
      receiver.calls.map(
        ({ body, isFromJob }) => `${isFromJob ? 'job' : 'Jobdeck'}: ${JSON.parse(body).title}`,
      ),
  };
  return receiver;
}
