import { useIntersection } from '@mantine/hooks';
import type { PDFDocumentProxy, RenderTask } from 'pdfjs-dist';
import { type ReactElement, type ReactNode, useEffect, useRef, useState } from 'react';
import { messageOf } from '../../shared/model/failure.ts';
import { Placeholder } from '../ui/placeholder.tsx';
import { openPdf } from './pdf-document.ts';

const MAX_PAGES = 500;
/** Of a page's longer side, on the canvas. */
const MAX_PIXELS = 4000;

interface PdfProps {
  base64: string;
  isSmall: boolean;
  onFault: (text: string) => void;
}

function describeFault(error: unknown): string {
  return error instanceof Error && error.name === 'PasswordException'
    ? 'This PDF needs a password. Download it to open it.'
    : `This PDF cannot be drawn, and may be incomplete: ${messageOf(error)}`;
}

/** Only a page in view holds pixels. */
function Page({
  pdf,
  number,
  isSmall,
  onFault,
}: Omit<PdfProps, 'base64'> & { pdf: PDFDocumentProxy; number: number }): ReactElement {
  const { ref, entry } = useIntersection();
  const isInView = entry?.isIntersecting ?? false;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [shape, setShape] = useState<number>();
  useEffect(() => {
    const target = canvas.current;
    if (!isInView || !target) return undefined;
    let isWanted = true;
    let drawing: RenderTask | undefined;
    const draw = async (): Promise<void> => {
      const page = await pdf.getPage(number);
      if (!isWanted) return;
      const { width, height } = page.getViewport({ scale: 1 });
      // Twice the screen's pixels shrink evenly; at other sizes thin lines and letters break up.
      const scale = Math.min(
        (2 * devicePixelRatio * target.clientWidth) / width,
        MAX_PIXELS / Math.max(width, height),
      );
      const viewport = page.getViewport({ scale });
      setShape(width / height);
      [target.width, target.height] = [viewport.width, viewport.height];
      drawing = page.render({ canvas: target, viewport });
      await drawing.promise;
    };
    draw().catch((error: unknown) => isWanted && onFault(describeFault(error)));
    return () => {
      isWanted = false;
      drawing?.cancel();
    };
  }, [pdf, number, isInView, onFault]);
  return (
    <span
      ref={ref}
      className="pdf-page"
      style={{ aspectRatio: isSmall ? undefined : (shape ?? Math.SQRT1_2) }}
    >
      {isInView && (
        <canvas ref={canvas} aria-label={isSmall ? undefined : `Page ${number} of ${pdf.numPages}`} />
      )}
    </span>
  );
}

export function PdfPages({ base64, isSmall, onFault }: PdfProps): ReactNode {
  const [pdf, setPdf] = useState<PDFDocumentProxy | null>(null);
  useEffect(() => {
    const [task, close] = openPdf(base64);
    let isWanted = true;
    task.promise.then(setPdf, (error: unknown) => isWanted && onFault(describeFault(error)));
    return () => {
      isWanted = false;
      setPdf(null);
      close();
    };
  }, [base64, onFault]);
  if (!pdf) return <Placeholder />;
  return (
    <>
      {Array.from({ length: isSmall ? 1 : Math.min(pdf.numPages, MAX_PAGES) }, (_, at) => (
        <Page key={at} number={at + 1} {...{ pdf, isSmall, onFault }} />
      ))}
      {!isSmall && pdf.numPages > MAX_PAGES && (
        <p className="muted">Download it to see the pages after these {MAX_PAGES}.</p>
      )}
    </>
  );
}
