// "Since you last looked" is measured in each cluster's polls, not by the clock: a job that ended while
// its cluster was out of reach has not been seen, however long the overview was open.
import { useDocumentVisibility } from '@mantine/hooks';
import { useEffect } from 'react';
import { create } from 'zustand';
import { useClusters } from '../clusters/clusters-store.ts';
import { setPreferences, usePreferences } from '../jobs/preferences-store.ts';

/** A shorter absence, such as for reading a log, is part of the same look. */
const NEW_LOOK_AFTER_MS = 600_000;
const SAVE_EVERY_MS = 30_000;

/** `since` is null until the first look of this page. */
export const useLook = create<{ since: Record<string, number> | null; leftAt: number }>(() => ({
  since: null,
  leftAt: 0,
}));

function shownUntil(): Record<string, number> {
  return Object.fromEntries(
    useClusters
      .getState()
      .clusters.flatMap(({ name, checkedAt }) => (checkedAt ? [[name, Date.parse(checkedAt)]] : [])),
  );
}

function remember(): void {
  const seenUntil = shownUntil();
  if (JSON.stringify(seenUntil) !== JSON.stringify(usePreferences.getState().seenUntil))
    setPreferences({ seenUntil });
}

export function markAsSeen(): void {
  remember();
  useLook.setState({ since: shownUntil() });
}

export function useLooking(): void {
  const isVisible = useDocumentVisibility() === 'visible';
  const isLoaded = usePreferences((state) => state.isLoaded);
  useEffect(() => {
    if (!isVisible || !isLoaded) return undefined;
    if (Date.now() - useLook.getState().leftAt > NEW_LOOK_AFTER_MS)
      useLook.setState({ since: usePreferences.getState().seenUntil ?? {} });
    remember();
    const timer = setInterval(remember, SAVE_EVERY_MS);
    return () => {
      clearInterval(timer);
      remember();
      useLook.setState({ leftAt: Date.now() });
    };
  }, [isVisible, isLoaded]);
}
