import { z } from 'zod';
import { pathSchema, staysInside } from './files.ts';

const pathInside = pathSchema
  .transform((path) => path.replace(/^(\.\/)+|\/+$/g, ''))
  .refine(
    (path) => staysInside(path) && !/\p{Cc}/u.test(path),
    'must be a path inside the project, such as data or runs/checkpoints',
  );

/** With this in a request, `workdir` names the project's folder on the cluster, and the job runs in a folder below it. */
export const codeSchema = z.strictObject({
  side: z.enum(['computer', 'cluster']),
  folder: pathSchema,
  /** These are not copied. In the job's folder each is a link to the same path in the project's folder on the cluster. */
  links: z
    .array(pathInside.refine((path) => !/[*?]/.test(path), 'must be whole files or folders, without * or ?'))
    .max(100, 'must be at most 100 paths')
    .default([]),
  /** Where in its copy the job runs; by default at the top. */
  subfolder: pathInside.optional(),
});

export type CodeRequest = z.output<typeof codeSchema>;
