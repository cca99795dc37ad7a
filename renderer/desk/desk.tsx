import './desk.css';
import { Kbd, Modal } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { Bell, Search, Settings } from 'lucide-react';
import { Fragment, type ReactElement, useEffect } from 'react';
import { COMMANDS } from '../../shared/commands.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { carryOut, IS_MAC, keysText } from './commands.ts';
import { closeDesk, useDesk } from './desk-store.ts';
import { NotificationList } from './notification-list.tsx';
import { Palette } from './palette.tsx';
import { SettingsDialog } from './settings-dialog.tsx';

/** These belong to one screen, which handles them. */
const LOCAL_SHORTCUTS = [
  { label: 'Search the open log', keys: 'mod+F' },
  { label: 'Search the jobs table', keys: '/' },
  { label: 'Submit the form', keys: 'mod+Enter' },
  { label: 'Close details or a dialog', keys: 'Esc' },
];

function ShortcutsDialog(): ReactElement {
  return (
    <Modal opened size={380} title="Keyboard shortcuts" onClose={closeDesk}>
      <dl className="shortcuts">
        {[...COMMANDS, ...LOCAL_SHORTCUTS].map(
          ({ label, keys }) =>
            keys && (
              <Fragment key={keys}>
                <dt>{label}</dt>
                <dd>
                  <Kbd size="xs">{keysText(keys)}</Kbd>
                </dd>
              </Fragment>
            ),
        )}
      </dl>
    </Modal>
  );
}

const DIALOGS = {
  notifications: <NotificationList />,
  settings: <SettingsDialog />,
  shortcuts: <ShortcutsDialog />,
};

/** Not Mantine's `mod`, which takes Ctrl on a Mac too, where Ctrl+K, N and B edit text. */
function onKeyDown(event: KeyboardEvent): void {
  const { metaKey, ctrlKey, altKey, shiftKey, key, code } = event;
  if (!(IS_MAC ? metaKey : ctrlKey) || altKey || event.defaultPrevented || (shiftKey && /^[a-z]$/i.test(key)))
    return;
  // Where the key's own character is not Latin, or digits need Shift, its place decides.
  const place = /^[a-z,/]$/i.test(key) ? undefined : /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  const command = COMMANDS.find(({ keys }) => keys === `mod+${place ?? key.toUpperCase()}`);
  if (!command) return;
  event.preventDefault();
  if (!event.repeat) carryOut({ command: command.name });
}

/** The palette, the shortcuts, and the dialogs that they open. */
export function DeskDialogs(): ReactElement {
  const dialog = useDesk(({ open }) => open && DIALOGS[open]);
  useWindowEvent('keydown', onKeyDown);
  useEffect(() => window.jobdeck?.onRequest(carryOut), []);
  return (
    <>
      <Palette />
      {dialog}
    </>
  );
}

export function DeskButtons(): ReactElement {
  const unread = useDesk(({ notifications }) => notifications.filter(({ isRead }) => !isRead).length);
  return (
    <div className="desk-buttons">
      <IconButton
        Icon={Search}
        label={`Search and commands (${keysText('mod+K')})`}
        onClick={() => carryOut({ command: 'palette' })}
      />
      <span className="desk-bell">
        <IconButton
          Icon={Bell}
          label={unread > 0 ? `Notifications, ${unread} new` : 'Notifications'}
          onClick={() => carryOut({ command: 'notifications' })}
        />
        {unread > 0 && <b aria-hidden>{unread > 99 ? '99+' : unread}</b>}
      </span>
      <IconButton Icon={Settings} label="Settings" onClick={() => carryOut({ command: 'settings' })} />
    </div>
  );
}
