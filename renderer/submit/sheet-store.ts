// Opens a sheet into the draft. A workbook is kept until the page closes, so that another worksheet can be chosen.
import { create } from 'zustand';
import { isWorkbook, refuseLargeSheet, type WorksheetList } from '../../shared/model/sweep.ts';
import { api } from '../engine/engine-store.ts';
import { changeDraft, showTab, useDraft } from './draft-store.ts';

interface SheetFile {
  fileName: string;
  base64: string;
}

interface Workbook extends SheetFile, Pick<WorksheetList, 'worksheets'> {
  draftId: string;
  chosen: string | undefined;
}

/** Only one that has worksheets to choose among. */
export const useWorkbook = create<{ workbook: Workbook | null }>(() => ({ workbook: null }));

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener('load', () => resolve((reader.result as string).replace(/^[^,]*,?/, '')));
    reader.addEventListener('error', () => reject(reader.error));
    reader.readAsDataURL(file);
  });
}

export async function chooseWorksheet(from: Workbook, worksheet: string | undefined): Promise<void> {
  const workbook = { ...from, chosen: worksheet };
  const { fileName, base64, draftId } = workbook;
  useWorkbook.setState({ workbook });
  // If this one is refused, the rows of another must not stay under its name.
  changeDraft({ sweepKind: 'sheet', sheet: null, only: '' });
  const sheet = await api.readSheet({ fileName, base64, worksheet });
  if (useWorkbook.getState().workbook === workbook && useDraft.getState().id === draftId)
    changeDraft({ sheet: { ...sheet, title: `${fileName}, worksheet “${worksheet}”` } });
}

export async function openSheet(opened: File): Promise<void> {
  refuseLargeSheet(opened.size);
  // Before reading, which takes long enough for the user to have gone on to another tab.
  showTab('sweep');
  const file = { fileName: opened.name, base64: await base64Of(opened) };
  const { worksheets = [], usual } = isWorkbook(opened.name) ? await api.listWorksheets(file) : {};
  if (worksheets.some(({ name }) => name !== usual))
    return chooseWorksheet({ ...file, worksheets, chosen: usual, draftId: useDraft.getState().id }, usual);
  const sheet = await api.readSheet(file);
  useWorkbook.setState({ workbook: null });
  changeDraft({ sweepKind: 'sheet', sheet: { ...sheet, title: opened.name }, only: '' });
}
