import { notifications } from '@mantine/notifications';
import { api } from '../engine/engine-store.ts';
import { attempt } from '../ui/notice.tsx';

/** A page that fails in a loop must not push everything else out of the log. */
const MAX_REPORTS = 20;
let reports = 0;

export function reportPageError(error: unknown): void {
  const text = error instanceof Error ? (error.stack ?? error.message) : String(error);
  if (++reports <= MAX_REPORTS) api.logPageError({ text }).catch(() => {});
}

addEventListener('error', (event) => reportPageError(event.error ?? event.message));
addEventListener('unhandledrejection', (event) => reportPageError(event.reason));

async function copy(): Promise<void> {
  // Given a promise, the clipboard still counts the click that came before the engine's answer.
  const text = api.diagnostics({}).then((report) => new Blob([report], { type: 'text/plain' }));
  await Promise.all([text, navigator.clipboard.write([new ClipboardItem({ 'text/plain': text })])]);
  notifications.show({
    title: 'Diagnostics copied',
    message: 'Secrets are removed. Job names and paths may remain, so read it before you share it.',
    autoClose: 10_000,
    closeButtonProps: { 'aria-label': 'Close' },
  });
}

export function copyDiagnostics(): void {
  attempt(copy());
}
