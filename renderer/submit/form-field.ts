// Binds inputs to the draft. Each carries its field's name, so that a click on a finding can focus it.
import type { ChangeEvent } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { fieldBinder, type TextFieldOf } from '../ui/form-fields.tsx';
import type { ValueKind } from '../ui/typed-values.ts';
import { useChecks, useFaults } from './checks-store.ts';
import { scriptValue } from './draft-request.ts';
import { changeDraft, type FormTab, showTab, useDraft } from './draft-store.ts';
import { type Draft, type Fillable, slotOf } from './draft.ts';
import { echoFor, textOf } from './field-values.ts';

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
  const { [slot]: _before, ...others } = useDraft.getState().draft.typed;
  // An empty field is left to a directive that is written later.
  const isUnset = text === '' && scriptValue(field, others, useChecks.getState().reading) === undefined;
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
  const typed = useDraft(({ draft }) => draft.typed);
  const reading = useChecks((state) => state.reading);
  const isAtFault = useFaults();
  return (field, placeholder, hint) => {
    const own = typed[slotOf(field, family)];
    const value = scriptValue(field, typed, reading);
    const written = value === undefined ? undefined : textOf(field, value);
    const text = own ?? written ?? '';
    const applies = reading?.isNative && text.trim() === '' ? written : undefined;
    const origin = own === undefined || applies ? 'From the script' : `The script says ${written}`;
    const echo = own === undefined ? undefined : echoFor(field, own);
    return {
      name: field,
      value: text,
      placeholder: applies ?? placeholder,
      onChange: (event: ChangeEvent<{ value: string }>) => typeInto(field, family, event.currentTarget.value),
      error: isAtFault(field),
      description: [echo, written && own !== written && origin].filter(Boolean).join('\n') || hint,
      spellCheck: false,
    };
  };
}

const TAB_FIELDS: Partial<Record<FormTab, string[]>> = {
  script: ['script'],
  sweep: ['sweep', 'only', 'throttle'],
  environment: ['args', 'modules', 'environment', 'apptainerImage', 'shifterImage'],
  files: ['outputs', 'fetchTo', 'files', 'inputs', 'from', 'to', 'staging', 'host', 'folder'],
};

export function goToField(field: string): void {
  const [tab] = Object.entries(TAB_FIELDS).find(([, fields]) => fields.includes(field)) ?? [];
  if (tab) showTab(tab as FormTab);
  // The tab has to be drawn first.
  requestAnimationFrame(() => document.getElementsByName(field)[0]?.focus());
}
