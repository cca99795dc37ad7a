import './settings.css';
import { Modal, NativeSelect, Switch } from '@mantine/core';
import type { ReactElement } from 'react';
import type { Settings } from '../../shared/model/settings.ts';
import { api } from '../engine/engine-store.ts';
import { attempt, Notice } from '../ui/notice.tsx';
import { IS_MAC } from '../ui/keys.ts';
import { useDesktop } from './desktop-store.ts';
import { useSettings } from './settings-store.ts';
import { UpdateSettings } from './update-settings.tsx';
import { closeAppDialog } from '../navigation/navigation-store.ts';

const PERCENTS = [50, 75, 80, 90, 95, 99];

interface ToggleProps {
  name: Exclude<keyof Settings, 'warnAtPercent' | 'appearance'>;
  label: string;
  description?: string;
  disabled?: boolean;
}

function Toggle({ name, ...rest }: ToggleProps): ReactElement {
  const isOn = useSettings((settings) => settings[name]);
  return (
    <Switch
      {...rest}
      withThumbIndicator={false}
      checked={isOn && !rest.disabled}
      onChange={() => attempt(api.changeSettings({ [name]: !isOn }))}
    />
  );
}

export function SettingsDialog(): ReactElement {
  const { warnAtPercent, showTray } = useSettings();
  const notificationProblem = useDesktop((status) => status.notificationProblem);
  return (
    <Modal opened size={480} title="Settings" onClose={closeAppDialog}>
      <section className="settings-group">
        <h3>What is reported</h3>
        <Toggle name="notifyOutside" label="Jobs submitted outside Jobdeck too" />
        <NativeSelect
          label="A job is nearly out of time at"
          data={[...new Set([...PERCENTS, warnAtPercent])].map((percent) => ({
            value: String(percent),
            label: `${percent}% of its time limit`,
          }))}
          value={warnAtPercent}
          onChange={(event) =>
            attempt(api.changeSettings({ warnAtPercent: Number(event.currentTarget.value) }))
          }
        />
      </section>
      {window.jobdeck && (
        <>
          <section className="settings-group">
            <h3>System notifications, while Jobdeck is not in front</h3>
            {notificationProblem && (
              <Notice tone="warn" title="System notifications are not being shown.">
                {notificationProblem} The bell still lists them all.
              </Notice>
            )}
            <Toggle name="notifyFailed" label="A job has failed" />
            <Toggle name="notifyEnded" label="A job has ended otherwise" />
            <Toggle name="notifyTime" label="A job is nearly out of time" />
            <Toggle name="notifyUsage" label="A job is short of memory, or leaves GPUs or CPUs idle" />
            <Toggle name="playSound" label="Play a sound" />
          </section>
          <section className="settings-group">
            <h3>{IS_MAC ? 'Menu bar' : 'Tray'}</h3>
            <Toggle name="showTray" label="Show an icon with job counts" />
            {!IS_MAC && (
              <Toggle
                name="keepRunning"
                label="Keep running when the window is closed"
                description="Logins, submissions and notifications go on. Quit from the icon."
                disabled={!showTray}
              />
            )}
          </section>
        </>
      )}
      <UpdateSettings />
      <p className="muted">Polling, limits and sign-in are in each cluster’s own settings.</p>
    </Modal>
  );
}
