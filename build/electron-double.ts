// Stands in for `electron` where its binary cannot be had, so that tests can run the built main process.
// It lives with the source so that the type checker holds it to Electron's own signatures.
import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import type * as Electron from 'electron';
import { createDesktopDouble, type DesktopDouble } from './desktop-double.ts';
import { createSessionDouble } from './session-double.ts';

/** The browser that plays a window's part. */
export interface Screen {
  load(url: string, window: WindowDouble): Promise<void>;
  send(channel: string, args: unknown[]): void;
}

export interface WindowDouble {
  options: Electron.BrowserWindowConstructorOptions;
  /** How many gestures of the user the main process has told the page of. */
  gestures: number;
  /** Delivers what `ipcRenderer.send` sent from a frame at this address. */
  receive(frame: { url: string; isMain: boolean }, channel: string, args: unknown[]): void;
  /** Whether the main process lets the page go to this address. */
  mayNavigate(url: string): boolean;
  /** Whether the main process lets the page open a window on this address. */
  mayOpen(url: string): boolean;
  /** The page's process dies. */
  crash(): void;
  /** The page stops answering. */
  hang(): void;
  /** The user turns to another program. */
  blur(): void;
  close(): void;
}

export interface ElectronDouble extends Pick<DesktopDouble, 'shown'> {
  module: object;
  /** Ends the start-up phase, as Electron does some time after the main script has run. */
  becomeReady(): void;
  fetch(url: string): Promise<Response>;
  app: EventEmitter;
  /** The messages of the dialogs shown so far; each is answered with its default button. */
  dialogs: string[];
  /** The addresses handed to the system's browser. */
  openedOutside: string[];
  /** Electron's two answers when the page wants a permission: to a check, and to a request. */
  permits(permission: string): boolean[];
  wasKeychainOpened(): boolean;
  exited: Promise<number>;
}

function wasPrevented(emitter: EventEmitter, name: string, details: object = {}): boolean {
  let prevented = false;
  emitter.emit(name, { ...details, preventDefault: () => (prevented = true) });
  return prevented;
}

/** `locked` is a keyring whose unlocking the user cancels. */
type Keyring = 'open' | 'locked' | 'none';

/** Seals by turning the text round, which is enough to tell a sealed secret from a plain one. The tags are Linux's. */
function createSafeStorage(keyring: Keyring, onOpen: () => void): Partial<Electron.SafeStorage> {
  const tag = keyring === 'open' ? 'v11' : 'v10';
  const opened = async <T>(value: T): Promise<T> => {
    onOpen();
    return value;
  };
  return {
    getSelectedStorageBackend: () => (keyring === 'none' ? 'basic_text' : 'gnome_libsecret'),
    // Linux says yes even without a keyring.
    isAsyncEncryptionAvailable: () => opened(true),
    encryptStringAsync: (text) => opened(Buffer.concat([Buffer.from(tag), Buffer.from(text).toReversed()])),
    decryptStringAsync: (sealed) =>
      opened({ result: Buffer.from(sealed.subarray(3).toReversed()).toString(), shouldReEncrypt: false }),
  };
}

interface System {
  keyring?: Keyring;
  isFirstInstance?: boolean;
  /** False for an app that npm has installed. */
  isPackaged?: boolean;
}

export function createElectronDouble(
  screen: Screen,
  { keyring = 'open', isFirstInstance = true, isPackaged = false }: System = {},
): ElectronDouble {
  const ready = Promise.withResolvers<void>();
  const exited = Promise.withResolvers<number>();
  const privileged = new Set<string>();
  const handlers = new Map<string, Parameters<Electron.Protocol['handle']>[1]>();
  const windows = new Set<BrowserWindow>();
  const dialogs: string[] = [];
  const openedOutside: string[] = [];
  const { session, permits } = createSessionDouble(() => assert(isReady, 'There is no session before ready'));
  let isReady = false;
  let wasKeychainOpened = false;
  let focused: BrowserWindow | null = null;
  const desktop = createDesktopDouble(() => assert(isReady, 'The desktop cannot be used before ready'));

  const appEvents = new EventEmitter();
  const app = Object.assign(appEvents, {
    name: 'Electron',
    isPackaged,
    whenReady: () => ready.promise,
    setName(name): void {
      assert(!isReady, 'The keychain takes the app’s name before ready');
      Object.assign(appEvents, { name });
    },
    setPath: (_name, path) =>
      assert(!isReady && existsSync(path), 'setPath needs an existing folder, before ready'),
    requestSingleInstanceLock: () => isFirstInstance,
    setAboutPanelOptions: () => {},
    setAppUserModelId: () => {},
    setBadgeCount: (count = 0) => {
      desktop.shown.badge = count;
      return true;
    },
    quit: () => {
      if (!wasPrevented(appEvents, 'before-quit')) exited.resolve(0);
    },
    exit: (status = 0) => exited.resolve(status),
  } satisfies Partial<Electron.App>);

  class BrowserWindow
    implements
      Pick<Electron.BrowserWindow, 'loadURL' | 'isMinimized' | 'restore' | 'show' | 'isDestroyed'>,
      WindowDouble
  {
    readonly options: Electron.BrowserWindowConstructorOptions;
    gestures = 0;
    #url = 'about:blank';
    #onOpen: Parameters<Electron.WebContents['setWindowOpenHandler']>[0] = () => ({ action: 'allow' });
    readonly webContents = Object.assign(new EventEmitter(), { ipc: new EventEmitter() }, {
      send: (channel, ...args) => screen.send(channel, structuredClone(args)),
      executeJavaScript: async (_code, userGesture): Promise<void> => {
        if (userGesture) this.gestures++;
      },
      forcefullyCrashRenderer: (): void => this.crash(),
      reload: (): void => void this.loadURL(this.#url),
      isDestroyed: (): boolean => !windows.has(this),
      setWindowOpenHandler: (handler): void => {
        this.#onOpen = handler;
      },
    } satisfies Partial<Electron.WebContents>);

    constructor(options: Electron.BrowserWindowConstructorOptions) {
      assert(isReady, 'A window cannot be made before ready');
      assert(![...windows].some((other) => other.options.name === options.name), 'A window’s name is in use');
      this.options = options;
      windows.add(this);
    }

    static getFocusedWindow(): BrowserWindow | null {
      return focused;
    }

    loadURL(url: string): Promise<void> {
      this.#url = url;
      return screen.load(url, this);
    }

    isMinimized(): boolean {
      return false;
    }

    restore(): void {}

    isDestroyed(): boolean {
      return !windows.has(this);
    }

    show(): void {
      assert(windows.has(this), 'Object has been destroyed');
      // oxlint-disable-next-line typescript/no-this-alias
      focused = this;
    }

    blur(): void {
      focused = null;
    }

    receive({ url, isMain }: { url: string; isMain: boolean }, channel: string, args: unknown[]): void {
      this.webContents.ipc.emit(channel, { senderFrame: { url, parent: isMain ? null : {} } }, ...args);
    }

    mayNavigate(url: string): boolean {
      return !wasPrevented(this.webContents, 'will-navigate', { url });
    }

    mayOpen(url: string): boolean {
      return this.#onOpen({ url } as Electron.HandlerDetails).action === 'allow';
    }

    crash(): void {
      const details: Electron.RenderProcessGoneDetails = { reason: 'crashed', exitCode: 11 };
      this.webContents.emit('render-process-gone', {}, details);
    }

    hang(): void {
      this.webContents.emit('unresponsive');
    }

    close(): void {
      if (!windows.delete(this)) return;
      this.blur();
      this.webContents.emit('destroyed');
      if (windows.size === 0) app.emit('window-all-closed');
    }
  }

  const protocol = {
    registerSchemesAsPrivileged: (schemes) => {
      assert(!isReady, 'Schemes must be registered before ready');
      for (const { scheme, privileges } of schemes)
        if (privileges?.standard && privileges.secure) privileged.add(scheme);
    },
    handle: (scheme, handler) => {
      assert(
        isReady && privileged.has(scheme),
        'A page needs a standard, secure scheme, handled after ready',
      );
      handlers.set(scheme, handler);
    },
  } satisfies Partial<Electron.Protocol>;

  const dialog = {
    showErrorBox: ((title, content) => {
      // Before ready, Linux shows no dialog.
      if (isReady) dialogs.push(`${title}: ${content}`);
    }) satisfies Electron.Dialog['showErrorBox'],
    showMessageBox: (
      parent: BrowserWindow,
      { message, defaultId = 0 }: Electron.MessageBoxOptions,
    ): Promise<Electron.MessageBoxReturnValue> => {
      assert(windows.has(parent), 'A dialog without a parent window blocks the main thread on macOS');
      dialogs.push(message);
      return Promise.resolve({ response: defaultId, checkboxChecked: false });
    },
  };

  return {
    shown: desktop.shown,
    module: {
      ...desktop.module,
      app,
      BrowserWindow,
      protocol,
      dialog,
      session,
      shell: { openExternal: async (url) => void openedOutside.push(url) } satisfies Partial<Electron.Shell>,
      safeStorage: createSafeStorage(keyring, () => (wasKeychainOpened = true)),
      powerMonitor: new EventEmitter(),
      nativeTheme: { shouldUseDarkColors: false } satisfies Partial<Electron.NativeTheme>,
    },
    becomeReady: () => {
      isReady = true;
      ready.resolve();
    },
    fetch: async (url) => {
      const handler = handlers.get(new URL(url).protocol.slice(0, -1));
      assert(handler, `Nothing handles ${url}`);
      return handler(new Request(url));
    },
    app,
    dialogs,
    openedOutside,
    permits,
    wasKeychainOpened: () => wasKeychainOpened,
    exited: exited.promise,
  };
}
