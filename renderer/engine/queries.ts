// The page reads from the engine through TanStack Query. What the engine pushes is kept in the stores.
import { QueryClient, type QueryFunctionContext, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import type { Api, CallName } from '../../shared/api/contract.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { api, useEngine } from './engine-store.ts';

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // Many calls run a scheduler command, so none is repeated unless its query says so.
      retry: false,
      refetchOnWindowFocus: false,
      refetchOnReconnect: false,
      // The engine is on this computer, whether or not the browser is online.
      networkMode: 'always',
      // A screen that is opened again must not pass off its old data as current.
      gcTime: 0,
    },
    mutations: { networkMode: 'always' },
  },
});

/** Refetches the queries of one call, or all. A fetch under way is cancelled, as its reply may predate the change. */
export async function invalidate(name?: CallName): Promise<void> {
  const filter = { queryKey: name && [name] };
  await queryClient.cancelQueries(filter);
  await queryClient.invalidateQueries(filter);
}

useEngine.subscribe(({ client }, before) => {
  if (client && client !== before.client) void invalidate();
});

export interface EngineQuery<Data> {
  queryKey: unknown[];
  queryFn: (context: QueryFunctionContext) => Promise<Data>;
}

type Reply<Name extends CallName> = Awaited<ReturnType<Api[Name]>>;

/** The options for `useQuery` that make one call. Its input is the key, so a reply shows only for that input. */
export function engineQuery<Name extends CallName>(
  name: Name,
  input: Parameters<Api[Name]>[0],
): EngineQuery<Reply<Name>> {
  return {
    queryKey: [name, input],
    queryFn: ({ signal }) => {
      // Using the signal makes a query end with its screen, so that the next screen never gets its reply.
      signal.throwIfAborted();
      return api[name](input as never) as Promise<Reply<Name>>;
    },
  };
}

interface KeepPrevious {
  meta: { subject: string };
  placeholderData: <Data>(
    data: Data | undefined,
    query?: { meta?: Record<string, unknown> },
  ) => Data | undefined;
}

/** Options that show the previous key's data until the new key's is in, but only for the same job, cluster or file. */
export function keepPreviousOf(subject = ''): KeepPrevious {
  return {
    meta: { subject },
    placeholderData: (data, query) => (query?.meta?.subject === subject ? data : undefined),
  };
}

/** Null for a lost engine while there is data to show: the page reports that once, above every view. */
export function failureOf({ data, error }: UseQueryResult): Failure | null {
  const failure = error && toFailure(error);
  return failure?.code === 'engine-gone' && data !== undefined ? null : failure;
}

const LINGER_MS = 700;

/** For queries that ask the scheduler: stepping through a list of jobs must not ask it about each. */
export function useLingered(): boolean {
  const [hasLingered, setLingered] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setLingered(true), LINGER_MS);
    return () => clearTimeout(timer);
  }, []);
  return hasLingered;
}

/** Refetches whenever `version` changes. Changes during a fetch make one more fetch after it. */
export function useRefetchOnChange({ refetch, isFetching }: UseQueryResult, version: unknown): void {
  const fetched = useRef(version);
  useEffect(() => {
    if (isFetching || fetched.current === version) return;
    fetched.current = version;
    void refetch();
  }, [refetch, isFetching, version]);
}
