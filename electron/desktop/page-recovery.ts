import { type BrowserWindow, dialog, type RenderProcessGoneDetails } from 'electron';
import { PAGE_URL } from './page.ts';

const NOTHING_LOST = 'Your jobs, logins and saved drafts are not affected.';

/** It asks first, as a page that dies while loading would otherwise reload for ever. */
async function afterCrash(
  window: BrowserWindow,
  { reason, exitCode }: RenderProcessGoneDetails,
): Promise<void> {
  if (reason === 'clean-exit' || window.isDestroyed()) return;
  console.error(`The page's process has gone: ${reason}, exit code ${exitCode}`);
  const { response } = await dialog.showMessageBox(window, {
    type: 'error',
    message: reason === 'oom' ? 'The window ran out of memory.' : 'The window has crashed.',
    detail: `${NOTHING_LOST} To report this, reload and choose Help > Copy diagnostics.`,
    buttons: ['Reload', 'Close window'],
    defaultId: 0,
    cancelId: 0,
  });
  if (window.isDestroyed()) return;
  if (response === 0) await window.loadURL(PAGE_URL);
  else window.close();
}

/** `signal` closes the dialog, which then counts as “Wait”. */
async function wantsReload(window: BrowserWindow, signal: AbortSignal): Promise<boolean> {
  console.error('The page is not responding');
  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    message: 'The window is not responding.',
    detail: `You can reload it, or wait for it. ${NOTHING_LOST}`,
    buttons: ['Reload', 'Wait'],
    defaultId: 0,
    cancelId: 1,
    signal,
  });
  return response === 0 && !window.isDestroyed();
}

const logFailure = (error: unknown): void => console.error('The page could not be reloaded:', error);

/** Offers to reload a page that has crashed or hangs. */
export function offerReloads(window: BrowserWindow): void {
  const contents = window.webContents;
  let question: AbortController | null = null;
  let isEndedByUs = false;
  const afterHang = async (): Promise<void> => {
    if (question) return;
    question = new AbortController();
    if (!(await wantsReload(window, question.signal).finally(() => (question = null)))) return;
    // A hung page cannot unload. Electron gives a reload that follows this call at once a new process.
    isEndedByUs = true;
    contents.forcefullyCrashRenderer();
    contents.reload();
  };
  contents.on('unresponsive', () => void afterHang().catch(logFailure));
  contents.on('responsive', () => question?.abort());
  contents.on('render-process-gone', (_event, details) => {
    question?.abort();
    if (!isEndedByUs) afterCrash(window, details).catch(logFailure);
    isEndedByUs = false;
  });
  contents.on('did-finish-load', () => (isEndedByUs = false));
}
