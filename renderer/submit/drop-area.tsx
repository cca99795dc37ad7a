import { FileDown } from 'lucide-react';
import { type DragEvent, type ReactElement, type ReactNode, useState } from 'react';
import { Placeholder } from '../ui/placeholder.tsx';
import { inForm } from './draft-store.ts';
import { openDropped } from './opening.ts';

/** Takes files before the editor can, which would paste them. Dragged text is left to it. */
export function DropArea({ children }: { children: ReactNode }): ReactElement {
  const [isOver, setOver] = useState(false);
  const forFiles =
    (handle: (event: DragEvent) => void) =>
    (event: DragEvent): void => {
      if (!event.dataTransfer.types.includes('Files')) return;
      event.preventDefault();
      event.stopPropagation();
      handle(event);
    };
  return (
    <div
      className="view drop-area"
      onDragOverCapture={forFiles(() => setOver(true))}
      onDropCapture={forFiles(({ dataTransfer }) => {
        setOver(false);
        void inForm(() => openDropped([...dataTransfer.files]));
      })}
    >
      {children}
      {isOver && (
        <div className="drop-cover" onDragLeave={() => setOver(false)}>
          <Placeholder
            Icon={FileDown}
            title="Drop to open"
            text="A script, a CSV, TSV or xlsx sheet, or a template"
          />
        </div>
      )}
    </div>
  );
}
