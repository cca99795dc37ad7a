import { createBirpc } from 'birpc';
import { rpcOptions, type Wire } from '../../shared/client.ts';
import {
  type CallName,
  type Channel,
  type ClientFunctions,
  contract,
  describeIssue,
  type Handlers,
} from '../../shared/contract.ts';
import { JobdeckError, problem, type Result, toFailure } from '../../shared/failure.ts';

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
export function openDoor(
  channel: Channel,
  makeHandlers: (client: ClientFunctions) => Handlers,
): ClientFunctions {
  const rpc = createBirpc<ClientFunctions, Wire>(
    { call: (name, input) => answer(handlers, name, input) },
    // A garbled message is dropped; it must not take the engine down.
    { ...rpcOptions(channel), eventNames: ['changed'], onGeneralError: () => true },
  );
  channel.onClose(() => rpc.$close());
  const client: ClientFunctions = {
    changed: (changes) => void rpc.changed(changes).catch(() => {}),
    // A client that has gone has declined.
    ask: (prompt) => rpc.ask(prompt).catch(() => null),
  };
  const handlers = makeHandlers(client);
  return client;
}
