import { Button, Checkbox, Group, NativeSelect, Popover, Slider, Stack, Textarea } from '@mantine/core';
import { SlidersHorizontal } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { Axis } from '../../shared/model/curves.ts';
import type { CurveChoices } from './curve-choices.ts';

export const AXIS_NAMES: Record<Axis, string> = {
  step: 'step',
  epoch: 'epoch',
  time: 'time',
  count: 'report',
};
const AXIS_LABELS: Record<Axis, string> = {
  step: 'Step',
  epoch: 'Epoch',
  time: 'Simulated time',
  count: 'Times printed',
};

interface CurveControlsProps {
  choices: CurveChoices;
  change: (change: CurveChoices) => void;
  axes: Axis[];
}

function PatternField({ choices, change }: Omit<CurveControlsProps, 'axes'>): ReactElement {
  const [typed, setTyped] = useState(choices.pattern ?? '');
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        change({ pattern: typed.trim() || undefined, names: undefined });
      }}
    >
      <Group gap={6} align="flex-start" wrap="nowrap">
        <Textarea
          autosize
          size="xs"
          flex={1}
          className="code-input"
          label="Your own patterns"
          description="Part of a line, with {name} for each number and * for anything. One on each line."
          placeholder="cycle {step}: E is {energy}"
          value={typed}
          onChange={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <Button size="xs" variant="default" type="submit" mt={22}>
          Apply
        </Button>
      </Group>
    </form>
  );
}

export function CurveControls({ choices, change, axes }: CurveControlsProps): ReactElement {
  return (
    <Popover position="bottom-end" shadow="md" width={320} trapFocus returnFocus>
      <Popover.Target>
        <Button
          size="xs"
          variant="default"
          flex="none"
          leftSection={<SlidersHorizontal size={13} aria-hidden />}
        >
          Options
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="sm">
          <NativeSelect
            size="xs"
            label="X axis"
            data={[
              { value: '', label: 'Automatic' },
              ...axes.map((axis) => ({ value: axis, label: AXIS_LABELS[axis] })),
            ]}
            value={axes.find((axis) => axis === choices.axis) ?? ''}
            onChange={({ currentTarget }) =>
              change({ axis: axes.find((axis) => axis === currentTarget.value) })
            }
          />
          <Checkbox
            size="xs"
            label="Log scale"
            checked={choices.isLog ?? false}
            onChange={({ currentTarget }) => change({ isLog: currentTarget.checked })}
          />
          <Group gap="sm" wrap="nowrap" fz="xs">
            Smoothing
            <Slider
              flex={1}
              size="sm"
              thumbLabel="Smoothing"
              min={0}
              max={0.98}
              step={0.02}
              value={choices.smoothing ?? 0}
              onChange={(smoothing) => change({ smoothing })}
            />
          </Group>
          <PatternField choices={choices} change={change} />
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
