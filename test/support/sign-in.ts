import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { failureOf, startEngine } from './engine.ts';
import { startSshd } from './sshd.ts';

export const TRANSPORTS = ['builtin', 'openssh'];
export const TRUST = { answers: [] };

/** Sealed by turning the text round, which is enough to tell it from plain text. */
export const keychain = {
  isAvailable: async () => true,
  encrypt: async (secret) => Buffer.from(secret).reverse().toString('base64'),
  decrypt: async (sealed) => ({
    secret: Buffer.from(sealed, 'base64').reverse().toString(),
    isExposed: false,
  }),
};

/** An engine whose user gives `replies` in turn, and then declines. A reply is text, a whole answer, or a function giving either. */
export function userOf(onTestFinished, server, transport, options = {}) {
  const prompts = [];
  const replies = [];
  const ask = async (prompt, withdrawn) => {
    prompts.push(prompt);
    const next = replies.shift() ?? null;
    const reply = typeof next === 'function' ? await next(withdrawn) : next;
    return typeof reply === 'string' ? { answers: [reply] } : reply;
  };
  const app = startEngine({ ask, closeWith: onTestFinished, ...options });
  const add = (given = [], { connection, ...settings } = {}) => {
    replies.splice(0, replies.length, ...given);
    return app.api.addCluster({
      name: 'site',
      scheduler: 'direct',
      settings: { connection: { ...server.connection, transport, ...connection }, ...settings },
    });
  };
  return {
    ...app,
    prompts,
    replies,
    add,
    failToAdd: (...args) => failureOf(add(...args)),
    link: async () => (await app.cluster('site')).link,
    /** Everything that is stored, and all that the Activity view shows. */
    async everythingKept() {
      const { entries } = await app.api.activity({});
      const commands = await Promise.all(entries.map(({ id }) => app.api.activityCommand({ entry: id })));
      const files = readdirSync(app.folder, { withFileTypes: true }).filter(
        (file) => file.isFile() && file.name !== 'engine.lock',
      );
      return [
        JSON.stringify(entries),
        ...commands,
        ...files.map(({ name }) => readFileSync(join(app.folder, name), 'latin1')),
      ].join('\n');
    },
  };
}

export async function serverAndUser({ onTestFinished }, transport, serverOptions, userOptions) {
  const server = await startSshd(onTestFinished, serverOptions);
  return { server, user: userOf(onTestFinished, server, transport, userOptions) };
}
