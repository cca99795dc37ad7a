import type { Terminal } from '@xterm/xterm';
import { engineGone } from '../../shared/api/client.ts';
import type { ShellPlace, TerminalSize } from '../../shared/api/shells.ts';
import { fromBase64 } from '../../shared/format/base64.ts';
import { useEngine } from '../engine/engine-store.ts';

/** Dragging a window's edge should not send a command for each step. */
const RESIZE_MS = 100;

const sizeOf = ({ rows, cols }: Terminal): TerminalSize => ({ rows, columns: cols });
const asBytes = (text: string): string =>
  Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('');

/** Joins a terminal to a new shell until that ends, with its status, or `closed` aborts. */
export async function runShell(
  terminal: Terminal,
  place: ShellPlace,
  closed: AbortSignal,
  onOpen: (note: string | null) => void,
): Promise<number | null> {
  // A shell's number means something only to the engine that opened it.
  const { client } = useEngine.getState();
  if (!client) throw engineGone();
  const opening = client.openShell({ place, terminal: sizeOf(terminal) });
  // What is typed ahead waits for the shell. A failure shows in the reading below.
  const send = (call: (shell: number) => Promise<null>): void =>
    void opening.then(({ shell }) => call(shell)).catch(() => {});
  const type = (bytes: string): void => send((shell) => client.writeShell({ shell, base64: btoa(bytes) }));
  let resizing: ReturnType<typeof setTimeout> | undefined;
  const listeners = [
    terminal.onData((text) => type(asBytes(text))),
    terminal.onBinary(type),
    terminal.onResize(() => {
      clearTimeout(resizing);
      resizing = setTimeout(
        () => send((shell) => client.resizeShell({ shell, terminal: sizeOf(terminal) })),
        RESIZE_MS,
      );
    }),
  ];
  closed.addEventListener('abort', () => send((shell) => client.closeShell({ shell })));
  try {
    const { shell, note } = await opening;
    onOpen(note);
    for (;;) {
      const { stdout, status } = await client.readShell({ shell });
      if (status !== undefined || closed.aborted) return status ?? null;
      // Reading on only once this is drawn keeps a flood of output on the cluster.
      await new Promise<void>((resolve) => terminal.write(fromBase64(stdout), resolve));
    }
  } finally {
    clearTimeout(resizing);
    for (const listener of listeners) listener.dispose();
  }
}
