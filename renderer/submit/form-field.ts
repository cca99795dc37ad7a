// Binds inputs to the draft. Each carries its field's name, so that a click on a finding can focus it.
import type { ChangeEvent } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { fieldBinder, type TextFieldOf } from '../ui/form-fields.tsx';
import type { ValueKind } from '../ui/typed-values.ts';
import { useChecks, useFaults } from './checks-store.ts';
import { projectValue } from './draft-project.ts';
import { scriptValue } from './draft-request.ts';
import { changeDraft, type FormTab, showTab, useDraft } from './draft-store.ts';
import { type Draft, type Fillable, slotOf } from './draft.ts';
import { displayOf } from './field-display.ts';

type Bound = ReturnType<ReturnType<typeof fieldBinder<Draft>>> & { name: string };

export function useDraftField(): (name: TextFieldOf<Draft>, kind?: ValueKind, hint?: string) => Bound {
  const bind = fieldBinder(
    useDraft((state) => state.draft),
    changeDraft,
    null,
  );
  const isAtFault = useFaults();
  return (name, kind, hint) => ({ ...bind(name, kind, hint), name, error: isAtFault(name) });
}

export function typeInto(field: Fillable, family: string, text: string): void {
  const slot = slotOf(field, family);
  const [{ draft }, { fields }] = [useDraft.getState(), useChecks.getState()];
  const { [slot]: _before, ...others } = draft.typed;
  // An empty field is left to a directive that is written later.
  const isUnset =
    text === '' &&
    (scriptValue(field, others, fields.script) ?? projectValue(field, draft, fields)) === undefined;
  changeDraft({ typed: isUnset ? others : { ...others, [slot]: text } });
}

/** For the fields that show the script's directive until something is typed over it. */
export function useFillable({
  family,
}: SchedulerInfo): (
  field: Fillable,
  placeholder?: string,
  hint?: string,
) => Bound & { placeholder?: string } {
  const draft = useDraft((state) => state.draft);
  const fields = useChecks((state) => state.fields);
  const isAtFault = useFaults();
  return (field, placeholder, hint) => {
    const shown = displayOf(field, draft, family, fields);
    return {
      name: field,
      value: shown.value,
      placeholder: shown.placeholder ?? placeholder,
      onChange: (event: ChangeEvent<{ value: string }>) => typeInto(field, family, event.currentTarget.value),
      error: isAtFault(field),
      description: shown.description || hint,
      spellCheck: false,
    };
  };
}

const TAB_FIELDS: Partial<Record<FormTab, string[]>> = {
  script: ['script'],
  sweep: ['sweep', 'only', 'throttle'],
  environment: ['args', 'modules', 'environment', 'apptainerImage', 'shifterImage'],
  files: [
    'code',
    'links',
    'subfolder',
    'outputs',
    'fetchTo',
    'files',
    'inputs',
    'from',
    'to',
    'staging',
    'host',
    'folder',
  ],
};

export function goToField(field: string): void {
  const [tab] = Object.entries(TAB_FIELDS).find(([, fields]) => fields.includes(field)) ?? [];
  if (tab) showTab(tab as FormTab);
  // The tab has to be drawn first.
  requestAnimationFrame(() => document.getElementsByName(field)[0]?.focus());
}
