import { Button, Checkbox, Group, Stack, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { unlessWritten } from '../../shared/model/script-reading.ts';
import { findTemplate } from '../../shared/model/template.ts';
import { refuseSharedNames } from '../../shared/model/variables.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { engineQuery } from '../engine/queries.ts';
import { fieldBinder } from '../ui/form-fields.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { optionalText } from '../ui/typed-values.ts';
import { useChecks } from './checks-store.ts';
import { hasCode } from './draft-project.ts';
import { neutralRequest, NOTHING_READ } from './draft-request.ts';
import { useDraft } from './draft-store.ts';
import { RowList } from './row-list.tsx';

interface ParameterRow extends Record<'name' | 'label' | 'default' | 'choices', string> {
  help?: string;
  required: boolean;
}

interface TemplateForm {
  name: string;
  /** Null until it is typed in: a template that is replaced then keeps its own. */
  description: string | null;
  workdir: string;
  parameters: ParameterRow[];
}

const COLUMNS = { name: 'Variable', label: 'Label', default: 'Default', choices: 'Choices' };
const BLANK: ParameterRow = { name: '', label: '', default: '', choices: '', required: false };

/** A template keeps neither its script's place nor its project, so it names the folder that followed from them. */
function folderToKeep(): string {
  const { draft } = useDraft.getState();
  const { typed, source, project, cluster } = draft;
  const { workdir, projectFolder } = useChecks.getState();
  const shown = projectFolder ?? workdir;
  if (!(source || project || hasCode(draft)) || !shown || /^[~/]/.test(typed.workdir ?? ''))
    return typed.workdir ?? '';
  const home = useClusters.getState().clusters.find(({ name }) => name === cluster)?.host?.home;
  return home && `${shown}/`.startsWith(`${home}/`) ? `~${shown.slice(home.length)}` : shown;
}

/** What the parameters hold now becomes their default. */
function formOfDraft(): TemplateForm {
  const { typed, parameters, values, session } = useDraft.getState().draft;
  return {
    // Under the name of a built-in kind of session, it would take that kind's place.
    name: `${session ? 'My ' : ''}${typed.name ?? ''}`,
    description: null,
    workdir: folderToKeep(),
    parameters: parameters.map((parameter) => ({
      ...parameter,
      label: parameter.label ?? '',
      default: Object.hasOwn(values, parameter.name) ? values[parameter.name]! : parameter.default,
      choices: parameter.choices.join(', '),
    })),
  };
}

async function save(
  form: TemplateForm & { description: string },
  scheduler: SchedulerInfo,
  replace: boolean,
): Promise<void> {
  const parameters = form.parameters.map((row) => ({
    ...row,
    name: row.name.trim(),
    label: optionalText(row.label),
    choices: row.choices.split(',').flatMap((choice) => optionalText(choice) ?? []),
  }));
  const draft = { ...useDraft.getState().draft, parameters: [], codeFolder: '' };
  // The script's own directives stay in the script, and beat a project's defaults here too.
  const { script, byOptions } = useChecks.getState().fields;
  const project = draft.project && {
    ...draft.project,
    resources: unlessWritten(draft.project.resources, script),
  };
  const request = {
    ...neutralRequest({ ...draft, project }, scheduler, { ...NOTHING_READ, byOptions }),
    workdir: optionalText(form.workdir),
    createWorkdir: false,
  };
  refuseSharedNames(request.environment ?? [], { parameters });
  const template = { name: form.name, description: optionalText(form.description), parameters, request };
  await api.saveTemplate({ template, replace });
}

export function SaveTemplate({
  scheduler,
  onDone,
}: {
  scheduler: SchedulerInfo;
  onDone: () => void;
}): ReactElement {
  const [typed, setTyped] = useState(formOfDraft);
  const [failure, setFailure] = useState<Failure | null>(null);
  const change = (part: Partial<TemplateForm>): void => setTyped({ ...typed, ...part });
  const { data: templates = [] } = useQuery(engineQuery('listTemplates', {}));
  const same = findTemplate(templates, typed.name);
  const replaces = same?.isShipped === false;
  const form = { ...typed, description: typed.description ?? ((replaces && same.description) || '') };
  const field = fieldBinder(form, change, null);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save(form, scheduler, replaces).then(onDone, (error: unknown) => setFailure(toFailure(error)));
      }}
    >
      <Stack gap="sm">
        <div className="field-grid">
          <TextInput label="Template name" {...field('name')} />
          <TextInput label="Description" {...field('description')} />
          <TextInput
            label="Its working folder"
            className="wide"
            placeholder="The default"
            {...field('workdir')}
          />
        </div>
        <RowList
          title="Parameters"
          hint="Each becomes a field of the form, and reaches the script as that variable. Separate choices with commas."
          noun="parameter"
          headings={Object.values(COLUMNS)}
          rows={form.parameters}
          onChange={(parameters) => change({ parameters })}
          addLabel="Add a parameter"
          onAdd={() => change({ parameters: [...form.parameters, BLANK] })}
          renderRow={(row, changeRow, place) => (
            <>
              {Object.entries(COLUMNS).map(([column, title]) => (
                <TextInput
                  key={column}
                  flex={1}
                  aria-label={`${title} of ${place}`}
                  {...fieldBinder(row, changeRow, null)(column as keyof typeof COLUMNS)}
                />
              ))}
              <Checkbox
                size="xs"
                radius="sm"
                label="Required"
                checked={row.required}
                onChange={(event) => changeRow({ required: event.currentTarget.checked })}
              />
            </>
          )}
        />
        {failure && <FailureNotice failure={failure} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onDone}>
            Back
          </Button>
          <Button type="submit">{replaces ? 'Replace template' : 'Save template'}</Button>
        </Group>
      </Stack>
    </form>
  );
}
