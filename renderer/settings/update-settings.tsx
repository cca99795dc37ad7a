import { Switch } from '@mantine/core';
import type { ReactElement } from 'react';
import type { UpdateStatus } from '../../shared/api/support.ts';
import { messageOf } from '../../shared/model/failure.ts';
import { api } from '../engine/engine-store.ts';
import { attempt } from '../ui/notice.tsx';
import { useSettings } from './settings-store.ts';
import { useUpdateStatus } from './update-status.ts';

function describe(status: UpdateStatus): string {
  const installed = `This is version ${status.installed}.`;
  switch (status.state) {
    case 'no-feed':
      return `${installed} It was built without a release feed, so it cannot check.`;
    case 'off':
      return installed;
    case 'current':
      return `${installed} There was no newer one at the last check.`;
    case 'available':
      return `${installed} Version ${status.latest} is available.`;
  }
}

export function UpdateSettings(): ReactElement {
  const isOn = useSettings((settings) => settings.checkForUpdates);
  const { data, error } = useUpdateStatus();
  const hasFeed = data?.state !== 'no-feed';
  return (
    <section className="settings-group">
      <h3>Updates</h3>
      <Switch
        label="Check for a newer release once a day"
        description="The check sends nothing about you, and installs nothing."
        withThumbIndicator={false}
        disabled={!hasFeed}
        checked={isOn && hasFeed}
        onChange={() => attempt(api.changeSettings({ checkForUpdates: !isOn }))}
      />
      <p className="muted">{error ? messageOf(error) : data ? describe(data) : 'Checking…'}</p>
    </section>
  );
}
