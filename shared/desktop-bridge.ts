export const IPC = { open: 'jobdeck:open', message: 'jobdeck:message' } as const;

/** All that the preload gives the page: one line for the contract's messages. */
export interface DesktopBridge {
  /** Starts a new conversation with the engine, as after every page load. */
  open(onMessage: (message: string) => void): void;
  send(message: string): void;
}
