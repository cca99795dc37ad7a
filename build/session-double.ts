// The part of the double of `electron` that grants permissions. Like Electron, it grants all until handlers are set.
import type * as Electron from 'electron';

type Check = Parameters<Electron.Session['setPermissionCheckHandler']>[0];
type Request = Parameters<Electron.Session['setPermissionRequestHandler']>[0];

export function createSessionDouble(requireReady: () => void): {
  session: object;
  permits: (permission: string) => boolean[];
} {
  let check: Check = null;
  let request: Request = null;
  const defaultSession = {
    setPermissionCheckHandler: (handler) => {
      check = handler;
    },
    setPermissionRequestHandler: (handler) => {
      request = handler;
    },
    setSpellCheckerLanguages: () => {},
  } satisfies Partial<Electron.Session>;
  return {
    session: {
      get defaultSession() {
        requireReady();
        return defaultSession;
      },
    },
    permits(permission) {
      const unused = {} as never;
      let isGranted = !request;
      request?.(unused, permission as never, (granted) => (isGranted = granted), unused);
      return [check?.(null, permission as never, '', unused) ?? true, isGranted];
    },
  };
}
