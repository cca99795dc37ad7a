// Against the double of `electron`, with the name of the platform pretended.
import { expect, onTestFinished, test, vi } from 'vitest';
import { createElectronDouble } from '../../../build/electron-double.ts';

async function notifyOn(platform, { isPackaged }) {
  const electron = createElectronDouble({}, { isPackaged });
  electron.becomeReady();
  vi.resetModules();
  vi.doMock('electron', () => electron.module);
  const { SystemNotifications } = await import('../../../electron/desktop/system-notifications.ts');
  const pretended = vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  onTestFinished(() => pretended.mockRestore());
  const notifications = new SystemNotifications();
  notifications.show({ title: 'align has failed', body: 'Exit code 1', silent: true }, () => {});
  return { notifications, shown: electron.shown };
}

test('started through npm on Windows, it writes no Start-menu shortcut and says what is needed', async () => {
  const { notifications, shown } = await notifyOn('win32', { isPackaged: false });
  expect(shown).toMatchObject({ hasStartMenuShortcut: false, notifications: [] });
  expect(notifications.problem).toContain('installer');
});

test('started through npm on macOS, it blames the signature before and after the refusal', async () => {
  const { notifications, shown } = await notifyOn('darwin', { isPackaged: false });
  expect(notifications.problem).toContain('only for a signed app');
  shown.notifications[0].emit('failed', {}, 'UNErrorDomain error 1');
  expect(notifications.problem).toContain('only for a signed app');
});

test.for([
  ['win32', true],
  ['darwin', true],
  ['linux', false],
])('on %s (packaged: %s) they are shown', async ([platform, isPackaged]) => {
  const { notifications, shown } = await notifyOn(platform, { isPackaged });
  expect(shown.notifications).toMatchObject([{ title: 'align has failed' }]);
  expect(notifications.problem).toBeNull();
});

test('an installed app passes on why the system refused one', async () => {
  const { notifications, shown } = await notifyOn('darwin', { isPackaged: true });
  shown.notifications[0].emit('failed', {}, 'UNErrorDomain error 1');
  expect(notifications.problem).toMatch(/UNErrorDomain error 1.*settings.*signed/);
});
