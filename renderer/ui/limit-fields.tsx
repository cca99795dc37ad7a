import { SimpleGrid, TextInput } from '@mantine/core';
import type { ReactElement } from 'react';
import type { fieldBinder } from './form-fields.tsx';
import { DURATION, durationText, SIZE, sizeText } from './typed-values.ts';
import type { Guards } from '../../shared/model/request.ts';

interface LimitFieldsProps {
  field: ReturnType<typeof fieldBinder<{ maxRunSeconds: string; maxOutputMb: string }>>;
  /** What applies when a field is left empty. */
  defaults?: Guards;
}

export function LimitFields({ field, defaults }: LimitFieldsProps): ReactElement {
  return (
    <SimpleGrid cols={2} spacing="sm">
      <TextInput
        label="Run-time limit"
        placeholder={durationText(defaults?.maxRunSeconds) || 'None'}
        {...field('maxRunSeconds', DURATION, 'Works with Jobdeck closed')}
      />
      <TextInput
        label="Output limit"
        placeholder={sizeText(defaults?.maxOutputMb) || 'None'}
        {...field('maxOutputMb', SIZE, 'Needs Jobdeck open')}
      />
    </SimpleGrid>
  );
}
