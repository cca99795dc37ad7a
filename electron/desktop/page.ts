import { readFile } from 'node:fs/promises';
import { extname, join, posix } from 'node:path';
import { protocol } from 'electron';
import { PAGE_HEADERS } from '../../shared/api/content-policy.ts';

/** Set by Forge under `npm start`. */
declare const MAIN_WINDOW_VITE_DEV_SERVER_URL: string | undefined;

const SCHEME = 'jobdeck';
const PAGE_FOLDER = join(import.meta.dirname, '..', 'renderer', 'main_window');
const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
};

export const PAGE_URL = `${MAIN_WINDOW_VITE_DEV_SERVER_URL ?? `${SCHEME}://app`}/`;
// The development server builds no page, so the icon is then read from the source.
export const ICON_PATH = join(
  MAIN_WINDOW_VITE_DEV_SERVER_URL ? join(import.meta.dirname, '..', '..', 'renderer', 'public') : PAGE_FOLDER,
  'icon.png',
);

/** Must run before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true } },
  ]);
}

export function servePage(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    // The path is not decoded: our own files need no escapes, so none can lead out of the folder.
    const path = posix.normalize(new URL(url).pathname.replaceAll('\\', '/')).replace(/^\/$/, '/index.html');
    const body = await readFile(join(PAGE_FOLDER, path)).catch(() => null);
    const headers = {
      ...PAGE_HEADERS,
      'Content-Type': MEDIA_TYPES[extname(path)] ?? 'application/octet-stream',
    };
    return new Response(body, { status: body ? 200 : 404, headers });
  });
}
