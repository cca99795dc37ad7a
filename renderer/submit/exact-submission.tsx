import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { api } from '../engine/engine-store.ts';
import { failureOf, keepPreviousOf, useRefetchOnChange } from '../engine/queries.ts';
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
  const query = useQuery({
    // The key changes with every edit, and is shorter to compare than a sheet.
    queryKey: ['preview', draft.key],
    queryFn: async () => {
      const { request } = await currentRequest(draft, scheduler);
      return api.preview({ cluster: draft.cluster, key: draft.key, request });
    },
    ...keepPreviousOf(draft.cluster),
  });
  // It is a new object whenever the cluster changes, as its prologue may.
  useRefetchOnChange(query, scheduler);
  const preview = query.data;
  const failure = failureOf(query);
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
