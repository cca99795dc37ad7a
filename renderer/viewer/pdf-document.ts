// Opens a PDF for drawing only: PDF.js's scripting, forms and links are never loaded.
import { getDocument, type PDFDocumentLoadingTask, PDFWorker } from 'pdfjs-dist/legacy/build/pdf.mjs';
// oxlint-disable-next-line import/default -- with ?url, Vite gives the file’s address
import workerUrl from 'pdfjs-dist/legacy/build/pdf.worker.min.mjs?url';
import dingbatsUrl from 'pdfjs-dist/standard_fonts/FoxitDingbats.pfb?url';
import symbolUrl from 'pdfjs-dist/standard_fonts/FoxitSymbol.pfb?url';
import { fromBase64 } from '../../shared/format/base64.ts';

/** R's plots use these two without embedding them. The system has stand-ins for the other standard fonts. */
const FONT_URLS = new Map([
  ['FoxitDingbats.pfb', dingbatsUrl],
  ['FoxitSymbol.pfb', symbolUrl],
]);

class BundledFonts {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const url = FONT_URLS.get(filename);
    if (!url) throw new Error(`${filename} is not part of Jobdeck.`);
    return new Uint8Array(await (await fetch(url)).arrayBuffer());
  }
}

/** Each has a worker of its own, which ends with it, so a PDF that never finishes holds up no other. */
export function openPdf(base64: string): [task: PDFDocumentLoadingTask, close: () => void] {
  const port = new Worker(workerUrl, { type: 'module' });
  const task = getDocument({
    data: fromBase64(base64),
    worker: PDFWorker.create({ port }),
    BinaryDataFactory: BundledFonts,
    // The content policy allows no WebAssembly.
    useWasm: false,
    enableXfa: false,
  });
  const close = (): void => {
    void task.destroy().catch(() => {});
    // A busy worker would never answer that, so it is only given a moment to let its fonts go.
    setTimeout(() => port.terminate(), 1000);
  };
  return [task, close];
}
