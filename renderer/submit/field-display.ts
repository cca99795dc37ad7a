// What a field shows: what was typed, what the script says, or who decides it.
import { resourceText } from '../../shared/model/carry-over.ts';
import { PROJECT_FILE } from '../../shared/model/project.ts';
import { alternativesTo } from '../../shared/model/resource-fields.ts';
import type { FieldReading } from '../../shared/model/script-reading.ts';
import { projectValue } from './draft-project.ts';
import { scriptValue } from './draft-request.ts';
import { type Draft, type Fillable, slotOf } from './draft.ts';
import { echoFor, textOf } from './field-values.ts';

export const SET_BY_SCRIPT = 'Set by the script';
const SET_BY_OPTIONS = 'Set by the options';

export interface FieldDisplay {
  value: string;
  /** What applies while the field is empty, if not the scheduler's default. */
  placeholder?: string;
  description: string;
}

export function displayOf(field: Fillable, draft: Draft, family: string, fields: FieldReading): FieldDisplay {
  const [{ typed }, { script, byOptions, rounded }] = [draft, fields];
  const resource = field === 'name' || field === 'workdir' ? null : field;
  const own = typed[slotOf(field, family)];
  const value = scriptValue(field, typed, script);
  const written = value === undefined ? undefined : textOf(field, value);
  const native = script?.isNative ? script : null;
  const words = resource && native?.setBy?.[resource];

  if (own?.trim()) {
    const granted = resource && rounded[resource];
    const echo =
      resource && granted ? `= ${resourceText(resource, granted)} (rounded up)` : echoFor(field, own);
    const said = written ?? words;
    return {
      value: own,
      description: [echo, said && said !== own && `The script says ${said}`].filter(Boolean).join('\n'),
    };
  }
  // Another scheduler's directive is translated into the request itself, which beats the options.
  if (!native && written !== undefined)
    return {
      value: own ?? written,
      description: own === undefined ? 'From the script' : `The script says ${written}`,
    };
  const empty = (placeholder?: string, description = ''): FieldDisplay => ({
    value: own ?? '',
    placeholder,
    description,
  });
  if (resource && byOptions[resource]) return empty(SET_BY_OPTIONS, byOptions[resource]);
  if (written !== undefined)
    return { value: own ?? written, placeholder: written, description: 'From the script' };
  const usual = own === undefined ? projectValue(field, draft, fields) : undefined;
  if (usual !== undefined) return { value: textOf(field, usual), description: `From ${PROJECT_FILE}` };
  const others = alternativesTo(field);
  if (others.some((other) => typed[other]?.trim())) return empty('Not used');
  if (words) return empty(SET_BY_SCRIPT, words);
  const isOtherSet = (other: (typeof others)[number]): unknown =>
    byOptions[other] ??
    native?.setBy?.[other] ??
    scriptValue(other, typed, script) ??
    (typed[other] === undefined && projectValue(other, draft, fields));
  return empty(others.some(isOtherSet) ? 'Not used' : undefined);
}
