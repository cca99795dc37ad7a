import { EventEmitter } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { Engine } from '../../electron/engine/engine.ts';
import { createClient } from '../../shared/api/client.ts';
import { randomKey } from '../../shared/model/request.ts';
import { scratchFolder } from './folders.ts';
import './pace.ts';

function channelEnd(events, hears, says) {
  return {
    send: (message) => queueMicrotask(() => events.emit(says, message)),
    onMessage: (listener) => events.on(hears, listener),
    onClose: (listener) => events.once('close', listener),
  };
}

/** A real engine with one client, over the real contract. It closes when the test ends, unless `closeWith` says otherwise. */
export function startEngine({
  folder = scratchFolder(),
  ask = async () => null,
  keychain,
  closeWith = onTestFinished,
} = {}) {
  const engine = Engine.open(folder, () => {}, keychain);
  const events = new EventEmitter();
  const changes = [];
  engine.attach(channelEnd(events, 'up', 'down'));
  const api = createClient(channelEnd(events, 'down', 'up'), {
    changed: (change) => changes.push(change),
    ask,
  });
  const close = async () => {
    events.emit('close');
    await engine.close();
  };
  closeWith(close);

  const show = (job) => api.showJob({ id: job.id });
  return {
    engine,
    api,
    folder,
    changes,
    close,
    show,
    submit: async (cluster, script, request = {}) =>
      (await api.submit({ cluster, key: randomKey(), request: { script, ...request } })).job,
    ended: (job) => api.waitForJob({ id: job.id }),
    /** Waits until the job's details match. */
    reaches: (job, expected) => expect.poll(() => show(job)).toMatchObject(expected),
    log: async (job, options = {}) =>
      Buffer.from((await api.readLog({ id: job.id, ...options })).base64, 'base64').toString(),
    cluster: async (cluster) => (await api.listClusters({ cluster }))[0],
  };
}

/** The failure of a call that must fail. */
export function failureOf(promise) {
  return promise.then(
    (value) => expect.unreachable(`It succeeded with ${JSON.stringify(value)}`),
    (error) => error.failure ?? Promise.reject(error),
  );
}
