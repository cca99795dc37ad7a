import { NativeSelect, TextInput } from '@mantine/core';
import type { ReactElement } from 'react';
import type { Parameter } from '../../shared/model/template.ts';

interface ParameterFieldProps {
  parameter: Parameter;
  /** Of all the template's parameters. */
  values: Record<string, string>;
  isAtFault: boolean;
  onChange: (values: Record<string, string>) => void;
}

export function ParameterField({
  parameter,
  values,
  isAtFault,
  onChange,
}: ParameterFieldProps): ReactElement {
  const { name, label = name, help, choices, required, default: usual } = parameter;
  const props = {
    label,
    name: `parameter:${name}`,
    description: help ?? `The script reads it as $${name}`,
    value: Object.hasOwn(values, name) ? values[name] : usual,
    error: isAtFault,
    onChange: (event: { currentTarget: { value: string } }) =>
      onChange({ ...values, [name]: event.currentTarget.value }),
  };
  const offered = new Set([required ? usual : '', usual, ...choices]);
  return choices.length > 0 ? (
    <NativeSelect {...props} data={[...offered]} />
  ) : (
    <TextInput {...props} spellCheck={false} />
  );
}
