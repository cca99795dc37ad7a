import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../../shared/api/contract.ts';
import { describeTransfer, isUnderWay, type Transfer } from '../../shared/model/files.ts';
import { printable, printNotice } from './output.ts';

const LOOK_MS = 250;
const ERASE_LINE = '\r\u001B[K';

/** Shows a transfer's progress on a terminal, and elsewhere only why it waits, until it has ended. */
export async function followTransfer(api: Api, started: Transfer): Promise<Transfer> {
  const { id, cluster, direction } = started;
  const { stderr } = process;
  const ended = api.waitForTransfer({ transfer: id });
  let transfer = started;
  let lastReason: string | null = null;
  try {
    while (isUnderWay(transfer)) {
      const line = printable(
        `${direction === 'upload' ? 'Uploading' : 'Downloading'}: ${describeTransfer(transfer)}`,
      );
      if (stderr.isTTY) stderr.write(ERASE_LINE + line.slice(0, (stderr.columns || 80) - 1));
      else if (transfer.reason && transfer.reason !== lastReason) printNotice(line);
      lastReason = transfer.reason;
      // Nobody else would ask for the second factor.
      if (transfer.reason && (await api.listClusters({ cluster }))[0]?.link === 'signed-out')
        await api.signIn({ cluster });
      transfer =
        (await Promise.race([ended, sleep(LOOK_MS, null, { ref: false })])) ??
        (await api.listTransfers({})).find((other) => other.id === id) ??
        (await ended);
    }
  } finally {
    ended.catch(() => {});
    if (stderr.isTTY) stderr.write(ERASE_LINE);
  }
  transfer.notes.forEach(printNotice);
  return transfer;
}
