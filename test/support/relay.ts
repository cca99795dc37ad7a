import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';

/** One connection through the relay. */
class Line {
  #client;
  #server;
  /** What the client sent since `hold`; null while bytes pass. */
  #held = null;
  #repliesPass = true;

  constructor(client, port, speed) {
    this.#client = client;
    this.#server = connect({ host: '127.0.0.1', port, noDelay: true });
    for (const socket of [client, this.#server]) socket.on('error', () => {});
    const pass = (to, bytes) =>
      speed.delayMs ? setTimeout(() => to.write(bytes), speed.delayMs) : to.write(bytes);
    client.on('data', (bytes) => (this.#held ? this.#held.push(bytes) : pass(this.#server, bytes)));
    this.#server.on('data', (bytes) => this.#repliesPass && pass(client, bytes));
    for (const socket of [client, this.#server])
      socket.on('data', ({ length }) => {
        if (!speed.bytesPerSecond) return;
        socket.pause();
        setTimeout(() => socket.resume(), (1000 * length) / speed.bytesPerSecond);
      });
    client.on('close', () => this.#held || this.#server.end());
    this.#server.on('close', () => this.#repliesPass && client.end());
  }

  get heldBytes() {
    return this.#held?.reduce((sum, bytes) => sum + bytes.length, 0) ?? 0;
  }

  dropReplies() {
    this.#repliesPass = false;
  }

  /** Goes silent both ways. Neither end learns that the other has closed. */
  hold() {
    this.dropReplies();
    this.#held ??= [];
  }

  /** Lets what was held arrive, however late. The server's end stays open, so that it acts on it. */
  deliver() {
    for (const bytes of this.#held.splice(0)) this.#server.write(bytes);
  }

  cut() {
    this.#client.destroy();
    this.#server.destroy();
  }
}

/** A loopback TCP relay to a lab's sshd that breaks as networks do. Its SSH configuration goes into `folder`. */
export async function startRelay(lab, folder, roundTripMs = 0) {
  const lines = [];
  const speed = { bytesPerSecond: null, delayMs: roundTripMs / 2 };
  let isRefusing = false;
  const server = createServer({ noDelay: true }, (client) =>
    isRefusing ? client.destroy() : lines.push(new Line(client, lab.sshPort, speed)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const sshConfigFile = join(folder, `relay-${port}.config`);
  writeFileSync(
    sshConfigFile,
    readFileSync(lab.sshConfigFile, 'utf8').replace(
      /Port \d+/,
      `Port ${port}\n  HostKeyAlias [127.0.0.1]:${lab.sshPort}`,
    ),
  );
  const cut = () => lines.splice(0).forEach((line) => line.cut());
  return {
    connection: { ...lab.connection, sshConfigFile },
    /** The newest connection. */
    line: () => lines.at(-1),
    cut,
    /** Cuts every connection, and turns new ones away until `mend`. */
    block() {
      isRefusing = true;
      cut();
    },
    /** In each direction; null lifts the limit. */
    throttle(bytesPerSecond) {
      speed.bytesPerSecond = bytesPerSecond;
    },
    mend() {
      isRefusing = false;
    },
    close() {
      server.close();
      cut();
    },
  };
}
