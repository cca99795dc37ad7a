// The part of the double of `electron` that lies outside the window: menus, the tray and notifications.
import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { readFileSync } from 'node:fs';
import type * as Electron from 'electron';

type Template = Electron.MenuItemConstructorOptions[];

export interface DesktopDouble {
  module: object;
  /** What the user would see. */
  shown: {
    menu: Template;
    tray: { toolTip: string; menu: Template } | null;
    /** Each takes Electron's events, such as `emit('click')`. */
    notifications: (EventEmitter & Electron.NotificationConstructorOptions)[];
    badge: number;
    /** On Windows, Electron writes one to the running program as soon as `Notification` is used at all. */
    hasStartMenuShortcut: boolean;
  };
}

const ACCELERATOR = /^((CommandOrControl|Shift|Alt)\+)+[A-Z\d,./]$/;

function checkTemplate(template: Template): void {
  for (const { label, role, type, accelerator, submenu } of template) {
    assert(label ?? role ?? type === 'separator', 'A menu item needs a label, a role or a type');
    assert(accelerator === undefined || ACCELERATOR.test(accelerator), `${accelerator} is no accelerator`);
    if (Array.isArray(submenu)) checkTemplate(submenu);
  }
}

export function createDesktopDouble(requireReady: () => void): DesktopDouble {
  const shown: DesktopDouble['shown'] = {
    menu: [],
    tray: null,
    notifications: [],
    badge: 0,
    hasStartMenuShortcut: false,
  };
  const startPresenter = (): void => {
    requireReady();
    shown.hasStartMenuShortcut ||= process.platform === 'win32';
  };

  const Menu = {
    buildFromTemplate(template: Template): Template {
      checkTemplate(template);
      return template;
    },
    setApplicationMenu(menu: Template): void {
      shown.menu = menu;
    },
  } satisfies Partial<Record<keyof typeof Electron.Menu, unknown>>;

  class Tray extends EventEmitter implements Pick<Electron.Tray, 'setToolTip' | 'setTitle' | 'destroy'> {
    constructor() {
      super();
      requireReady();
      assert(!shown.tray, 'There is a tray icon already');
      shown.tray = { toolTip: '', menu: [] };
    }

    setToolTip(toolTip: string): void {
      shown.tray!.toolTip = toolTip;
    }

    setTitle(): void {}

    setContextMenu(menu: Template): void {
      shown.tray!.menu = menu;
    }

    destroy(): void {
      shown.tray = null;
    }
  }

  class Notification extends EventEmitter implements Pick<Electron.Notification, 'show'> {
    constructor(options: Electron.NotificationConstructorOptions) {
      super();
      startPresenter();
      Object.assign(this, options);
    }

    static isSupported(): boolean {
      startPresenter();
      return true;
    }

    show(): void {
      shown.notifications.push(this);
    }
  }

  const imageOf = (png: Buffer): object => ({ resize: () => imageOf(png), toPNG: () => png });
  const nativeImage = {
    // Electron would make an empty image of a missing file, and so an invisible icon.
    createFromPath: (path: string) => imageOf(readFileSync(path)),
    createFromBuffer: imageOf,
  } satisfies Partial<Record<keyof typeof Electron.nativeImage, unknown>>;

  return { module: { Menu, Tray, Notification, nativeImage }, shown };
}
