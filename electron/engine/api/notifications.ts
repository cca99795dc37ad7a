import type { Handlers } from '../../../shared/api/contract.ts';
import type { notificationContract } from '../../../shared/api/notifications.ts';
import type { Notifier } from '../../notifications/notifier.ts';

export function notificationCalls(notifier: Notifier): Pick<Handlers, keyof typeof notificationContract> {
  return {
    readUserState: () => notifier.state,
    changeSettings: (change) => notifier.changeSettings(change),
    markNotificationsRead({ notifications }) {
      notifier.markRead(notifications);
      return null;
    },
    removeNotifications({ notifications }) {
      notifier.remove(notifications);
      return null;
    },
  };
}
