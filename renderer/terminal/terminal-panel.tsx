import './terminal.css';
import { ActionIcon, Menu } from '@mantine/core';
import { ChevronDown, Maximize2, Minimize2, Plus, X } from 'lucide-react';
import { lazy, type PointerEvent, type ReactElement, type ReactNode, Suspense, useState } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { keysText } from '../ui/keys.ts';
import { closeTerminal, openTerminal, toggleTerminals, useTerminals } from './terminals-store.ts';

const TerminalPane = lazy(async () => ({ default: (await import('./terminal-pane.tsx')).TerminalPane }));

const FIRST_HEIGHT = 300;

function NewTerminal(): ReactElement {
  const clusters = useClusters((state) => state.clusters);
  return (
    <Menu position="bottom-start" shadow="md" withInitialFocusPlaceholder={false} returnFocus={false}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size={26} aria-label="New terminal">
          <Plus size={15} aria-hidden />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {clusters.map(({ name }) => (
          <Menu.Item key={name} onClick={() => openTerminal(name)}>
            {clusterLabel(name)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

/** Lies below every view, so that a shell stays at hand while the user looks at jobs and files. */
export function TerminalPanel(): ReactNode {
  const { tabs, current, isShown, isFull } = useTerminals();
  const [height, setHeight] = useState(FIRST_HEIGHT);
  if (tabs.length === 0) return null;
  const drag = ({ currentTarget: grip, pointerId, clientY }: PointerEvent): void => {
    if (grip.hasPointerCapture(pointerId))
      setHeight(grip.parentElement!.getBoundingClientRect().bottom - clientY);
  };
  return (
    <section
      className="card terminals"
      aria-label="Terminals"
      hidden={!isShown}
      data-full={isFull || undefined}
      style={{ flexBasis: height }}
    >
      <div
        className="terminals-grip"
        onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
        onPointerMove={drag}
      />
      <header>
        <ul>
          {tabs.map(({ key, title }) => (
            <li key={key} data-current={key === current || undefined}>
              <button
                type="button"
                className="plain-button clipped"
                title={title}
                aria-current={key === current}
                onClick={() => useTerminals.setState({ current: key })}
              >
                {title}
              </button>
              <IconButton Icon={X} label={`Close ${title}`} onClick={() => closeTerminal(key)} />
            </li>
          ))}
        </ul>
        <NewTerminal />
        <span className="terminals-gap" />
        <IconButton
          Icon={isFull ? Minimize2 : Maximize2}
          label={isFull ? 'Show the view too' : 'Fill the window'}
          onClick={() => useTerminals.setState({ isFull: !isFull })}
        />
        <IconButton
          Icon={ChevronDown}
          label={`Hide terminals (${keysText('mod+J')})`}
          onClick={toggleTerminals}
        />
      </header>
      <Suspense>
        {tabs.map((tab) => (
          <TerminalPane key={tab.key} tab={tab} isInView={isShown && tab.key === current} />
        ))}
      </Suspense>
    </section>
  );
}
