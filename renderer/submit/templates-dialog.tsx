import { Button, FileButton, Group, Modal, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Download, Trash2 } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import {
  findTemplate,
  type ListedTemplate,
  type Template,
  templateFileText,
} from '../../shared/model/template.ts';
import { api } from '../engine/engine-store.ts';
import { engineQuery, failureOf, invalidate } from '../engine/queries.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { saveFile } from '../ui/save-file.ts';
import { openTemplate, templateIn } from './opening.ts';
import { SaveTemplate } from './save-template.tsx';

interface DialogProps {
  scheduler: SchedulerInfo;
  onClose: () => void;
}

/** An import never replaces a template. */
function freeName(templates: Template[], name: string): string {
  let free = name;
  for (let count = 2; findTemplate(templates, free); count++) free = `${name.slice(0, 55)} ${count}`;
  return free;
}

function Gallery({ onClose, onSave }: { onClose: () => void; onSave: () => void }): ReactElement {
  const query = useQuery(engineQuery('listTemplates', {}));
  const templates = query.data;
  const reload = (): Promise<void> => invalidate('listTemplates');
  const [importFailure, setImportFailure] = useState<Failure | null>(null);
  const failure = importFailure ?? failureOf(query);
  const importFile = async (file: File): Promise<void> => {
    setImportFailure(null);
    const template = await templateIn(file);
    await api.saveTemplate({ template: { ...template, name: freeName(templates ?? [], template.name) } });
    await reload();
  };
  const remove = ({ name }: Template): void =>
    confirmFirst({
      title: `Remove ${name}?`,
      text: 'Jobs and drafts that were made from this template stay.',
      confirmLabel: 'Remove template',
      action: () => api.deleteTemplate({ name }).then(reload),
    });
  const card = (template: ListedTemplate): ReactElement => {
    const { name, description, isShipped } = template;
    const start = (): void => {
      openTemplate(template);
      onClose();
    };
    return (
      <li key={name}>
        <button type="button" className="plain-button" aria-label={`Use ${name}`} onClick={start}>
          <strong>{name}</strong>
          <span className="muted">{description ?? 'Your own'}</span>
        </button>
        {!isShipped && <IconButton Icon={Trash2} label={`Remove ${name}`} onClick={() => remove(template)} />}
        <IconButton
          Icon={Download}
          label={`Export ${name}`}
          onClick={() => saveFile(`${name}.jobdeck.json`, templateFileText(template))}
        />
      </li>
    );
  };
  return (
    <Stack gap="sm">
      <p className="muted">A template starts a new draft. The one you have open stays under Drafts.</p>
      <ul className="templates">{templates?.filter(({ isInGallery }) => isInGallery).map(card)}</ul>
      {failure && <FailureNotice failure={failure} />}
      <Group justify="flex-end" gap="xs">
        <FileButton
          accept=".json"
          onChange={(file) =>
            file && void importFile(file).catch((error: unknown) => setImportFailure(toFailure(error)))
          }
          inputProps={{ 'aria-label': 'Template file', onClick: (event) => (event.currentTarget.value = '') }}
        >
          {(props) => (
            <Button variant="default" {...props}>
              Import…
            </Button>
          )}
        </FileButton>
        <Button variant="default" onClick={onSave}>
          Save the form as a template…
        </Button>
      </Group>
    </Stack>
  );
}

export function TemplatesDialog({ scheduler, onClose }: DialogProps): ReactElement {
  const [isSaving, setSaving] = useState(false);
  return (
    <Modal
      opened
      size={720}
      onClose={onClose}
      closeOnClickOutside={!isSaving}
      title={isSaving ? 'Save as a template' : 'Templates'}
    >
      {isSaving ? (
        <SaveTemplate scheduler={scheduler} onDone={() => setSaving(false)} />
      ) : (
        <Gallery onClose={onClose} onSave={() => setSaving(true)} />
      )}
    </Modal>
  );
}
