import { app, BrowserWindow, Menu, nativeImage, Notification, Tray } from 'electron';
import type { PageRequest } from '../../shared/commands.ts';
import type { Desktop } from '../companion/companion.ts';
import { ICON_PATH } from './page.ts';

const MAX_CLICKABLE = 50;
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

/** `show` brings up the window, and hands the page a request. */
export function nativeDesktop(show: (request?: PageRequest) => void): Desktop {
  // Once collected, a tray icon vanishes and a notification no longer hears its click.
  let tray: Tray | null = null;
  let clickable: Notification[] = [];
  return {
    isInFront: () => BrowserWindow.getFocusedWindow() !== null,
    showBanner({ title, body, silent, request }, onClick) {
      if (!Notification.isSupported()) return;
      const notification = new Notification({ title, body, silent, urgency: 'normal' });
      notification.on('click', () => {
        onClick();
        show(request);
      });
      clickable = [...clickable, notification].slice(-MAX_CLICKABLE);
      notification.show();
    },
    showTray(status) {
      if (!status) {
        tray?.destroy();
        tray = null;
        return;
      }
      tray ??= createTray(show);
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
    },
    showUnread(count) {
      if (process.platform !== 'win32') app.setBadgeCount(count);
    },
  };
}
