import { Button, NativeSelect, SegmentedControl, Textarea, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { FileSpreadsheet, FlaskConical, Grid3x3 } from 'lucide-react';
import { type CSSProperties, type ReactElement, useMemo, useState } from 'react';
import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { rowCommand, type Sheet } from '../../shared/model/sweep.ts';
import { plural } from '../../shared/format/words.ts';
import { CopyIconButton } from '../ui/icon-button.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import { argumentsOf } from './draft-request.ts';
import { changeDraft, inForm, useDraft } from './draft-store.ts';
import type { Draft } from './draft.ts';
import { useDraftField } from './form-field.ts';
import { chooseWorksheet, pickSheet, useWorkbook } from './sheet-store.ts';
import { submitDraft, TRIAL_ROWS, useSubmitting } from './submitting.ts';

const KINDS: { value: Draft['sweepKind']; label: string }[] = [
  { value: 'none', label: 'One job' },
  { value: 'grid', label: 'Grid' },
  { value: 'list', label: 'List' },
  { value: 'sheet', label: 'Sheet' },
];

const HINTS = {
  none: 'Run the script once for each combination of parameters, or each row of a sheet. Every value reaches it as a variable.',
  grid: 'Every combination of the values becomes a task.',
  list: 'The first values make one task, the second values the next, and so on.',
  sheet: 'Open or drop a CSV, TSV or xlsx file. Each row becomes a task, and each column a variable.',
};

function SheetButton(): ReactElement {
  const { mutate, isPending } = useMutation({ mutationFn: () => inForm(pickSheet) });
  return (
    <Button
      size="xs"
      variant="default"
      loading={isPending}
      leftSection={<FileSpreadsheet size={14} aria-hidden />}
      onClick={() => mutate()}
    >
      Open sheet…
    </Button>
  );
}

function WorksheetSelect(): ReactElement | null {
  const workbook = useWorkbook((state) => state.workbook);
  const draftId = useDraft((state) => state.id);
  if (workbook?.draftId !== draftId) return null;
  const options = workbook.worksheets.map(({ name, isHidden }) => ({
    value: name,
    label: isHidden ? `${name} (hidden)` : name,
  }));
  return (
    <NativeSelect
      size="xs"
      className="worksheet-select"
      label="Worksheet"
      data={workbook.chosen === undefined ? [{ value: '', label: '', disabled: true }, ...options] : options}
      value={workbook.chosen ?? ''}
      onChange={({ currentTarget: { value } }) => void inForm(() => chooseWorksheet(workbook, value))}
    />
  );
}

/** In characters, judged by the first rows. The first column holds the row's number. */
function columnWidths({ columns, rows }: Sheet): number[] {
  const sample = [columns, ...rows.slice(0, 100)];
  const longest = (column: number): number => Math.max(...sample.map((cells) => cells[column]!.length));
  return [`${rows.length}`.length + 6, ...columns.map((_, column) => Math.min(48, longest(column) + 6))];
}

function Rows({ sheet }: { sheet: Sheet }): ReactElement {
  const { columns, rows } = sheet;
  const { fileName, args } = useDraft((state) => state.draft);
  const [wanted, setWanted] = useState(1);
  const chosen = Math.min(wanted, rows.length);
  const command = rowCommand(sheet, chosen, [`./${fileName ?? 'script'}`, ...argumentsOf(args)]);
  const widths = columnWidths(sheet);
  const numbers = useMemo(() => rows.map((_, position) => position + 1), [rows]);
  return (
    <div
      className="sweep-rows"
      style={{ '--characters': widths.reduce((sum, width) => sum + width) } as CSSProperties}
    >
      <VirtualTable
        label="Rows"
        header={['Row', ...columns].map((name, position) => (
          <th key={position} title={name} style={{ width: `${widths[position]}ch` }}>
            {name}
          </th>
        ))}
        rows={numbers}
        renderRow={(row) => (
          <tr
            key={row}
            aria-rowindex={row + 1}
            data-open={row === chosen || undefined}
            onClick={() => setWanted(row)}
          >
            <td>
              <button
                type="button"
                className="plain-button muted numeric"
                aria-label={`Command of row ${row}`}
              >
                {row}
              </button>
            </td>
            {rows[row - 1]!.map((cell, column) => (
              <td key={column} title={cell}>
                {cell}
              </td>
            ))}
          </tr>
        )}
      />
      <section className="row-command" aria-label="Row’s command">
        <span className="muted numeric">Row {chosen}</span>
        <code>{command}</code>
        <CopyIconButton text={command} what="the row’s command" />
      </section>
    </div>
  );
}

function Scope({ rowCount, scheduler }: { rowCount: number; scheduler: SchedulerInfo }): ReactElement {
  const field = useDraftField();
  const { isBusy, options } = useSubmitting();
  return (
    <div className="sweep-scope">
      <TextInput size="xs" label="Rows to run" placeholder={`1-${rowCount}`} {...field('only')} />
      <TextInput
        size="xs"
        label="Most at once"
        placeholder="No limit"
        inputMode="numeric"
        {...field('throttle')}
      />
      {rowCount > TRIAL_ROWS && (
        <Button
          size="xs"
          variant="default"
          loading={isBusy && options.isTrial}
          leftSection={<FlaskConical size={14} aria-hidden />}
          onClick={() => void submitDraft(scheduler, { isTrial: true })}
        >
          Try the first {TRIAL_ROWS}
        </Button>
      )}
    </div>
  );
}

/** `sheet` is null while there are no rows, or none that can be read. */
export function SweepPanel({
  sheet,
  scheduler,
}: {
  sheet: Sheet | null;
  scheduler: SchedulerInfo;
}): ReactElement {
  const kind = useDraft(({ draft }) => draft.sweepKind);
  const title = useDraft(({ draft }) => draft.sheet?.title);
  const field = useDraftField();
  const isTyped = kind === 'grid' || kind === 'list';
  return (
    <>
      <div className="sweep-source">
        <div>
          <SegmentedControl
            size="xs"
            aria-label="Kind of sweep"
            data={KINDS}
            value={kind}
            onChange={(sweepKind) => changeDraft({ sweepKind })}
          />
          {kind === 'sheet' && <WorksheetSelect />}
          {!isTyped && <SheetButton />}
        </div>
        {isTyped && (
          <Textarea
            aria-label="Parameters"
            className="code-input"
            placeholder={'rate = 0.1, 0.01, 0.001\nseed = 1..3'}
            autosize
            minRows={2}
            maxRows={6}
            {...field('grid', undefined, HINTS[kind])}
            name="sweep"
          />
        )}
        {kind === 'sheet' && sheet && (
          <p className="form-hint">
            <strong>{title}</strong>{' '}
            <span className="muted">
              {[`${plural(sheet.rows.length, 'row')}.`, ...sheet.notes].join(' ')}
            </span>
          </p>
        )}
      </div>
      {sheet ? (
        <>
          <Rows sheet={sheet} />
          <Scope rowCount={sheet.rows.length} scheduler={scheduler} />
        </>
      ) : (
        !isTyped && <Placeholder Icon={kind === 'none' ? Grid3x3 : FileSpreadsheet} text={HINTS[kind]} />
      )}
    </>
  );
}
