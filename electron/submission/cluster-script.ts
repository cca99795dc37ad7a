import { quote } from '../../shared/format/shell.ts';
import { problem } from '../../shared/model/failure.ts';
import { MAX_SCRIPT_BYTES } from '../../shared/model/request.ts';
import { decodeScript } from '../../shared/model/script-text.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';

export async function readScriptOn({ link, record }: ClusterContext, file: string): Promise<string> {
  const { status, bytes } = await link.run({
    purpose: 'Read a script',
    script: `[ -f ${quote(file)} ] && head -c ${MAX_SCRIPT_BYTES + 1} ${quote(file)}`,
  });
  if (status === 0) return decodeScript(bytes, file);
  throw problem(
    'not-found',
    `There is no readable file ${file} on ${record.name}.`,
    'Check the path.',
    'path',
  );
}
