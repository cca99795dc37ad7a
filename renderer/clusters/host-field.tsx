import { Autocomplete } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { type ReactElement, useCallback } from 'react';
import { api } from '../engine/engine-store.ts';
import { useAnswer } from '../engine/use-answer.ts';
import { optionalText } from '../ui/typed-values.ts';
import type { ClusterForm } from './cluster-form.ts';

interface HostFieldProps {
  form: ClusterForm;
  change: (change: Partial<ClusterForm>) => void;
  isWrong: boolean;
}

/** Offers the aliases of the SSH configuration, and says where the chosen one leads. */
export function HostField({ form, change, isWrong }: HostFieldProps): ReactElement {
  const [sshConfigFile] = useDebouncedValue(optionalText(form.sshConfigFile), 300);
  const { value: aliases } = useAnswer(useCallback(() => api.sshAliases({ sshConfigFile }), [sshConfigFile]));
  // Only a whole alias is resolved, as resolving runs the configuration's `Match exec` commands.
  const alias = aliases?.find((name) => name === form.host.trim());
  const { value: route } = useAnswer(
    useCallback(
      async () =>
        alias ? api.describeSshHost({ connection: { kind: 'ssh', host: alias, sshConfigFile } }) : null,
      [alias, sshConfigFile],
    ),
  );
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
