// Terminals and single commands. Each lasts until it ends, is closed, or the client that opened it goes.
import { z } from 'zod';
import { anyText, singleLine, wholeNumber } from '../model/value-schemas.ts';
import { cluster, id, returns } from './call.ts';

const size = z.strictObject({ rows: wholeNumber(1, 2000), columns: wholeNumber(1, 2000) });

const place = z.union([
  /** The login node. Without a folder, the home folder. */
  z.strictObject({ cluster, folder: anyText.optional() }),
  /** Inside a running job, or else in its working folder on the login node. */
  z.strictObject({ id, task: z.int().min(0).optional(), isInside: z.boolean() }),
]);

export type TerminalSize = z.output<typeof size>;
export type ShellPlace = z.output<typeof place>;

export interface OpenedShell {
  shell: number;
  /** What the user should know about where it runs. */
  note: string | null;
}

/** The streams are in base64. */
export interface ShellOutput {
  stdout: string;
  stderr: string;
  /** Only in the last one. Null if the connection was lost. */
  status?: number | null;
}

const shell = z.int();

export const shellContract = {
  /** Without a command it is the user's own shell. It must not be sent twice, as the command would run twice. */
  openShell: returns<OpenedShell>()({
    place,
    command: z.tuple([singleLine], anyText).optional(),
    terminal: size.optional(),
  }),
  /** Waits until there is something to tell. */
  readShell: returns<ShellOutput>()({ shell }),
  /** Returns once there is room for more. Null ends the input. */
  writeShell: returns<null>()({ shell, base64: z.string().nullable() }),
  resizeShell: returns<null>()({ shell, terminal: size }),
  closeShell: returns<null>()({ shell }),
};
