import { serve } from '../threads/calls.ts';
import { parseSheet, parseWorksheetList } from './parse.ts';

const functions = { parseSheet, parseWorksheetList };
export type SheetFunctions = typeof functions;

serve(() => functions);
