// What the job's copy of its project would hold.
import { useQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import type { CodePreview } from '../../shared/model/code.ts';
import type { CodeRequest } from '../../shared/model/code-request.ts';
import type { Failure } from '../../shared/model/failure.ts';
import { useCluster } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { failureOf, invalidate } from '../engine/queries.ts';
import { codeOf } from './draft-project.ts';
import { useDraft } from './draft-store.ts';
import type { Draft } from './draft.ts';

/** A path that is half typed may be a whole home folder, which is not worth going through. */
export const useTyping = create(() => ({ isTyping: false }));

/** For the inputs that the preview depends on. */
export const HOLDS_PREVIEW = {
  onInput: () => useTyping.setState({ isTyping: true }),
  onBlur: () => useTyping.setState({ isTyping: false }),
};

// An input that goes with its draft is not blurred.
useDraft.subscribe(
  ({ id, tab }, before) => (id !== before.id || tab !== before.tab) && HOLDS_PREVIEW.onBlur(),
);

/** The checks tell why the fields cannot be read. */
export function readableCode(draft: Draft): CodeRequest | undefined {
  try {
    return codeOf({ ...draft, subfolder: '' });
  } catch {
    return undefined;
  }
}

// The user may come back from an editor. A project on a cluster is counted again only on request.
addEventListener('focus', () => {
  if (readableCode(useDraft.getState().draft)?.side === 'computer') void invalidate('previewCode');
});

interface PreviewState {
  preview: CodePreview | undefined;
  failure: Failure | null;
  isLoading: boolean;
  /** Null while there is nothing to look at. */
  look: (() => void) | null;
}

export function useCodePreview(): PreviewState {
  const draft = useDraft((state) => state.draft);
  const isTyping = useTyping((state) => state.isTyping);
  const { cluster } = draft;
  const isConnected = useCluster(cluster)?.link === 'connected';
  const code = readableCode(draft);
  const isHere = code?.side === 'computer';
  const query = useQuery({
    queryKey: ['previewCode', cluster, code],
    queryFn: () => api.previewCode({ cluster, code: code! }),
    // Only the button may start a sign-in.
    enabled: code !== undefined && !isTyping && (isHere || isConnected),
    staleTime: Infinity,
    retryOnMount: false,
  });
  const failure = failureOf(query);
  return {
    preview: failure ? undefined : query.data,
    failure,
    isLoading: query.isFetching,
    look: code ? () => void query.refetch() : null,
  };
}
