import { Loader } from '@mantine/core';
import { type MouseEvent, type ReactElement, useState } from 'react';
import type { FolderSize } from '../../shared/api/file-actions.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { api } from '../engine/engine-store.ts';
import { showFailure } from '../ui/notice.tsx';
import type { Folder } from './open-folder.ts';

/** Null while it is being measured, and undefined until the user asks. */
type Size = FolderSize | null | undefined;

/** They are forgotten when the folder is read again. */
export function useFolderSizes({
  cluster,
  isLoading,
}: Folder): [sizes: Map<string, Size>, measure: (path: string) => void] {
  const [sizes, setSizes] = useState(new Map<string, Size>());
  if (isLoading && sizes.size > 0) setSizes(new Map());
  const measure = (path: string): void => {
    const set = (size: Size): void => setSizes((known) => new Map(known).set(path, size));
    set(null);
    api.folderSize({ cluster, path }).then(set, (error: unknown) => {
      set(undefined);
      showFailure(error);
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
