import { Autocomplete, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { RESOURCE_FIELDS, type ResourceField } from '../../shared/model/resource-fields.ts';
import { SET_BY_SCRIPT } from './field-display.ts';
import { kindOf } from './field-values.ts';
import { typeInto, useFillable } from './form-field.ts';
import { matching } from './queue-field.tsx';

interface InputProps {
  field: ResourceField;
  scheduler: SchedulerInfo;
  /** Offered, but any name can be typed: sites grant more than they list. */
  names?: string[];
}

/** Nothing where the scheduler cannot express it. */
export function ResourceInput({ field, scheduler, names }: InputProps): ReactNode {
  const isUnlimited = field === 'walltimeSeconds' && !scheduler.hasQueue;
  const { placeholder: usual = 'Default', hint } = RESOURCE_FIELDS[field];
  const placeholder = field === 'tasks' && !scheduler.fields.nodes ? '1' : usual;
  const label = scheduler.fields[field];
  const props = { label, ...useFillable(scheduler)(field, isUnlimited ? 'No limit' : placeholder, hint) };
  if (!label) return null;
  if (kindOf(field) === 'lines') return <Textarea {...props} className="wide code-input" rows={2} />;
  if (!names?.length)
    return <TextInput {...props} inputMode={kindOf(field) === 'count' ? 'numeric' : undefined} />;
  return (
    <Autocomplete
      {...props}
      comboboxProps={{ shadow: 'md' }}
      data={[...new Set(names)]}
      filter={({ options, search }) => matching(options as { value: string; label: string }[], search)}
      onChange={(text) => typeInto(field, scheduler.family, text)}
    />
  );
}

/** Whether any of these holds something or is at fault, and so must not be folded away. */
export function useIsInUse(scheduler: SchedulerInfo, fields: ResourceField[]): boolean {
  const bind = useFillable(scheduler);
  return fields.some((field) => {
    const { value, error, placeholder } = bind(field);
    return scheduler.fields[field] && (value !== '' || error || placeholder === SET_BY_SCRIPT);
  });
}
