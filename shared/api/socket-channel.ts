import type { Channel } from './contract.ts';

/** The close code of an engine that was told to quit: its clients should not start another. */
export const QUIT_CLOSE_CODE = 4000;

/** What the browser's WebSocket and that of the `ws` package have in common. */
interface Socket {
  readonly readyState: number;
  readonly OPEN: number;
  send(message: string): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'close', listener: () => void): void;
}

export function socketChannel(socket: Socket): Channel {
  return {
    send: (message) => {
      if (socket.readyState === socket.OPEN) socket.send(message);
    },
    onMessage: (listener) => socket.addEventListener('message', ({ data }) => listener(String(data))),
    onClose: (listener) => socket.addEventListener('close', listener),
  };
}
