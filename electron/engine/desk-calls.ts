import type { Handlers } from '../../shared/contract.ts';
import type { deskContract } from '../../shared/desk.ts';
import type { Notifier } from '../notifications/notifier.ts';

export function deskCalls(notifier: Notifier): Pick<Handlers, keyof typeof deskContract> {
  return {
    changeSettings(change) {
      notifier.store.changeSettings(change);
      notifier.publish();
      return notifier.desk.settings;
    },
    markNotificationsRead({ notifications }) {
      notifier.store.markRead(notifications);
      notifier.publish();
      return null;
    },
    removeNotifications({ notifications }) {
      notifier.store.remove(notifications);
      notifier.publish();
      return null;
    },
  };
}
