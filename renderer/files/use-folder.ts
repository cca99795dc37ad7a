import { useCallback, useEffect, useState } from 'react';
import { type Failure, toFailure } from '../../shared/failure.ts';
import type { FolderListing } from '../../shared/files.ts';
import { api } from '../engine/engine-store.ts';

export interface Folder {
  /** The last one that could be read. */
  listing: FolderListing | null;
  failure: Failure | null;
  isLoading: boolean;
  open: (path: string) => void;
  reload: () => void;
}

/** By cluster, so that browsing goes on where it stopped. */
export const lastFolders = new Map<string, string>();

/** Give the component that uses it the cluster as its key. */
export function useFolder(cluster: string, start?: string): Folder {
  const [wanted, setWanted] = useState({ path: start || (lastFolders.get(cluster) ?? '~') });
  const [shown, setShown] = useState<Pick<Folder, 'listing' | 'failure'> & { answers: object | null }>({
    listing: null,
    failure: null,
    answers: null,
  });
  useEffect(() => {
    let isCurrent = true;
    api.listFolder({ cluster, path: wanted.path }).then(
      (listing) => {
        if (!isCurrent) return;
        lastFolders.set(cluster, listing.path);
        setShown({ listing, failure: null, answers: wanted });
      },
      (error: unknown) =>
        isCurrent && setShown(({ listing }) => ({ listing, failure: toFailure(error), answers: wanted })),
    );
    return () => {
      isCurrent = false;
    };
  }, [cluster, wanted]);
  const { listing, failure } = shown;
  const isLoading = shown.answers !== wanted;
  const settledPath = isLoading ? undefined : listing?.path;
  return {
    listing,
    failure,
    isLoading,
    open: useCallback((path) => setWanted({ path }), []),
    reload: useCallback(() => setWanted(({ path }) => ({ path: settledPath ?? path })), [settledPath]),
  };
}
