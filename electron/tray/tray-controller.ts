import { EventEmitter } from 'node:events';
import { createClient } from '../../shared/api/client.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { Api, Changes, Channel } from '../../shared/api/contract.ts';
import type { UserState } from '../../shared/api/notifications.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { DEFAULT_SETTINGS } from '../../shared/model/settings.ts';
import type { Engine } from '../engine/engine.ts';
import { type Banner, bannersFor } from './banners.ts';
import { type TrayStatus, trayStatus } from './tray-status.ts';

/** What follows a banner this closely waits, and is shown together. */
export const QUIET_MS = 12_000;

/** What the app's main thread does for the controller. */
export interface Desktop {
  /** False if nothing was shown because the app is in front. */
  showBanners(banners: Banner[]): Promise<boolean>;
  /** Null removes the icon. */
  showTray(status: TrayStatus | null): void;
  showUnread(count: number): void;
  /** Whether the app keeps running when its window is closed. */
  setOutlivesWindow(outlives: boolean): void;
}

function channelEnd(line: EventEmitter, hears: string, says: string): Channel {
  return {
    send: (message) => queueMicrotask(() => line.emit(says, message)),
    onMessage: (listener) => line.on(hears, listener),
    onClose: (listener) => line.once('close', listener),
  };
}

/** A client of the engine that stays when the window has gone, and decides what the desktop shows. */
export class TrayController {
  readonly #desktop: Desktop;
  readonly #line = new EventEmitter();
  readonly #api: Api;
  readonly #liveJobs = new Map<string, Job>();
  #clusters: Cluster[] = [];
  #userState: UserState = { settings: DEFAULT_SETTINGS, notifications: [] };
  #lastAnnouncedId = Infinity;
  #isAnnouncing = false;
  #trayShown = '';

  constructor(engine: Engine, desktop: Desktop) {
    this.#desktop = desktop;
    engine.attach(channelEnd(this.#line, 'up', 'down'), false);
    this.#api = createClient(channelEnd(this.#line, 'down', 'up'), {
      changed: (changes) => this.#take(changes),
      ask: async () => null,
    });
  }

  async start(): Promise<void> {
    const snapshot = await this.#api.watch({});
    this.#lastAnnouncedId = snapshot.desk.notifications[0]?.id ?? 0;
    this.#take(snapshot);
  }

  async markRead(notifications: number[]): Promise<void> {
    await this.#api.markNotificationsRead({ notifications });
  }

  close(): void {
    this.#lastAnnouncedId = Infinity;
    this.#line.emit('close');
    this.#line.removeAllListeners();
    this.#desktop.showTray(null);
  }

  #take({ clusters, jobs = [], removedJobIds = [], desk }: Changes): void {
    this.#clusters = clusters ?? this.#clusters;
    for (const job of jobs)
      if (isFinal(job.state)) this.#liveJobs.delete(job.id);
      else this.#liveJobs.set(job.id, job);
    for (const id of removedJobIds) this.#liveJobs.delete(id);
    if (desk) {
      this.#userState = desk;
      this.#desktop.showUnread(desk.notifications.filter(({ isRead }) => !isRead).length);
      // Without a tray icon, nothing would show that the app still runs. A Mac has its Dock.
      const { showTray, keepRunning } = desk.settings;
      this.#desktop.setOutlivesWindow(process.platform === 'darwin' || (showTray && keepRunning));
      if (!this.#isAnnouncing) void this.#announce();
    }
    const status = this.#userState.settings.showTray
      ? trayStatus([...this.#liveJobs.values()], this.#clusters)
      : null;
    // Replacing the tray's menu would close it under the pointer.
    if (JSON.stringify(status) !== this.#trayShown) this.#desktop.showTray(status);
    this.#trayShown = JSON.stringify(status);
  }

  async #announce(): Promise<void> {
    const { notifications, settings } = this.#userState;
    const news = notifications.filter(({ id }) => id > this.#lastAnnouncedId);
    this.#lastAnnouncedId = news[0]?.id ?? this.#lastAnnouncedId;
    const banners = bannersFor(news, settings, process.platform);
    this.#isAnnouncing = banners.length > 0;
    if (!this.#isAnnouncing) return;
    const wereShown = await this.#desktop.showBanners(banners).catch((error: unknown) => {
      console.error('No notification was shown:', error);
      return false;
    });
    setTimeout(() => void this.#announce(), wereShown ? QUIET_MS : 0).unref();
  }
}
