import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { PageRequest } from '../../shared/commands.ts';
import { type DesktopBridge, IPC } from '../../shared/desktop-bridge.ts';

const bridge: DesktopBridge = {
  open(onMessage) {
    ipcRenderer.removeAllListeners(IPC.message);
    ipcRenderer.on(IPC.message, (_event, message: string) => onMessage(message));
    ipcRenderer.send(IPC.open);
  },
  send: (message) => ipcRenderer.send(IPC.message, message),
  onRequest(listener) {
    ipcRenderer.removeAllListeners(IPC.request);
    ipcRenderer.on(IPC.request, (_event, request: PageRequest) => listener(request));
    ipcRenderer.send(IPC.listening);
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('jobdeck', bridge);
