/** A plain process's log path holds no placeholders. */
export function expandLogPattern(path: string): string {
  return path;
}
