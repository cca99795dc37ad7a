import { contextBridge, ipcRenderer } from 'electron';
import { type DesktopBridge, IPC } from '../../shared/desktop-bridge.ts';

const bridge: DesktopBridge = {
  open(onMessage) {
    ipcRenderer.removeAllListeners(IPC.message);
    ipcRenderer.on(IPC.message, (_event, message: string) => onMessage(message));
    ipcRenderer.send(IPC.open);
  },
  send: (message) => ipcRenderer.send(IPC.message, message),
};

contextBridge.exposeInMainWorld('jobdeck', bridge);
