import { Collapse, Stack } from '@mantine/core';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ChangeEvent, type ReactElement, type ReactNode, useState } from 'react';
import type { Failure } from '../../shared/model/failure.ts';
import { echoOf, type ValueKind } from './typed-values.ts';

export type TextFieldOf<Form> = {
  [Name in keyof Form]: Form[Name] extends string ? Name : never;
}[keyof Form] &
  string;

interface FieldProps {
  value: string;
  onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>) => void;
  error: boolean;
  description: string | undefined;
  spellCheck: false;
}

/** Binds text inputs to a form whose fields are named as the contract names them, so that a failure marks its field. */
export function fieldBinder<Form>(
  form: Form,
  change: (change: Partial<Form>) => void,
  failure: Failure | null,
): (name: TextFieldOf<Form>, kind?: ValueKind, hint?: string) => FieldProps {
  return (name, kind, hint) => {
    const value = form[name] as string;
    return {
      value,
      onChange: (event) => change({ [name]: event.currentTarget.value } as Partial<Form>),
      error: failure?.field === name,
      description: echoOf(kind, value) ?? hint,
      spellCheck: false,
    };
  };
}

/** Folded fields. `mustShow` unfolds them, as when one of them is at fault. */
export function MoreFields({
  title,
  mustShow,
  children,
}: {
  title: string;
  mustShow: boolean;
  children: ReactNode;
}): ReactElement {
  const [isOpen, setOpen] = useState(mustShow);
  const [wasForced, setForced] = useState(mustShow);
  if (mustShow !== wasForced) {
    setForced(mustShow);
    setOpen(isOpen || mustShow);
  }
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <div>
      <button
        type="button"
        className="plain-button more-fields"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Chevron size={14} aria-hidden />
        {title}
      </button>
      <Collapse expanded={isOpen}>
        <Stack gap="sm" pt="sm">
          {children}
        </Stack>
      </Collapse>
    </div>
  );
}
