import { useWindowEvent } from '@mantine/hooks';
import { type ReactElement, useEffect } from 'react';
import { StandingDialog } from '../allocations/standing-dialog.tsx';
import { runCommand } from '../palette/commands.ts';
import { useNavigation } from '../navigation/navigation-store.ts';
import { NotificationList } from '../notifications/notification-list.tsx';
import { Palette } from '../palette/palette.tsx';
import { SessionDialog } from '../sessions/session-dialog.tsx';
import { SettingsDialog } from '../settings/settings-dialog.tsx';
import { ShortcutsDialog } from './shortcuts-dialog.tsx';
import { runShortcut } from './shortcuts.ts';

const DIALOGS = {
  notifications: <NotificationList />,
  session: <SessionDialog />,
  settings: <SettingsDialog />,
  shortcuts: <ShortcutsDialog />,
};

/** The palette, the shortcuts, and the dialogs that they open. */
export function AppDialogs(): ReactElement {
  const dialog = useNavigation((state) => state.dialog && DIALOGS[state.dialog]);
  useWindowEvent('keydown', runShortcut);
  useEffect(() => window.jobdeck?.onRequest(runCommand), []);
  return (
    <>
      <Palette />
      {dialog}
      <StandingDialog />
    </>
  );
}
