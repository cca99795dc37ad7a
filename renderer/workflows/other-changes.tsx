import { Button } from '@mantine/core';
import type { ReactElement } from 'react';
import { CHANGE_NOTES, describeOtherChanges, type OtherChanges } from '../../shared/model/workflow.ts';
import { Notice } from '../ui/notice.tsx';

interface Props {
  changes: OtherChanges;
  /** Of the button, which is left out without `onRerun`. */
  label: string;
  onRerun?: (steps: string[]) => void;
}

/** The changed files that reused results may or may not depend on. */
export function OtherChangesNotice({ changes, label, onRerun }: Props): ReactElement {
  const { files, count, steps } = changes;
  const rerun = onRerun && (
    <Button size="xs" variant="default" onClick={() => onRerun(steps)}>
      {label}
    </Button>
  );
  return (
    <Notice tone="warn" action={rerun}>
      {describeOtherChanges(changes)}.
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a scrolling region */}
      <ul className="changed-files" aria-label="Changed files" tabIndex={0}>
        {files.map(({ path, status }) => (
          <li key={path}>
            <code>{path}</code>
            {CHANGE_NOTES[status]}
          </li>
        ))}
        {count > files.length && <li>and {(count - files.length).toLocaleString()} more</li>}
      </ul>
    </Notice>
  );
}
