import { getHotkeyHandler, useWindowEvent } from '@mantine/hooks';
import { useState } from 'react';

interface SearchBar {
  /** Null while the search is closed. */
  sought: string | null;
  setSought: (text: string | null) => void;
  openSearch: () => void;
  closeSearch: () => void;
}

/** Opens the search with Ctrl+F too, once there is something to search. */
export function useSearchBar(isSearchable: boolean): SearchBar {
  const [sought, setSought] = useState<string | null>(null);
  const openSearch = (): void => {
    setSought(sought ?? '');
    document.querySelector<HTMLInputElement>('.log-search input')?.select();
  };
  const closeSearch = (): void => {
    setSought(null);
    document.querySelector<HTMLElement>('.log-scroller')?.focus();
  };
  const onFind = (event: KeyboardEvent): void => {
    // An open log comes before the table's own search.
    event.stopPropagation();
    openSearch();
  };
  useWindowEvent('keydown', getHotkeyHandler(isSearchable ? [['mod+F', onFind]] : []), { capture: true });
  return { sought, setSought, openSearch, closeSearch };
}
