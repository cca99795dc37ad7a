import { create } from 'zustand';
import type { HistoryFilter, HistorySort } from '../../shared/model/history.ts';
import type { Sort } from '../jobs/job-query.ts';
import { showView } from '../navigation/navigation-store.ts';

const NEWEST_FIRST: Sort<HistorySort> = { key: 'ended', descending: true };

export const useHistory = create<{ filter: HistoryFilter; sort: Sort<HistorySort> }>(() => ({
  filter: {},
  sort: NEWEST_FIRST,
}));

export function narrowHistory(change: HistoryFilter): void {
  useHistory.setState(({ filter }) => ({ filter: { ...filter, ...change } }));
}

export function showHistory(filter: HistoryFilter, sort = NEWEST_FIRST): void {
  useHistory.setState({ filter, sort });
  showView('history');
}
