import { join } from 'node:path';

/** Saved by LibreOffice 7.4. Its worksheets are Old (hidden), Plate 1, Plate 2 (active), Far, Noted, Merged and Empty. */
export const LIBREOFFICE_WORKBOOK = join(import.meta.dirname, '../fixtures/sheets/libreoffice.xlsx');
