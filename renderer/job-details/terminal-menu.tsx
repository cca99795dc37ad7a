import { ActionIcon, Menu, Tooltip } from '@mantine/core';
import { SquareTerminal } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Job } from '../../shared/model/job.ts';
import { useNavigation } from '../navigation/navigation-store.ts';
import { openJobTerminal } from '../terminal/terminals-store.ts';

export function TerminalMenu({ job }: { job: Job }): ReactElement {
  const task = useNavigation(({ openTask }) => openTask ?? undefined);
  const inside =
    task === undefined ? (job.taskCounts ? 'its first running task' : 'the job') : `task ${task}`;
  return (
    <Menu position="bottom-start" shadow="md" withInitialFocusPlaceholder={false} returnFocus={false}>
      <Menu.Target>
        <Tooltip label="Open a terminal">
          <ActionIcon variant="default" size={26} aria-label="Open a terminal">
            <SquareTerminal size={14} aria-hidden />
          </ActionIcon>
        </Tooltip>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item disabled={job.state !== 'running'} onClick={() => openJobTerminal(job, true, task)}>
          Inside {inside}
        </Menu.Item>
        <Menu.Item disabled={!job.workdir} onClick={() => openJobTerminal(job, false)}>
          In its working folder
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
