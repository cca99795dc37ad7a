import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { PageRequest } from '../../shared/api/commands.ts';
import { type DesktopBridge, type DesktopStatus, IPC } from '../../shared/api/desktop-bridge.ts';

const bridge: DesktopBridge = {
  open(onStatus, onMessage) {
    ipcRenderer.on(IPC.status, (_event, status: DesktopStatus) => onStatus(status));
    ipcRenderer.on(IPC.message, (_event, message: string) => onMessage(message));
    ipcRenderer.send(IPC.open);
  },
  send: (message) => ipcRenderer.send(IPC.message, message),
  retryEngine: () => ipcRenderer.send(IPC.retry),
  onRequest(listener) {
    ipcRenderer.removeAllListeners(IPC.request);
    ipcRenderer.on(IPC.request, (_event, request: PageRequest) => listener(request));
    ipcRenderer.send(IPC.listening);
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('jobdeck', bridge);
