import { Switch } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { PART_FIELDS, USUAL_PARTS, WARNING_SIGNALS } from '../../shared/model/resource-fields.ts';
import { typeInto, useFillable } from './form-field.ts';
import { ResourceInput } from './resource-input.tsx';

export function ContinueFields({ scheduler }: { scheduler: SchedulerInfo }): ReactNode {
  const bind = useFillable(scheduler);
  // The fields stay while their number is being retyped.
  const [isEditing, setIsEditing] = useState(false);
  if (!scheduler.fields.maxParts) return null;
  const isOn = isEditing || PART_FIELDS.some((field) => bind(field).value !== '');
  const turn = (on: boolean): void => {
    setIsEditing(on);
    if (on) typeInto('maxParts', scheduler.family, `${USUAL_PARTS}`);
    else for (const field of PART_FIELDS) typeInto(field, scheduler.family, '');
  };
  return (
    <>
      <Switch
        label="Continue until done"
        description={
          isOn && 'The script starts again after each time limit, and must resume from its checkpoint.'
        }
        checked={isOn}
        onChange={(event) => turn(event.currentTarget.checked)}
      />
      {isOn && (
        <div className="field-grid" onFocus={() => setIsEditing(true)} onBlur={() => setIsEditing(false)}>
          <ResourceInput field="maxParts" scheduler={scheduler} />
          <ResourceInput field="warnSeconds" scheduler={scheduler} />
          {bind('warnSeconds').value + bind('warnSignal').value !== '' && (
            <ResourceInput field="warnSignal" scheduler={scheduler} names={[...WARNING_SIGNALS]} />
          )}
        </div>
      )}
    </>
  );
}
