// @vitest-environment happy-dom
// Where a test counts calls or holds back replies, stand-ins take the engine's place.
import { focusManager, onlineManager, QueryClientProvider, useQuery } from '@tanstack/react-query';
import { act, renderHook, waitFor } from '@testing-library/react';
import { expect, onTestFinished, test, vi } from 'vitest';
import { capacityQuery } from '../../../renderer/capacity/capacity-query.ts';
import {
  engineQuery,
  failureOf,
  keepPreviousOf,
  queryClient,
  useRefetchOnChange,
} from '../../../renderer/engine/queries.ts';
import { useHistoryPages, useHistoryQuery } from '../../../renderer/history/use-history.ts';
import { problem } from '../../../shared/model/failure.ts';
import { connect, connectTo } from '../support/connect.ts';

const wrapper = ({ children }) => <QueryClientProvider client={queryClient}>{children}</QueryClientProvider>;
const hook = (use, initialProps) => renderHook(use, { wrapper, initialProps });
const useShown = (options) => {
  const query = useQuery(options);
  return { data: query.data, failure: failureOf(query), refetch: query.refetch };
};
const refuse = () => Promise.reject(problem('invalid', 'The scheduler refused.', 'Try later.'));

function fakeClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date'] });
  onTestFinished(() => vi.useRealTimers());
  return (seconds) => act(() => vi.advanceTimersByTimeAsync(seconds * 1000));
}

/** A stand-in for a slow call, whose replies the test gives. */
function slowCall() {
  const replies = [];
  const call = () => new Promise((resolve) => replies.push(resolve));
  const reply = async (position, value) => {
    await waitFor(() => expect(replies[position]).toBeDefined());
    replies[position](value);
  };
  return { call, reply };
}

test.for([
  ['succeeds', async () => []],
  ['fails', refuse],
])(
  'a call that %s is made once, whatever the browser says of focus and network',
  async ([, listOtherJobs]) => {
    const app = connectTo({ listOtherJobs });
    const pass = fakeClock();
    onlineManager.setOnline(false);
    hook(() => useShown(engineQuery('listOtherJobs', { cluster: 'local', queue: null })));
    await pass(1);
    expect(app.calls('listOtherJobs')).toHaveLength(1);
    onlineManager.setOnline(true);
    focusManager.setFocused(false);
    focusManager.setFocused(undefined);
    await pass(600);
    expect(app.calls('listOtherJobs')).toHaveLength(1);
  },
);

test('the previous page stays while the next loads, but never that of another job', async () => {
  const { call, reply } = slowCall();
  connectTo({ listTasks: call });
  const { result, rerender } = hook(
    (input) => useShown({ ...engineQuery('listTasks', input), ...keepPreviousOf(input.id) }),
    { id: 'j1', offset: 0 },
  );
  await reply(0, 'first page of j1');
  await waitFor(() => expect(result.current.data).toBe('first page of j1'));
  rerender({ id: 'j1', offset: 100 });
  expect(result.current.data).toBe('first page of j1');
  rerender({ id: 'j2', offset: 0 });
  expect(result.current.data).toBeUndefined();
});

test('a screen that is opened again does not get the reply meant for the last one', async () => {
  const { call, reply } = slowCall();
  connectTo({ planWorkflow: call });
  const open = () => hook(() => useShown(engineQuery('planWorkflow', { path: 'w.yaml' })));
  open().unmount();
  const { result } = open();
  await reply(0, 'before the edit');
  await reply(1, 'after the edit');
  await waitFor(() => expect(result.current.data).toBe('after the edit'));
});

test('changes during a fetch make exactly one more', async () => {
  const { call, reply } = slowCall();
  const app = connectTo({ whyFailed: call });
  const { result, rerender } = hook((version) => {
    const query = useQuery(engineQuery('whyFailed', { id: 'j1' }));
    useRefetchOnChange(query, version);
    return query.data;
  }, 1);
  for (const version of [2, 3, 4]) rerender(version);
  await reply(0, 'old');
  await reply(1, 'new');
  await waitFor(() => expect(result.current).toBe('new'));
  expect(app.calls('whyFailed')).toHaveLength(2);
});

test('history skips the searches typed during a read, and drops another cluster’s figures at once', async () => {
  const { call, reply } = slowCall();
  const app = connectTo({ countHistory: call });
  const { result, rerender } = hook(
    (filter) => useHistoryQuery(engineQuery('countHistory', { filter }), 'same', filter.cluster).data,
    { search: 'a' },
  );
  for (const search of ['al', 'ali', 'align']) rerender({ search });
  await reply(0, 40);
  await reply(1, 3);
  await waitFor(() => expect(result.current).toBe(3));
  expect(app.calls('countHistory').map(({ filter }) => filter.search)).toEqual(['a', 'align']);
  rerender({ search: 'align', cluster: 'other' });
  expect(result.current).toBeUndefined();
});

test('scrolling history reads on from the last row, and a new revision from the top', async () => {
  const ids = Array.from({ length: 250 }, (_, at) => ({ id: `j${at}` }));
  const app = connectTo({ listHistory: ({ offset, limit }) => ids.slice(offset, offset + limit) });
  const { result, rerender } = hook(
    (revision) => useHistoryPages({}, { key: 'ended', descending: true }, revision),
    '1',
  );
  await waitFor(() => expect(result.current.pages?.jobs).toHaveLength(100));
  await act(() => result.current.more());
  await waitFor(() => expect(result.current.pages).toMatchObject({ jobs: ids, isAtEnd: true }));
  ids.unshift({ id: 'newest' });
  rerender('2');
  await waitFor(() => expect(result.current.pages.jobs).toEqual(ids));
  expect(app.calls('listHistory').map(({ offset }) => offset)).toEqual([0, 100, 0]);
});

function openCapacity(clusterCapacity, pollSeconds) {
  const app = connectTo({ clusterCapacity });
  const pass = fakeClock();
  const { result, rerender } = hook(
    ({ link = 'connected', isVisible = true }) =>
      useQuery(capacityQuery({ name: 'nova', link, settings: { pollSeconds } }, isVisible)).data,
    {},
  );
  const callsAfter = async (seconds, props = {}) => {
    rerender(props);
    await pass(seconds);
    return app.calls('clusterCapacity').length;
  };
  return { result, callsAfter };
}

test.for([
  ['figures', () => ({ nodes: [] })],
  ['a failure', refuse],
])('after %s, capacity is asked for every two minutes, and only while it can be seen', async ([, reply]) => {
  const { callsAfter } = openCapacity(reply, 60);
  expect(await callsAfter(30)).toBe(1);
  await callsAfter(30, { isVisible: false });
  await callsAfter(30, { link: 'offline' });
  expect(await callsAfter(29)).toBe(1);
  expect(await callsAfter(2)).toBe(2);
  expect(await callsAfter(1000, { isVisible: false })).toBe(2);
  expect(await callsAfter(1)).toBe(3);
});

test('a cluster that is polled only on request is asked for its capacity once', async () => {
  const { callsAfter } = openCapacity(() => ({ nodes: [] }), null);
  await callsAfter(1);
  await callsAfter(1, { isVisible: false });
  expect(await callsAfter(86_400)).toBe(1);
});

test('a failure leaves the last capacity figures in place', async () => {
  const replies = [() => ({ nodes: ['n1'] }), refuse];
  const { result, callsAfter } = openCapacity(() => replies.shift()(), 60);
  await callsAfter(1);
  await callsAfter(121);
  expect(result.current).toMatchObject({
    figures: { nodes: ['n1'] },
    failure: { message: 'The scheduler refused.' },
  });
});

test('what was last known stays while the engine is lost, and is read again when it is back', async () => {
  const first = await connect();
  const { result } = hook(() => useShown(engineQuery('listDrafts', {})));
  await waitFor(() => expect(result.current.data).toEqual([]));
  await first.api.saveDraft({ id: 'a'.repeat(16), title: 'later', content: {} });
  await first.disconnect();
  expect((await act(() => result.current.refetch())).isError).toBe(true);
  await act(() => new Promise((resolve) => setTimeout(resolve)));
  expect(result.current).toMatchObject({ data: [], failure: null });
  const unread = hook(() => useShown(engineQuery('listTemplates', {})));
  await waitFor(() => expect(unread.result.current.failure?.code).toBe('engine-gone'));

  await connect({ folder: first.folder });
  await waitFor(() => expect(result.current.data).toMatchObject([{ title: 'later' }]));
  await waitFor(() => expect(unread.result.current.failure).toBeNull());
});

test('a call that the lost engine never answered is made again', async () => {
  connectTo({ listDrafts: slowCall().call });
  const { result } = hook(() => useShown(engineQuery('listDrafts', {})));
  await connect();
  await waitFor(() => expect(result.current.data).toEqual([]));
});
