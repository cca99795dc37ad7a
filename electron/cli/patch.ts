// Writes a diff as git does, so that `git apply` takes it.
import type { FileDiff } from '../../shared/model/code.ts';

export function patchOf({ path, status, modes: [before, after], hunks, note }: FileDiff): string {
  const quoted = (side: string): string =>
    path.includes('"') ? JSON.stringify(`${side}/${path}`) : `${side}/${path}`;
  const [old, current] = [
    status === 'added' ? '/dev/null' : quoted('a'),
    status === 'removed' ? '/dev/null' : quoted('b'),
  ];
  const end = path.includes(' ') ? '\t' : '';
  const modeLines =
    status === 'changed'
      ? before === after
        ? []
        : [`old mode ${before}`, `new mode ${after}`]
      : [status === 'added' ? `new file mode ${after}` : `deleted file mode ${before}`];
  // Git refuses to apply this line, rather than leave the file as it was.
  const body = note
    ? `Binary files ${old} and ${current} differ\n`
    : hunks && `--- ${old}${end}\n+++ ${current}${end}\n${hunks}`;
  if (modeLines.length === 0 && body === '') return '';
  return [`diff --git ${quoted('a')} ${quoted('b')}`, ...modeLines, body].join('\n');
}
