import './charts.css';
import { ChartColumn, Table2 } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import { IconButton } from '../ui/icon-button.tsx';
import { Placeholder } from '../ui/placeholder.tsx';

/** A bar or a point: its text, and what a click on it opens. */
export interface Mark {
  label: string;
  value: string;
  open: () => void;
}

export const CHART = {
  responsive: true,
  style: { width: '100%', height: '100%' },
  margin: { top: 8, right: 18 },
};
export const TOOLTIP = { content: MarkTip, cursor: { fill: 'var(--hover)' }, isAnimationActive: false };

const COMPACT = new Intl.NumberFormat(undefined, { notation: 'compact', maximumFractionDigits: 1 });
export const compact = (value: number): string => COMPACT.format(value);

export function openMark({ payload }: { payload?: Mark }): void {
  payload?.open();
}

function MarkTip({ payload }: { payload?: readonly { payload?: Mark }[] }): ReactNode {
  const mark = payload?.[0]?.payload;
  return (
    mark && (
      <div className="chart-tip">
        <b>{mark.label}</b>
        <p className="muted">{mark.value}</p>
      </div>
    )
  );
}

/** Stripes tell marks apart where colour does not. Every chart of a view refers to these. */
export function Stripes(): ReactElement {
  return (
    <svg className="stripes" aria-hidden>
      {['problems', 'missing', 'waiting'].map((kind) => (
        <pattern
          key={kind}
          id={`stripes-${kind}`}
          width={5}
          height={5}
          patternUnits="userSpaceOnUse"
          patternTransform="rotate(45)"
        >
          <rect width={5} height={5} fill={`var(--chart-${kind})`} />
          <rect width={1.5} height={5} fill="var(--surface)" opacity={0.75} />
        </pattern>
      ))}
    </svg>
  );
}

export function Key({
  label,
  fill,
  shape,
}: {
  label: string;
  fill: string;
  shape?: ReactNode;
}): ReactElement {
  return (
    <span className="chart-key">
      <svg width={10} height={10} fill={fill} aria-hidden>
        {shape ?? <rect width={10} height={10} rx={2} />}
      </svg>
      {label}
    </span>
  );
}

interface ChartCardProps {
  title: string;
  summary: ReactNode;
  control?: ReactNode;
  /** Null while they are being counted. */
  marks: Mark[] | null;
  emptyText: string;
  footer?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** Every chart is also a list of its marks, which the keyboard and a screen reader can follow to their jobs. */
export function ChartCard({
  title,
  summary,
  control,
  marks,
  emptyText,
  footer,
  className = '',
  children,
}: ChartCardProps): ReactElement {
  const [isList, setList] = useState(false);
  let body = <div className="plot">{children}</div>;
  if (!marks?.length) body = marks ? <Placeholder Icon={ChartColumn} text={emptyText} /> : <Placeholder />;
  else if (isList)
    body = (
      <ul className="line-list scrolls">
        {marks.map(({ label, value, open }, position) => (
          <li key={position}>
            <button type="button" className="plain-button line" onClick={open}>
              <span className="clipped">{label}</span> <span className="muted numeric">{value}</span>
            </button>
          </li>
        ))}
      </ul>
    );
  return (
    <section className={`card panel ${className}`} aria-label={title}>
      <header>
        <div>
          <h2 className="clipped">{title}</h2>
          <p className="muted clipped">{summary}</p>
        </div>
        {control}
        <IconButton
          Icon={isList ? ChartColumn : Table2}
          label={isList ? 'Show as a chart' : 'Show as a list'}
          onClick={() => setList(!isList)}
        />
      </header>
      {body}
      <footer className="muted">{Boolean(marks?.length) && footer}</footer>
    </section>
  );
}
