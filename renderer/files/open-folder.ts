import { useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { type Failure } from '../../shared/model/failure.ts';
import type { FolderListing } from '../../shared/model/files.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';

export interface Folder {
  cluster: string;
  /** The last one that could be read. */
  listing: FolderListing | null;
  failure: Failure | null;
  isLoading: boolean;
  /** When the last reading ended, well or not. One that is quick may never show as loading. */
  readAt: number;
  open: (path: string) => void;
  reload: () => void;
}

/** By cluster, so that browsing goes on where it stopped. */
export const lastFolders = new Map<string, string>();

/** Give the component that uses it the cluster as its key. */
export function useOpenFolder(cluster: string, start?: string): Folder {
  const [path, setPath] = useState(start || (lastFolders.get(cluster) ?? '~'));
  const query = useQuery(engineQuery('listFolder', { cluster, path }));
  const { data, isFetching, refetch } = query;
  const [listing, setListing] = useState<FolderListing | null>(null);
  if (data && data !== listing) setListing(data);
  useEffect(() => {
    if (data) lastFolders.set(cluster, data.path);
  }, [cluster, data]);
  const open = (wanted: string): void => (wanted === path ? void refetch() : setPath(wanted));
  return {
    cluster,
    listing,
    failure: failureOf(query),
    isLoading: isFetching,
    readAt: Math.max(query.dataUpdatedAt, query.errorUpdatedAt),
    open,
    reload: () => open(listing && !isFetching ? listing.path : path),
  };
}
