// What is typed into the dialog for a new session, and the request that it makes.
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { fitTo } from '../../shared/model/carry-over.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { JobRequestInput, Resources } from '../../shared/model/request.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import { parameterVariables, type Template } from '../../shared/model/template.ts';
import { textOf, valueOf } from '../submit/field-values.ts';
import { optionalText } from '../ui/typed-values.ts';

export const OFFERED = ['walltimeSeconds', 'cpus', 'memoryMb', 'gpus', 'queue', 'account'] as const;

export interface SessionForm extends Record<
  (typeof OFFERED)[number] | 'workdir' | 'activate' | 'modules',
  string
> {
  /** Of the template's parameters. */
  values: Record<string, string>;
}

interface Remembered {
  cluster: string | null;
  kind: string | null;
  /** What was last started, by `slotOf`. */
  forms: Record<string, SessionForm>;
}

/** Most people start the same session every day. */
export const useLastSessions = create<Remembered>()(
  persist((): Remembered => ({ cluster: null, kind: null, forms: {} }), { name: 'sessions' }),
);

export const slotOf = (cluster: Cluster, kind: Template): string => `${cluster.name}/${kind.name}`;

export function formOf({ request }: Template): SessionForm {
  const texts = OFFERED.map((field) => [field, textOf(field, request.resources[field] ?? '')]);
  return {
    ...(Object.fromEntries(texts) as Record<(typeof OFFERED)[number], string>),
    workdir: request.workdir ?? '',
    activate: request.session?.activate ?? '',
    modules: request.modules.join(' '),
    values: {},
  };
}

/** Throws for a field that cannot be read. */
export function requestOf({ scheduler }: Cluster, kind: Template, form: SessionForm): JobRequestInput {
  const { request, parameters } = kind;
  const shown = OFFERED.filter((field) => scheduler.fields[field]);
  const typed: Resources = Object.fromEntries(shown.map((field) => [field, valueOf(field, form[field])]));
  const kept = Object.fromEntries(Object.entries(request.resources).filter(([field]) => !(field in typed)));
  return fitTo(scheduler, {
    ...request,
    name: request.name ?? kind.name,
    workdir: optionalText(form.workdir),
    resources: overrideResources(kept, typed),
    modules: form.modules.split(/[\s,]+/).filter(Boolean),
    environment: [
      ...request.environment.filter(({ name }) => !parameters.some((parameter) => parameter.name === name)),
      ...parameterVariables(parameters, form.values),
    ],
    session: { ...request.session, activate: optionalText(form.activate) },
  }).request;
}
