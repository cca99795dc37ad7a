import { createBirpc } from 'birpc';
import { type ClientWire, rpcOptions, type Wire } from '../../shared/api/client.ts';
import {
  type CallName,
  type Channel,
  type ClientFunctions,
  contract,
  describeIssue,
  type Handlers,
} from '../../shared/api/contract.ts';
import { JobdeckError, problem, type Result, toFailure } from '../../shared/model/failure.ts';

async function answer(handlers: Handlers, name: CallName, input: unknown): Promise<Result<unknown>> {
  try {
    if (!Object.hasOwn(contract, name)) {
      throw problem(
        'invalid',
        `The running engine does not know the call “${name}”.`,
        'It may be an older version: run `jobdeck quit` and try again.',
      );
    }
    const parsed = contract[name].input.safeParse(input);
    if (!parsed.success) return { ok: false, failure: describeIssue(parsed.error) };
    const handler = handlers[name] as (input: unknown) => unknown;
    return { ok: true, value: await handler(parsed.data) };
  } catch (error) {
    if (!(error instanceof JobdeckError)) console.error(`The call ${name} failed:`, error);
    return { ok: false, failure: toFailure(error) };
  }
}

/** Serves the contract on one channel. Input is validated here, and failures leave as data. */
export function serveRpc(
  channel: Channel,
  makeHandlers: (client: ClientFunctions) => Handlers,
): ClientFunctions {
  const rpc = createBirpc<ClientWire, Wire>(
    { call: (name, input) => answer(handlers, name, input) },
    { ...rpcOptions(channel), eventNames: ['changed', 'withdraw'] },
  );
  channel.onClose(() => rpc.$close());
  let lastPromptId = 0;
  const client: ClientFunctions = {
    changed: (changes) => void rpc.changed(changes).catch(() => {}),
    ask: (prompt, withdrawn) => {
      const promptId = ++lastPromptId;
      withdrawn.addEventListener('abort', () => void rpc.withdraw(promptId).catch(() => {}));
      // A client that has gone has declined.
      return rpc.ask(prompt, promptId).catch(() => null);
    },
  };
  const handlers = makeHandlers(client);
  return client;
}
