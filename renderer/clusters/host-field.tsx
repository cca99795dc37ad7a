import { Autocomplete } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement } from 'react';
import { engineQuery } from '../engine/queries.ts';
import { optionalText } from '../ui/typed-values.ts';
import type { ClusterForm } from './cluster-form.ts';

interface HostFieldProps {
  form: ClusterForm;
  change: (change: Partial<ClusterForm>) => void;
  isWrong: boolean;
}

/** Offers the aliases of the SSH configuration, and shows the host that the chosen one stands for. */
export function HostField({ form, change, isWrong }: HostFieldProps): ReactElement {
  const [sshConfigFile] = useDebouncedValue(optionalText(form.sshConfigFile), 300);
  const { data: aliases } = useQuery(engineQuery('sshAliases', { sshConfigFile }));
  // Only a whole alias is resolved, as resolving runs the configuration's `Match exec` commands.
  const alias = aliases?.find((name) => name === form.host.trim());
  const { data: route } = useQuery({
    ...engineQuery('describeSshHost', { connection: { kind: 'ssh', host: alias ?? '', sshConfigFile } }),
    enabled: alias !== undefined,
  });
  return (
    <Autocomplete
      label="Host"
      placeholder="login.example.edu, or an alias from your SSH configuration"
      required
      withAsterisk={false}
      data-autofocus
      spellCheck={false}
      data={aliases?.filter((name) => name !== alias)}
      value={form.host}
      onChange={(host) => change({ host })}
      error={isWrong}
      description={route}
    />
  );
}
