import { Button } from '@mantine/core';
import { Plus, X } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { IconButton } from '../ui/icon-button.tsx';

interface RowListProps<Row> {
  title: string;
  hint: string;
  /** What one row is. */
  noun: string;
  headings?: string[];
  rows: Row[];
  onChange: (rows: Row[]) => void;
  addLabel: string;
  onAdd: () => void;
  /** `place` names the row for its inputs' labels, such as `variable 2`. */
  renderRow: (row: Row, change: (change: Partial<Row>) => void, place: string) => ReactNode;
}

/** Rows of inputs that can be added and removed. */
export function RowList<Row>(props: RowListProps<Row>): ReactElement {
  const { title, hint, noun, headings, rows, onChange, addLabel, onAdd, renderRow } = props;
  return (
    <section className="row-list" aria-label={title}>
      <h3>{title}</h3>
      <p className="muted form-hint">{hint}</p>
      {headings && rows.length > 0 && (
        <div className="row-headings" aria-hidden>
          {headings.map((heading) => (
            <span key={heading}>{heading}</span>
          ))}
        </div>
      )}
      {rows.map((row, position) => (
        <div key={position}>
          {renderRow(
            row,
            (change) => onChange(rows.with(position, { ...row, ...change })),
            `${noun} ${position + 1}`,
          )}
          <IconButton
            Icon={X}
            label={`Remove ${noun} ${position + 1}`}
            onClick={() => onChange(rows.toSpliced(position, 1))}
          />
        </div>
      ))}
      <Button size="xs" variant="default" leftSection={<Plus size={14} aria-hidden />} onClick={onAdd}>
        {addLabel}
      </Button>
    </section>
  );
}
