import { Bell, Search, Settings, SquareTerminal } from 'lucide-react';
import { type ReactElement } from 'react';
import { IconButton } from '../ui/icon-button.tsx';
import { runCommand } from '../palette/commands.ts';
import { keysText } from '../ui/keys.ts';
import { useNotifications } from '../notifications/notifications-store.ts';

export function AppButtons(): ReactElement {
  const unread = useNotifications(
    ({ notifications }) => notifications.filter(({ isRead }) => !isRead).length,
  );
  return (
    <div className="app-buttons">
      <IconButton
        Icon={Search}
        label={`Search and commands (${keysText('mod+K')})`}
        onClick={() => runCommand({ command: 'palette' })}
      />
      <IconButton
        Icon={SquareTerminal}
        label={`Terminal (${keysText('mod+J')})`}
        onClick={() => runCommand({ command: 'terminal' })}
      />
      <span className="app-bell">
        <IconButton
          Icon={Bell}
          label={unread > 0 ? `Notifications, ${unread} new` : 'Notifications'}
          onClick={() => runCommand({ command: 'notifications' })}
        />
        {unread > 0 && <b aria-hidden>{unread > 99 ? '99+' : unread}</b>}
      </span>
      <IconButton Icon={Settings} label="Settings" onClick={() => runCommand({ command: 'settings' })} />
    </div>
  );
}
