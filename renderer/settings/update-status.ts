import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { UpdateStatus } from '../../shared/api/support.ts';
import { engineQuery } from '../engine/queries.ts';
import { useSettings } from './settings-store.ts';

/** The engine decides when a day has passed, so an app that stays open for weeks only has to keep asking it. */
const REFETCH_MS = 60 * 60 * 1000;

export function useUpdateStatus(): UseQueryResult<UpdateStatus> {
  const isOn = useSettings((settings) => settings.checkForUpdates);
  const { queryKey, queryFn } = engineQuery('checkForUpdate', {});
  return useQuery({
    queryKey: [...queryKey, isOn],
    queryFn,
    refetchInterval: REFETCH_MS,
    refetchIntervalInBackground: true,
  });
}
