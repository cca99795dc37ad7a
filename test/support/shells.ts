import { eventually } from './lab-engine.ts';

/** A shell or command through the engine's calls, whose output is read as it comes. */
export async function openShell(api, place, options = {}) {
  const { shell, note } = await api.openShell({ place, ...options });
  const chunks = { stdout: [], stderr: [] };
  const output = (stream = 'stdout') => Buffer.concat(chunks[stream]);
  const ended = (async () => {
    for (;;) {
      const { status, ...streams } = await api.readShell({ shell });
      if (status !== undefined) return status;
      for (const [name, base64] of Object.entries(streams)) chunks[name].push(Buffer.from(base64, 'base64'));
    }
  })();
  ended.catch(() => {});
  return {
    shell,
    note,
    ended,
    output,
    type: (data) =>
      api.writeShell({ shell, base64: data === null ? null : Buffer.from(data).toString('base64') }),
    shows: (pattern) =>
      eventually(() => {
        if (!pattern.test(output().toString())) throw new Error(`No ${pattern} in: ${output().toString()}`);
      }, 60_000),
  };
}

export async function execute(api, place, command, input = '') {
  const program = await openShell(api, place, { command });
  await program.type(input);
  await program.type(null);
  const status = await program.ended;
  return {
    status,
    bytes: program.output(),
    stdout: String(program.output()),
    stderr: String(program.output('stderr')),
  };
}

export const TERMINAL = { terminal: { rows: 30, columns: 100 } };
