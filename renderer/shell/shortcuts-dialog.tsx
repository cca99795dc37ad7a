import { Kbd, Modal } from '@mantine/core';
import { Fragment, type ReactElement } from 'react';
import { COMMANDS } from '../../shared/api/commands.ts';
import { keysText } from '../ui/keys.ts';
import { closeAppDialog } from '../navigation/navigation-store.ts';

/** These belong to one screen, which handles them. */
const LOCAL_SHORTCUTS = [
  { label: 'Search the open log', keys: 'mod+F' },
  { label: 'Search the jobs table', keys: '/' },
  { label: 'Submit the form', keys: 'mod+Enter' },
  { label: 'Close details or a dialog', keys: 'Esc' },
];

export function ShortcutsDialog(): ReactElement {
  return (
    <Modal opened size={380} title="Keyboard shortcuts" onClose={closeAppDialog}>
      <dl className="shortcuts">
        {[...COMMANDS, ...LOCAL_SHORTCUTS].map(
          ({ label, keys }) =>
            keys && (
              <Fragment key={keys}>
                <dt>{label}</dt>
                <dd>
                  <Kbd size="xs">{keysText(keys)}</Kbd>
                </dd>
              </Fragment>
            ),
        )}
      </dl>
    </Modal>
  );
}
