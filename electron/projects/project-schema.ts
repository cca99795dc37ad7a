// jobdeck.yaml as people write it.
import { z } from 'zod';
import { codeSchema } from '../../shared/model/code-request.ts';
import type { YamlFormat } from '../yaml/source.ts';
import { line, mapOfKeys, oneOrMany, resourceShape } from '../yaml/values.ts';

const resources = z.strictObject(resourceShape, mapOfKeys);

const schema = z.strictObject(
  {
    cluster: line.nullish(),
    code: line.nullish(),
    links: oneOrMany(line)
      .nullish()
      .transform((links) => links ?? undefined)
      .pipe(codeSchema.shape.links),
    folder: line.nullish(),
    modules: oneOrMany(line).nullish(),
    resources: resources.nullish(),
  },
  mapOfKeys,
);

export type ProjectFile = z.output<typeof schema>;

export const PROJECT_FORMAT: YamlFormat<ProjectFile> = {
  noun: 'project',
  schema,
  keysAt: (path) =>
    path.length === 0
      ? { owner: 'a project', keys: Object.keys(schema.shape) }
      : { owner: 'the resources', keys: Object.keys(resources.shape) },
};
