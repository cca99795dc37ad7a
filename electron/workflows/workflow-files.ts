// Reads and saves the workflow file itself.
import { isUtf8 } from 'node:buffer';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { messageOf, problem } from '../../shared/model/failure.ts';
import { MAX_WORKFLOW_BYTES } from '../../shared/model/workflow.ts';
import { ProjectFiles } from './project-files.ts';

export function requireWorkflowText(path: string): string {
  const bytes = new ProjectFiles(dirname(path)).read(path, MAX_WORKFLOW_BYTES);
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  throw problem('invalid', `${basename(path)} is not UTF-8 text.`, 'Save it with the encoding UTF-8.');
}

/** For the editor. Null if there is no such file. */
export function readWorkflowText(path: string): string | null {
  if (!/\.ya?ml$/i.test(path))
    throw problem(
      'invalid',
      `${basename(path)} is not a YAML file.`,
      'Choose a name that ends in .yaml.',
      'path',
    );
  return new ProjectFiles(dirname(path)).stat(path) ? requireWorkflowText(path) : null;
}

export function saveWorkflowText(path: string, text: string, replaces: string | null): void {
  const current = readWorkflowText(path);
  if (current !== replaces && current !== text && current !== null)
    throw problem(
      'refused',
      replaces === null
        ? `There is a file ${path} already.`
        : `${basename(path)} has been changed by another program.`,
      replaces === null ? 'Open it, or choose another name.' : 'Copy your changes, then open it again.',
    );
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch (error) {
    throw problem(
      'refused',
      `${path} could not be saved: ${messageOf(error)}.`,
      'Check the folder’s permissions and space.',
    );
  }
}
