import { SimpleGrid, TextInput } from '@mantine/core';
import type { ReactElement } from 'react';
import type { fieldBinder } from './form-fields.tsx';
import { DURATION, durationText, SIZE, sizeText } from './typed-values.ts';
import type { Guards } from '../../shared/request.ts';

interface GuardFieldsProps {
  field: ReturnType<typeof fieldBinder<{ maxRunSeconds: string; maxOutputMb: string }>>;
  /** What applies when a field is left empty. */
  defaults?: Guards;
}

export function GuardFields({ field, defaults }: GuardFieldsProps): ReactElement {
  return (
    <SimpleGrid cols={2} spacing="sm">
      <TextInput
        label="Run-time guard"
        placeholder={durationText(defaults?.maxRunSeconds) || 'None'}
        {...field('maxRunSeconds', DURATION, 'Works with Jobdeck closed')}
      />
      <TextInput
        label="Output guard"
        placeholder={sizeText(defaults?.maxOutputMb) || 'None'}
        {...field('maxOutputMb', SIZE, 'Needs Jobdeck open')}
      />
    </SimpleGrid>
  );
}
