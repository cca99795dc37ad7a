// The engine keeps the choice of light or dark, as a served page has another port, and so other storage, at each start.
import { localStorageColorSchemeManager, type MantineColorSchemeManager } from '@mantine/core';
import { api } from '../engine/engine-store.ts';
import { useSettings } from '../settings/settings-store.ts';

/** Gives the first frame its colours, before the engine has answered. */
const inBrowser = localStorageColorSchemeManager();
let unsubscribe: (() => void) | undefined;

export const appearanceManager: MantineColorSchemeManager = {
  ...inBrowser,
  set(appearance) {
    inBrowser.set(appearance);
    // Without the engine, the choice still holds in this page.
    if (appearance !== useSettings.getState().appearance) api.changeSettings({ appearance }).catch(() => {});
  },
  subscribe(show) {
    unsubscribe = useSettings.subscribe(({ appearance }, before) => {
      if (appearance && appearance !== before.appearance) show(appearance);
    });
    const { appearance } = useSettings.getState();
    if (appearance) show(appearance);
  },
  unsubscribe: () => unsubscribe?.(),
};
