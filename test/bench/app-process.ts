// The built main process on the double of `electron`. The parent process plays the page, over Node's IPC.
import { createElectronDouble } from '../../build/electron-double.ts';
import { IPC } from '../../shared/api/desktop-bridge.ts';
import { runMain } from '../e2e/support/desktop.ts';

const electron = createElectronDouble({
  send: (channel, [value]) => process.send({ channel, value }),
  async load(url, window) {
    const frame = { url, isMain: true };
    process.on('message', ({ call }) => call && window.receive(frame, IPC.message, [call]));
    window.receive(frame, IPC.open, []);
  },
});
runMain(electron, process.argv[2]);
void electron.exited.then((status) => {
  console.error(...electron.dialogs);
  process.exit(status);
});
