import './code.css';
import { Modal, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import { create } from 'zustand';
import { plural } from '../../shared/format/words.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { FileLines } from './file-lines.tsx';

/** Jobs' ids or versions. Without `to`, the project as it is now. */
interface Pair {
  from: string;
  to?: string;
}

/** More would take the page long to draw, so they start folded. */
const MAX_OPEN_FILES = 20;

const useDiff = create<{ pair: Pair | null }>(() => ({ pair: null }));

export function showDiff(pair: Pair | null): void {
  useDiff.setState({ pair });
}

function Diff({ pair }: { pair: Pair }): ReactElement {
  const query = useQuery(engineQuery('diffCode', pair));
  const failure = failureOf(query);
  if (failure) return <FailureNotice failure={failure} />;
  if (!query.data) return <p className="muted">Comparing…</p>;
  const { files, count, notes } = query.data;
  return (
    <Stack gap="sm">
      {notes.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      <p className="muted">
        {count === 0
          ? 'There is no difference.'
          : `${plural(count, 'file')} ${count === 1 ? 'differs' : 'differ'}.`}
        {count > files.length && ` The first ${files.length.toLocaleString('en')} are shown.`}
      </p>
      {files.map((file, at) => (
        <FileLines key={at} file={file} startsOpen={at < MAX_OPEN_FILES} />
      ))}
    </Stack>
  );
}

export function DiffDialog(): ReactElement | null {
  const { pair } = useDiff();
  return (
    pair && (
      <Modal
        opened
        size={920}
        zIndex={250}
        onClose={() => showDiff(null)}
        title={`From ${pair.from} to ${pair.to ?? 'the files as they are now'}`}
      >
        <Diff pair={pair} />
      </Modal>
    )
  );
}

/** A dialog beneath it must not close on the same Escape. */
export const useIsDiffShown = (): boolean => useDiff((state) => state.pair !== null);
