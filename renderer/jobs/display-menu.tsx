import { Button, Checkbox, Popover, SegmentedControl, SimpleGrid, Stack } from '@mantine/core';
import { type LucideIcon, SlidersHorizontal } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import { type ColumnKey, type Grouping, GROUPINGS } from '../../shared/api/dashboard.ts';
import { COLUMN_ORDER, COLUMNS } from './job-columns.tsx';
import { setPreferences, usePreferences } from './preferences-store.ts';

const GROUPING_LABELS: Record<Grouping, string> = {
  none: 'Nothing',
  array: 'Array',
  workflow: 'Workflow',
  name: 'Name',
};

/** A button in a view's header that opens a small form. */
export function HeaderPopover({
  Icon,
  label,
  children,
}: {
  Icon: LucideIcon;
  label: string;
  children: (close: () => void) => ReactNode;
}): ReactElement {
  const [isOpen, setOpen] = useState(false);
  return (
    <Popover
      opened={isOpen}
      onChange={setOpen}
      position="bottom-end"
      width={368}
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button
          size="xs"
          variant="default"
          className="header-button"
          leftSection={<Icon size={13} aria-hidden />}
          onClick={() => setOpen(!isOpen)}
        >
          <span className="clipped">{label}</span>
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="xs">{children(() => setOpen(false))}</Stack>
      </Popover.Dropdown>
    </Popover>
  );
}

function GroupingChoice(): ReactElement {
  const grouping = usePreferences((state) => state.grouping ?? 'none');
  return (
    <>
      <h3>Group by</h3>
      <SegmentedControl
        size="xs"
        mb={4}
        aria-label="Group by"
        data={GROUPINGS.map((value) => ({ value, label: GROUPING_LABELS[value] }))}
        value={grouping}
        onChange={(value) => setPreferences({ grouping: value })}
      />
    </>
  );
}

export function DisplayMenu({
  table,
  defaultColumns,
}: {
  table: 'jobColumns' | 'historyColumns';
  defaultColumns: ColumnKey[];
}): ReactElement {
  const chosen = usePreferences((state) => state[table] ?? null);
  const shown = chosen ?? defaultColumns;
  const toggle = (key: ColumnKey): void =>
    setPreferences({
      [table]: shown.includes(key) ? shown.filter((other) => other !== key) : [...shown, key],
    });
  return (
    <HeaderPopover Icon={SlidersHorizontal} label="Display">
      {() => (
        <>
          {table === 'jobColumns' && <GroupingChoice />}
          <h3>Columns</h3>
          <SimpleGrid cols={3} spacing={4} verticalSpacing={8}>
            {COLUMN_ORDER.slice(1).map((key) => (
              <Checkbox
                key={key}
                size="xs"
                radius="sm"
                label={COLUMNS[key].title}
                checked={shown.includes(key)}
                onChange={() => toggle(key)}
              />
            ))}
          </SimpleGrid>
          <Checkbox
            mt={4}
            size="xs"
            radius="sm"
            label="The usual columns, as many as fit"
            checked={chosen === null}
            onChange={() => setPreferences({ [table]: chosen ? null : defaultColumns })}
          />
        </>
      )}
    </HeaderPopover>
  );
}
