import './notifications.css';
import { Button, Drawer, Group } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { AlarmClock, BellOff, Gauge } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import type { JobNotification } from '../../shared/api/notifications.ts';
import { api } from '../engine/engine-store.ts';
import { clearFilters, selectOnly } from '../jobs/jobs-store.ts';
import { fullTime, shortTime } from '../ui/clock.ts';
import { attempt } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { STATE_LOOKS } from '../ui/states.ts';
import { runCommand } from '../palette/commands.ts';
import { useNotifications } from './notifications-store.ts';
import { closeAppDialog } from '../navigation/navigation-store.ts';

function open({ jobIds, pipelineId }: JobNotification): void {
  if (pipelineId) return runCommand({ pipelineId });
  if (jobIds.length === 1) return runCommand({ jobId: jobIds[0]! });
  runCommand({ command: 'jobs' });
  clearFilters();
  selectOnly(jobIds);
}

function NotificationItem({
  notification,
  isNew,
}: {
  notification: JobNotification;
  isNew: boolean;
}): ReactElement {
  const { kind, state, title, body, createdAt } = notification;
  const { tone, Icon } =
    kind === 'time' || kind === 'usage'
      ? { tone: 'warn', Icon: kind === 'time' ? AlarmClock : Gauge }
      : STATE_LOOKS[state ?? (kind === 'failed' ? 'failed' : 'succeeded')];
  return (
    <li>
      <button
        type="button"
        className="plain-button notification"
        data-tone={tone}
        onClick={() => open(notification)}
      >
        <Icon size={16} aria-hidden />
        <span className="notification-text">
          <strong>{title}</strong>
          <span className="muted">{body}</span>
        </span>
        <span className="notification-time muted numeric" title={fullTime(createdAt)}>
          {shortTime(createdAt)}
          {isNew && <b>New</b>}
        </span>
      </button>
    </li>
  );
}

function markRead(notifications: JobNotification[]): void {
  const unread = notifications.filter(({ isRead }) => !isRead).map(({ id }) => id);
  if (unread.length > 0 && document.hasFocus()) attempt(api.markNotificationsRead({ notifications: unread }));
}

/** Showing the list reads it. What was new stays marked until it closes. */
export function NotificationList(): ReactElement {
  const notifications = useNotifications((state) => state.notifications);
  const [readBefore] = useState(
    () => new Set(notifications.filter(({ isRead }) => isRead).map(({ id }) => id)),
  );
  useEffect(() => markRead(notifications), [notifications]);
  useWindowEvent('focus', () => markRead(notifications));
  const clear = (): void =>
    attempt(api.removeNotifications({ notifications: notifications.map(({ id }) => id) }));
  return (
    <Drawer
      opened
      size={420}
      title="Notifications"
      classNames={{ content: 'notification-drawer' }}
      closeButtonProps={{ 'aria-label': 'Close' }}
      overlayProps={{ backgroundOpacity: 0.25 }}
      onClose={closeAppDialog}
    >
      {notifications.length === 0 ? (
        <Placeholder Icon={BellOff} text="Jobs that end, fail or are nearly out of time are listed here." />
      ) : (
        <ul className="scrolls notification-list">
          {notifications.map((notification) => (
            <NotificationItem
              key={notification.id}
              notification={notification}
              isNew={!readBefore.has(notification.id)}
            />
          ))}
        </ul>
      )}
      <Group justify="space-between" p="sm">
        <Button size="xs" variant="default" onClick={() => runCommand({ command: 'settings' })}>
          Notification settings
        </Button>
        <Button size="xs" variant="default" disabled={notifications.length === 0} onClick={clear}>
          Clear all
        </Button>
      </Group>
    </Drawer>
  );
}
