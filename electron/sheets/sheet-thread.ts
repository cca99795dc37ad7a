import { serve } from '../threads/calls.ts';
import { parseSheet, parseWorksheetList } from './parse.ts';
import { parsePreview } from './preview.ts';

const functions = { parseSheet, parseWorksheetList, parsePreview };
export type SheetFunctions = typeof functions;

serve(() => functions);
