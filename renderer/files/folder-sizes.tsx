import { Loader } from '@mantine/core';
import { CancelledError, useQueries, type UseQueryResult } from '@tanstack/react-query';
import { type MouseEvent, type ReactElement, useState } from 'react';
import type { FolderSize } from '../../shared/api/file-actions.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { type EngineQuery, engineQuery, queryClient } from '../engine/queries.ts';
import { showFailure } from '../ui/notice.tsx';
import type { Folder } from './open-folder.ts';

/** Null while it is being measured, and undefined until the user asks. */
type Size = FolderSize | null | undefined;

/** They are forgotten when the folder is read again, but for those still being measured. */
export function useFolderSizes({
  cluster,
  isLoading,
  readAt,
}: Folder): [sizes: Map<string, Size>, measure: (path: string) => void] {
  const [paths, setPaths] = useState<string[]>([]);
  const sizeQuery = (path: string): EngineQuery<FolderSize> => engineQuery('folderSize', { cluster, path });
  // Measuring loads the file system, so only a click starts it.
  const queries = useQueries({ queries: paths.map((path) => ({ ...sizeQuery(path), enabled: false })) });
  const sizeOf = ({ isFetching, isError, data, dataUpdatedAt }: UseQueryResult<FolderSize>): Size => {
    if (isFetching) return null;
    return isError || isLoading || dataUpdatedAt < readAt ? undefined : data;
  };
  const sizes = new Map(queries.map((query, at) => [paths[at]!, sizeOf(query)]));
  const measure = (path: string): void => {
    if (!paths.includes(path)) setPaths([...paths, path]);
    queryClient.fetchQuery(sizeQuery(path)).catch((error: unknown) => {
      if (!(error instanceof CancelledError)) showFailure(error);
    });
  };
  return [sizes, measure];
}

export function FolderSizeCell({
  name,
  size,
  measure,
}: {
  name: string;
  size: Size;
  measure: () => void;
}): ReactElement {
  if (size === null) return <Loader size={12} aria-label={`Measuring ${name}`} />;
  const onClick = (event: MouseEvent): void => {
    // Or the folder would open.
    event.stopPropagation();
    measure();
  };
  return size ? (
    <button
      type="button"
      className="plain-button"
      title={`${size.isPartial ? 'Some of it could not be read. ' : ''}Click to measure it again.`}
      onClick={onClick}
    >
      {size.isPartial && '≥ '}
      {formatBytes(size.bytes)}
    </button>
  ) : (
    <button
      type="button"
      className="plain-button text-link measure"
      aria-label={`Measure ${name}`}
      onClick={onClick}
    >
      Measure
    </button>
  );
}
