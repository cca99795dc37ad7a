import { createBirpc } from 'birpc';
import type { Api, CallName, Channel, ClientFunctions } from './contract.ts';
import { JobdeckError, problem, type Result } from '../model/failure.ts';
import type { Prompt, PromptAnswer } from './prompt.ts';

/** The one function on the wire; the contract gives it its names and types. */
export interface Wire {
  call(name: CallName, input: unknown): Promise<Result<unknown>>;
}

/** `ClientFunctions` on the wire, where a prompt's signal becomes a message. */
export interface ClientWire extends Pick<ClientFunctions, 'changed'> {
  ask(prompt: Prompt, promptId: number): Promise<PromptAnswer>;
  withdraw(promptId: number): void;
}

export function engineGone(): JobdeckError {
  return problem(
    'engine-gone',
    'The Jobdeck engine stopped before it answered.',
    'Try again; no job has been lost.',
  );
}

/** The options both ends share. There is no time limit: a call may wait for a person or a job. */
export function rpcOptions(channel: Channel): {
  post: (message: string) => void;
  on: (listener: (message: string) => unknown) => void;
  serialize: (value: unknown) => string;
  deserialize: (message: string) => unknown;
  timeout: number;
} {
  return {
    post: (message) => channel.send(message),
    // A garbled message is dropped; it must not take either end down.
    on: (listener) => channel.onMessage((message) => void Promise.resolve(listener(message)).catch(() => {})),
    serialize: JSON.stringify,
    deserialize: JSON.parse,
    timeout: -1,
  };
}

export function createClient(channel: Channel, { changed, ask }: ClientFunctions): Api {
  const prompts = new Map<number, AbortController>();
  const functions: ClientWire = {
    changed,
    ask: (prompt, promptId) => {
      const withdrawn = new AbortController();
      prompts.set(promptId, withdrawn);
      return ask(prompt, withdrawn.signal).finally(() => prompts.delete(promptId));
    },
    withdraw: (promptId) => prompts.get(promptId)?.abort(),
  };
  const rpc = createBirpc<Wire, ClientWire>(functions, rpcOptions(channel));
  channel.onClose(() => {
    rpc.$close();
    prompts.forEach((withdrawn) => withdrawn.abort());
  });

  return apiOver(async (name, input) => {
    const result = await rpc.call(name, input).catch(() => Promise.reject(engineGone()));
    if (!result.ok) throw new JobdeckError(result.failure);
    return result.value;
  });
}

/**
 * Gives one function that makes any call the contract's names and types. It does not list them, as loading the
 * contract's schemas would take a command longer than its work. Without `then`, nothing mistakes it for a promise.
 */
export function apiOver(call: (name: CallName, input: never) => Promise<unknown>): Api {
  return new Proxy({} as Api, {
    get: (_, name) =>
      typeof name === 'string' && name !== 'then'
        ? (input: never) => call(name as CallName, input)
        : undefined,
  });
}
