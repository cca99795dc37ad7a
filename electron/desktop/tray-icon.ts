import { app, Menu, nativeImage, Tray } from 'electron';
import type { PageRequest } from '../../shared/api/commands.ts';
import type { TrayStatus } from '../tray/tray-status.ts';
import { ICON_PATH } from './page.ts';

const TRAY_POINTS = 16;

function createTray(show: () => void): Tray {
  const source = nativeImage.createFromPath(ICON_PATH);
  // macOS draws the image at the size that it claims. The others scale it themselves.
  const pixels = source.resize({ width: 2 * TRAY_POINTS, height: 2 * TRAY_POINTS });
  const isMac = process.platform === 'darwin';
  const tray = new Tray(isMac ? nativeImage.createFromBuffer(pixels.toPNG(), { scaleFactor: 2 }) : pixels);
  // On a Mac a click opens the menu.
  if (!isMac) tray.on('click', () => show());
  return tray;
}

export class TrayIcon {
  readonly #show: (request?: PageRequest) => void;
  #tray: Tray | null = null;

  /** `show` brings up the window, and hands the page a request. */
  constructor(show: (request?: PageRequest) => void) {
    this.#show = show;
  }

  /** Null removes the icon. */
  update(status: TrayStatus | null): void {
    if (!status) {
      this.#tray?.destroy();
      this.#tray = null;
      return;
    }
    const show = this.#show;
    const tray = (this.#tray ??= createTray(show));
    tray.setToolTip(`Jobdeck: ${status.summary}`);
    if (process.platform === 'darwin') tray.setTitle(status.title, { fontType: 'monospacedDigit' });
    const lines = status.clusters.length > 0 ? status.clusters : [status.summary];
    tray.setContextMenu(
      Menu.buildFromTemplate([
        ...lines.map((label) => ({ label, click: () => show({ command: 'jobs' }) })),
        { type: 'separator' },
        { label: 'Open Jobdeck', click: () => show() },
        { label: 'New job', click: () => show({ command: 'new-job' }) },
        { label: 'Notifications', click: () => show({ command: 'notifications' }) },
        { type: 'separator' },
        { label: 'Quit Jobdeck', click: () => app.quit() },
      ]),
    );
  }

  /** Replaces the counts, which nothing keeps up to date any more. */
  showEngineStopped(): void {
    if (this.#tray) this.update({ title: '?', summary: 'The engine has stopped', clusters: [] });
  }
}
