import { useDebouncedValue } from '@mantine/hooks';
import { type ReactElement, useCallback } from 'react';
import type { SchedulerInfo } from '../../shared/cluster.ts';
import { api } from '../engine/engine-store.ts';
import { useAnswer } from '../engine/use-answer.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { useDraft } from './draft-store.ts';
import { requestOf } from './draft.ts';

/** Byte for byte what Submit will send: the draft's key fixes the job's folder and token beforehand. */
export function ExactSubmission({ scheduler }: { scheduler: SchedulerInfo }): ReactElement {
  const key = useDraft((state) => state.key);
  const [draft] = useDebouncedValue(
    useDraft((state) => state.draft),
    150,
  );
  const { value: preview, failure } = useAnswer(
    useCallback(
      async () => api.preview({ cluster: draft.cluster, key, request: requestOf(draft, scheduler) }),
      [draft, key, scheduler],
    ),
  );
  if (failure) return <FailureNotice failure={failure} />;
  if (!preview) return <Placeholder />;
  return (
    <>
      {preview.notes.map((note) => (
        <Notice key={note} tone="active">
          {note}
        </Notice>
      ))}
      <CodeBlock title="Submit command" text={preview.command} />
      <CodeBlock title="Your script" text={preview.script} />
      <CodeBlock title="Wrapper" text={preview.wrapper} />
    </>
  );
}
