import type { PageRequest } from '../../shared/api/commands.ts';
import { groupTitle, type JobNotification } from '../../shared/api/notifications.ts';
import { someOf } from '../../shared/format/words.ts';
import type { Settings } from '../../shared/model/settings.ts';

/** A notification of the operating system. */
export interface Banner {
  title: string;
  body: string;
  silent: boolean;
  /** What a click opens, and which entries of the list it has thereby read. */
  request: PageRequest;
  notifications: number[];
}

/** A session that is ready has none, as the user is waiting for it. */
const SWITCHES = {
  ended: 'notifyEnded',
  failed: 'notifyFailed',
  time: 'notifyTime',
  usage: 'notifyUsage',
  ready: null,
} as const;

/** Linux desktops may read a body as markup, and may show an escape as it is. */
function withoutMarkup(text: string): string {
  return text.replaceAll('<', '‹').replaceAll('>', '›').replaceAll('&', '＆');
}

/** At most one of each kind. */
export function bannersFor(news: JobNotification[], settings: Settings, platform: NodeJS.Platform): Banner[] {
  const wanted = news.filter(({ kind, isRead }) => {
    const name = SWITCHES[kind];
    return !isRead && (name === null || settings[name]);
  });
  return [...Map.groupBy(wanted, ({ kind }) => kind)].map(([kind, group]) => {
    const jobIds = [...new Set(group.flatMap((each) => each.jobIds))];
    const { title, body } =
      group.length === 1 || jobIds.length === 1
        ? group[0]!
        : { title: groupTitle(kind, jobIds.length), body: someOf(group.map((each) => each.title)) };
    const { pipelineId } = group[0]!;
    return {
      title,
      body: platform === 'linux' ? withoutMarkup(body) : body,
      silent: !settings.playSound,
      request:
        jobIds.length === 1
          ? pipelineId
            ? { pipelineId }
            : { jobId: jobIds[0]! }
          : { command: 'notifications' },
      notifications: jobIds.length === 1 ? group.map(({ id }) => id) : [],
    };
  });
}
