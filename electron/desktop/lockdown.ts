import { session, shell, type WebContents } from 'electron';
import { isOnFeedSite, releaseFeed } from '../support/release-feed.ts';
import { PAGE_URL } from './page.ts';

/** Electron grants every permission unless told otherwise, and the page only ever copies text. */
const isAllowed = (permission: string): boolean => permission === 'clipboard-sanitized-write';

export function lockSession(): void {
  const { defaultSession } = session;
  defaultSession.setPermissionCheckHandler((_contents, permission) => isAllowed(permission));
  defaultSession.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(isAllowed(permission)),
  );
  // On Windows and Linux, each language's dictionary would be fetched from Google.
  defaultSession.setSpellCheckerLanguages([]);
}

export function lockNavigation(contents: WebContents): void {
  contents.on('will-navigate', (event) => {
    // A reload of a job's page has its address after the #.
    if (event.url.split('#')[0] !== PAGE_URL) event.preventDefault();
  });
  contents.setWindowOpenHandler(({ url }) => {
    // The page's only links are to ports that it has opened, to a session's sign-in, and to a newer release.
    if (/^http:\/\/127\.0\.0\.1:\d+\/([0-9a-f]{32})?$/.test(url) || isOnFeedSite(url, releaseFeed()))
      shell.openExternal(url).catch((error: unknown) => console.error('No browser opened:', error));
    return { action: 'deny' };
  });
}
