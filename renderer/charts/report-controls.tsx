import { Button, NativeSelect, SegmentedControl, TextInput } from '@mantine/core';
import { X } from 'lucide-react';
import type { ReactElement } from 'react';
import { type Dates, dayOf } from '../../shared/model/report-dates.ts';
import { DIMENSION_WORDS, labelOf } from '../../shared/model/report-words.ts';
import { DIMENSIONS } from '../../shared/model/report.ts';
import { useClock } from '../ui/clock.ts';
import { narrowReport, presetsOf, useReportChoice } from './report-choice.ts';

const NARROWED = ['account', 'queue', 'tag', 'name'] as const;

export function ReportControls(): ReactElement {
  const { dates, dimension, only } = useReportChoice();
  const presets = presetsOf(useClock(({ now }) => dayOf(now)));
  const preset = presets.find((one) => one.dates.first === dates.first && one.dates.last === dates.last);
  const dayField = (edge: keyof Dates, label: string): ReactElement => (
    <TextInput
      size="xs"
      type="date"
      aria-label={label}
      value={dates[edge]}
      onChange={(event) =>
        useReportChoice.setState({ dates: { ...dates, [edge]: event.currentTarget.value } })
      }
    />
  );
  return (
    <div className="report-controls">
      <NativeSelect
        size="xs"
        aria-label="Period"
        data={[...(preset ? [] : ['Other dates']), ...presets.map(({ label }) => label)]}
        value={preset?.label ?? 'Other dates'}
        onChange={({ currentTarget: { value } }) =>
          useReportChoice.setState({ dates: presets.find(({ label }) => label === value)?.dates ?? dates })
        }
      />
      {dayField('first', 'First day')}
      <span className="muted">to</span>
      {dayField('last', 'Last day')}
      {NARROWED.filter((field) => only[field] !== undefined).map((field) => {
        const text = `${DIMENSION_WORDS[field].heading} ${labelOf(only, field)}`;
        return (
          <Button
            key={field}
            size="compact-xs"
            variant="default"
            maw={260}
            aria-label={`Remove: ${text}`}
            rightSection={<X size={12} aria-hidden />}
            onClick={() => narrowReport({ [field]: undefined })}
          >
            <span className="clipped">{text}</span>
          </Button>
        );
      })}
      <SegmentedControl
        className="page-switch"
        size="xs"
        ml="auto"
        aria-label="Group by"
        data={DIMENSIONS.map((value) => ({ value, label: DIMENSION_WORDS[value].heading }))}
        value={dimension}
        onChange={(value) => useReportChoice.setState({ dimension: value })}
      />
    </div>
  );
}
