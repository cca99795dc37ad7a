// Directives that decide a field without giving it a value, such as a range of nodes.
import type { ResourceField, Resources } from '../../shared/model/request.ts';
import type { ScriptReading } from '../../shared/model/script-reading.ts';

/** A directive, and the fields that it has a say in. */
export type Influence = [words: string, fields: readonly ResourceField[]];

/** For a reading: the fields that these directives decide, and that `resources` has no value for. */
export function setBy(resources: Resources, influences: Influence[]): Pick<ScriptReading, 'setBy'> {
  const unread = influences.flatMap(([words, fields]) =>
    fields.filter((field) => resources[field] === undefined).map((field) => ({ field, words })),
  );
  const entries = [...Map.groupBy(unread, ({ field }) => field)].map(([field, all]) => [
    field,
    all.map(({ words }) => words).join(' '),
  ]);
  return entries.length > 0 ? { setBy: Object.fromEntries(entries) } : {};
}
