import { Anchor, Button, Group, TextInput } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Unplug, X } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { toFailure } from '../../shared/model/failure.ts';
import { api } from '../engine/engine-store.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
import { CopyIconButton, IconButton } from '../ui/icon-button.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { COUNT, optionalValue } from '../ui/typed-values.ts';

const REFRESH_MS = 1000;
const JUPYTER_PORT = 8888;

export function PortsView({ id }: { id: string }): ReactElement {
  const [typed, setTyped] = useState('');
  const {
    mutate: run,
    error,
    isPending,
  } = useMutation({ mutationFn: (action: () => Promise<unknown>) => action() });
  const query = useQuery({ ...engineQuery('listPorts', { id }), refetchInterval: REFRESH_MS });
  const { data } = query;
  const obstacle = failureOf(query);
  if (!data || obstacle) return <Placeholder Icon={obstacle ? Unplug : undefined} text={obstacle?.message} />;

  return (
    <>
      <Group gap={4}>
        <span className="muted">Runs on</span>
        <code>{data.host}</code>
        <CopyIconButton text={data.host} what="host name" />
      </Group>
      <p className="muted">
        Reach a server in this job, such as a dashboard or a database, from this computer. It uses the login
        that is already open.
      </p>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          run(async () => api.openPort({ id, port: optionalValue(COUNT, typed, 'port') ?? JUPYTER_PORT }));
        }}
      >
        <Group gap="xs" align="flex-end">
          <TextInput
            label="Port on the node"
            w={140}
            inputMode="numeric"
            placeholder={String(JUPYTER_PORT)}
            value={typed}
            onChange={(event) => setTyped(event.currentTarget.value)}
          />
          <Button type="submit" loading={isPending}>
            Open port
          </Button>
        </Group>
      </form>
      {error && <FailureNotice failure={toFailure(error)} />}
      {data.ports.map(({ port, localPort }) => (
        <Group key={port} gap={6} className="numeric">
          Port {port} is at
          <Anchor size="sm" href={`http://127.0.0.1:${localPort}/`} target="_blank" rel="noreferrer">
            127.0.0.1:{localPort}
          </Anchor>
          <CopyIconButton text={`127.0.0.1:${localPort}`} what="address" />
          <IconButton
            Icon={X}
            label={`Close port ${port}`}
            onClick={() => run(() => api.closePort({ id, port }))}
          />
        </Group>
      ))}
    </>
  );
}
