// Opens a sheet into the draft. A workbook is kept until the page closes, so that another worksheet can be chosen.
import { create } from 'zustand';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { lastName } from '../../shared/model/files.ts';
import { isWorkbook, refuseLargeSheet, type WorksheetList } from '../../shared/model/sweep.ts';
import { api } from '../engine/engine-store.ts';
import { pickPaths } from '../files/file-picker.tsx';
import { changeDraft, showTab, useDraft } from './draft-store.ts';

interface SheetFile {
  fileName: string;
  base64: string;
  /** A dropped file does not tell where it lies. */
  path?: string;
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
  const { fileName, base64, path, draftId } = workbook;
  useWorkbook.setState({ workbook });
  // If this one is refused, the rows of another must not stay under its name.
  changeDraft({ sweepKind: 'sheet', sheet: null });
  const sheet = await api.readSheet({ fileName, base64, worksheet });
  if (useWorkbook.getState().workbook === workbook && useDraft.getState().id === draftId)
    changeDraft({
      sheet: {
        ...sheet,
        title: `${fileName}, worksheet “${worksheet}”`,
        source: path ? { path, worksheet } : undefined,
      },
    });
}

/** "Rows to run" stays. If it does not fit the new rows the checks say so, where clearing it would run them all. */
async function takeSheet(file: SheetFile): Promise<void> {
  const { fileName, base64, path } = file;
  const { worksheets = [], usual } = isWorkbook(fileName)
    ? await api.listWorksheets({ fileName, base64 })
    : {};
  if (worksheets.some(({ name }) => name !== usual))
    return chooseWorksheet({ ...file, worksheets, chosen: usual, draftId: useDraft.getState().id }, usual);
  const sheet = await api.readSheet({ fileName, base64 });
  useWorkbook.setState({ workbook: null });
  changeDraft({
    sweepKind: 'sheet',
    sheet: { ...sheet, title: fileName, source: path ? { path } : undefined },
  });
}

export async function openSheet(dropped: File): Promise<void> {
  refuseLargeSheet(dropped.size);
  // Before reading, which takes long enough for the user to have gone on to another tab.
  showTab('sweep');
  await takeSheet({ fileName: dropped.name, base64: await base64Of(dropped) });
}

export async function pickSheet(): Promise<void> {
  const { sheet, source } = useDraft.getState().draft;
  const [path] = await pickPaths({
    cluster: LOCAL_CLUSTER,
    choose: 'file',
    title: 'Open a sheet',
    confirmLabel: 'Open',
    start: sheet?.source?.path ?? (source?.side === 'computer' ? source.folder : undefined),
  });
  if (path) await takeSheet({ fileName: lastName(path), ...(await api.readComputerSheet({ path })) });
}
