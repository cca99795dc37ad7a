import { EventEmitter } from 'node:events';
import { createClient } from '../../shared/client.ts';
import type { Cluster } from '../../shared/cluster.ts';
import type { Api, Changes, Channel } from '../../shared/contract.ts';
import type { Desk } from '../../shared/desk.ts';
import { isFinal, type Job } from '../../shared/job.ts';
import { DEFAULT_SETTINGS } from '../../shared/settings.ts';
import type { Engine } from '../engine.ts';
import { type Banner, bannersFor } from './banners.ts';
import { type TrayStatus, trayStatus } from './tray-status.ts';

/** What follows a banner this closely waits, and is shown together. */
export const QUIET_MS = 12_000;

/** What the operating system offers. */
export interface Desktop {
  isInFront(): boolean;
  showBanner(banner: Banner, onClick: () => void): void;
  /** Null removes the icon. */
  showTray(status: TrayStatus | null): void;
  showUnread(count: number): void;
}

function channelEnd(line: EventEmitter, hears: string, says: string): Channel {
  return {
    send: (message) => queueMicrotask(() => line.emit(says, message)),
    onMessage: (listener) => line.on(hears, listener),
    onClose: (listener) => line.once('close', listener),
  };
}

/** A client of the engine that stays when the window has gone, and decides what the desktop shows. */
export class Companion {
  readonly #desktop: Desktop;
  readonly #line = new EventEmitter();
  readonly #api: Api;
  readonly #liveJobs = new Map<string, Job>();
  #clusters: Cluster[] = [];
  #desk: Desk = { settings: DEFAULT_SETTINGS, notifications: [] };
  #lastToldId = Infinity;
  #quiet: NodeJS.Timeout | undefined;
  #trayShown = '';

  constructor(engine: Engine, desktop: Desktop) {
    this.#desktop = desktop;
    engine.attach(channelEnd(this.#line, 'up', 'down'), false);
    this.#api = createClient(channelEnd(this.#line, 'down', 'up'), {
      changed: (changes) => this.#take(changes),
      ask: async () => null,
    });
  }

  /** Without a tray icon, nothing would show that the app still runs. A Mac has its Dock. */
  get outlivesWindow(): boolean {
    const { showTray, keepRunning } = this.#desk.settings;
    return process.platform === 'darwin' || (showTray && keepRunning);
  }

  async start(): Promise<void> {
    const snapshot = await this.#api.watch({});
    this.#lastToldId = snapshot.desk.notifications[0]?.id ?? 0;
    this.#take(snapshot);
  }

  close(): void {
    clearTimeout(this.#quiet);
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
      this.#desk = desk;
      this.#desktop.showUnread(desk.notifications.filter(({ isRead }) => !isRead).length);
      if (!this.#quiet) this.#tell();
    }
    const status = this.#desk.settings.showTray
      ? trayStatus([...this.#liveJobs.values()], this.#clusters)
      : null;
    // Replacing the tray's menu would close it under the pointer.
    if (JSON.stringify(status) !== this.#trayShown) this.#desktop.showTray(status);
    this.#trayShown = JSON.stringify(status);
  }

  #tell(): void {
    const { notifications, settings } = this.#desk;
    const news = notifications.filter(({ id }) => id > this.#lastToldId);
    this.#lastToldId = news[0]?.id ?? this.#lastToldId;
    const banners = this.#desktop.isInFront() ? [] : bannersFor(news, settings, process.platform);
    for (const banner of banners)
      this.#desktop.showBanner(
        banner,
        () => void this.#api.markNotificationsRead({ notifications: banner.notifications }).catch(() => {}),
      );
    this.#quiet = banners.length > 0 ? setTimeout(() => this.#tell(), QUIET_MS) : undefined;
  }
}
