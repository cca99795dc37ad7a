// The linter's rule that holds the source to import-rules.mjs.
import { dirname, relative, resolve, sep } from 'node:path';
import { IMPORT_RULES } from './import-rules.mjs';

/** @typedef {{ source?: { value?: unknown } | null }} Import */
/** @typedef {{ cwd: string, filename: string, report(problem: { node: Import, message: string }): void }} Context */

/** `electron/jobs/retry.ts` has the top `electron` and the folder `jobs`. @param {string[]} path */
function placeOf([top = '', ...rest]) {
  return { top, folder: rest.length > 1 ? String(rest[0]) : '.' };
}

/** @param {string[]} path @returns {string | undefined} */
function driverOf([top, folder, driver, ...rest]) {
  return top === 'electron' && folder === 'schedulers' && rest.length > 0 ? driver : undefined;
}

/** @param {string[]} file @param {string} name */
function mayUsePackage(file, name) {
  const { top, folder } = placeOf(file);
  const rules = IMPORT_RULES[top];
  return [...(rules?.packages ?? []), ...(rules?.folders[folder]?.packages ?? [])].some(
    (allowed) => name === allowed || name.startsWith(`${allowed}/`),
  );
}

/** @param {string[]} file @param {string[]} target */
function mayUseFile(file, target) {
  const [from, to] = [placeOf(file), placeOf(target)];
  if (driverOf(target) && driverOf(target) !== driverOf(file))
    return file.join('/') === 'electron/schedulers/registry.ts';
  if (to.top !== from.top)
    return to.top === 'shared' || (from.top === 'electron' && to.top === 'package.json');
  const folders = IMPORT_RULES[from.top]?.folders ?? {};
  const order = Object.keys(folders);
  const isBelow = order.indexOf(to.folder) > order.indexOf(from.folder);
  return (
    to.folder === from.folder || (isBelow && Boolean(folders[from.folder]?.folders?.includes(to.folder)))
  );
}

/** @param {Context} context */
function create(context) {
  /** @param {string} path */
  const partsOf = (path) => relative(context.cwd, path).split(sep);
  const file = partsOf(context.filename);
  /** @param {Import} node */
  const check = (node) => {
    if (!node.source) return;
    const name = String(node.source.value);
    const isAllowed = name.startsWith('.')
      ? mayUseFile(file, partsOf(resolve(dirname(context.filename), name)))
      : mayUsePackage(file, name);
    if (!isAllowed)
      context.report({
        node,
        message: `${file.slice(0, -1).join('/')}/ may not import “${name}”. See build/import-rules.mjs.`,
      });
  };
  return {
    ImportDeclaration: check,
    ImportExpression: check,
    ExportAllDeclaration: check,
    ExportNamedDeclaration: check,
    TSImportType: check,
  };
}

export default { meta: { name: 'jobdeck' }, rules: { imports: { create } } };
