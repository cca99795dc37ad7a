import { type Command, Option } from 'commander';
import { plural } from '../../shared/format/words.ts';
import { problem } from '../../shared/model/failure.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print, printNotice, table } from './output.ts';

interface NotificationOptions extends JsonOption {
  unread?: boolean;
  markRead?: boolean;
  remove?: boolean;
}

function notifications(
  numbers: string[],
  { unread, markRead, remove, ...options }: NotificationOptions,
): Promise<void> {
  return withEngine(async (api) => {
    const all = (await api.readUserState({})).notifications;
    const unknown = numbers.find((number) => !all.some(({ id }) => String(id) === number));
    if (unknown !== undefined)
      throw problem(
        'not-found',
        `There is no notification ${unknown}.`,
        '`jobdeck notifications` lists them.',
      );
    const chosen = all.filter(
      ({ id, isRead }) => (numbers.length === 0 || numbers.includes(String(id))) && !(unread && isRead),
    );
    const ids = chosen.map(({ id }) => id);
    if (markRead) await api.markNotificationsRead({ notifications: ids });
    if (remove) await api.removeNotifications({ notifications: ids });
    const rows = chosen.map(({ id, createdAt, isRead, title, body }) => [
      String(id),
      new Date(createdAt).toLocaleString('sv'),
      isRead ? '' : 'new',
      title,
      body,
    ]);
    print(options, { notifications: chosen }, () =>
      rows.length > 0
        ? table([['NUMBER', 'TIME', '', 'WHAT', ''], ...rows])
        : `No ${unread ? 'unread ' : ''}notifications.`,
    );
    if (!options.json && ids.length > 0 && (markRead ?? remove))
      printNotice(`${remove ? 'Removed' : 'Marked as read:'} ${plural(ids.length, 'notification')}.`);
  });
}

export function addNotificationsCommand(program: Command): void {
  program
    .command('notifications')
    .description('list notifications, the latest first')
    .argument('[numbers...]', 'only these')
    .option('--unread', 'only those that are new')
    .option('--mark-read', 'then mark those listed as read')
    .addOption(new Option('--remove', 'then remove those listed').conflicts('markRead'))
    .option('--json', 'print JSON')
    .action(notifications);
}
