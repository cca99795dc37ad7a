import { EventEmitter } from 'node:events';
import { app, Notification } from 'electron';
import type { Banner } from '../tray/banners.ts';

const MAX_CLICKABLE = 50;
const NOT_SIGNED = 'macOS shows them only for a signed app, and this copy was started through npm.';

const isMacWithoutInstaller = (): boolean => process.platform === 'darwin' && !app.isPackaged;

function explainRefusal(error: string): string {
  if (isMacWithoutInstaller()) return NOT_SIGNED;
  const signing = process.platform === 'darwin' ? ' macOS also needs the app to be signed.' : '';
  return `The system refused the last one (${error}). Check that its settings allow Jobdeck’s notifications.${signing}`;
}

/** Shows the operating system's notifications, and knows when they do not work. */
export class SystemNotifications extends EventEmitter<{ problem: [] }> {
  readonly #isAvailable: boolean;
  #problem: string | null = null;
  /** Once collected, a notification no longer hears its click. */
  #clickable: Notification[] = [];

  /** The app must be ready. */
  constructor() {
    super();
    // Any use of `Notification` on Windows, even `isSupported`, writes a Start-menu shortcut named Jobdeck
    // to the running program. Started by npm, that is a bare electron.exe.
    const needsInstaller = process.platform === 'win32' && !app.isPackaged;
    this.#isAvailable = !needsInstaller && Notification.isSupported();
    if (needsInstaller) this.#problem = 'On Windows they need Jobdeck to be installed with its installer.';
    else if (!this.#isAvailable) this.#problem = 'This desktop has no service that shows them.';
    else if (isMacWithoutInstaller()) this.#problem = NOT_SIGNED;
  }

  /** Null unless they are known not to work. */
  get problem(): string | null {
    return this.#problem;
  }

  show({ title, body, silent }: Banner, onClick: () => void): void {
    if (!this.#isAvailable) return;
    const notification = new Notification({ title, body, silent, urgency: 'normal' });
    notification.on('click', onClick);
    notification.on('show', () => this.#setProblem(null));
    notification.on('failed', (_event, error) => this.#setProblem(explainRefusal(error)));
    this.#clickable = [...this.#clickable, notification].slice(-MAX_CLICKABLE);
    notification.show();
  }

  #setProblem(problem: string | null): void {
    this.#problem = problem;
    this.emit('problem');
  }
}
