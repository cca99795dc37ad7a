import { useDebouncedValue } from '@mantine/hooks';
import { type ReactElement, useCallback } from 'react';
import type { SchedulerInfo } from '../../shared/cluster.ts';
import { api } from '../engine/engine-store.ts';
import { useAnswer } from '../engine/use-answer.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { currentRequest } from './checks-store.ts';
import { useDraft } from './draft-store.ts';

/** Byte for byte what Submit will send: the draft's key fixes the job's folder and token beforehand. */
export function ExactSubmission({ scheduler }: { scheduler: SchedulerInfo }): ReactElement {
  const [draft] = useDebouncedValue(
    useDraft((state) => state.draft),
    150,
  );
  const { value: preview, failure } = useAnswer(
    useCallback(async () => {
      const { request } = await currentRequest(draft, scheduler);
      return api.preview({ cluster: draft.cluster, key: draft.key, request });
    }, [draft, scheduler]),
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
