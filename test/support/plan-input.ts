import { requestSchema } from '../../shared/model/request.ts';

export const scriptWith = (directives) => `#!/bin/bash\n${directives}\ntrue\n`;

/** What the engine gives a driver's `plan`. Whatever is not named here goes into the request. */
export function planInput(
  script,
  {
    array = null,
    after = [],
    traits = {},
    version = '',
    submitFrom = '/data',
    directory = '/jobs/a/1',
    ...given
  } = {},
) {
  const request = requestSchema.parse({ script, ...given });
  return {
    request,
    resources: request.resources,
    target: { user: 'grace', server: null, version, traits },
    token: '0123456789abcdef-1',
    folder: '/jobs/a',
    directory,
    workdir: request.workdir ?? submitFrom,
    wrapperPath: `${directory}/wrapper.sh`,
    scriptPath: '/jobs/a/script',
    array,
    after,
  };
}
