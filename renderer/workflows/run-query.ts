import type { UseQueryOptions } from '@tanstack/react-query';

/** A run of many tasks changes more often than anyone can read. */
const PAUSE_MS = 250;

/** A long poll: `call` returns once the engine has another revision than the one that it is given. */
export function runQuery<Data extends { revision: number }>(
  queryKey: unknown[],
  call: (revision?: number) => Promise<Data>,
): UseQueryOptions<Data> {
  return {
    queryKey,
    queryFn: ({ client }) => call(client.getQueryData<Data>(queryKey)?.revision),
    refetchInterval: ({ state }) => !state.error && PAUSE_MS,
  };
}
