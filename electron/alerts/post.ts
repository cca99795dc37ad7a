// Calls the address, from this computer or from the login node. No result names the address.
import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { commandLine } from '../../shared/format/shell.ts';
import { errorCode, messageOf } from '../../shared/model/failure.ts';
import type { CallResult } from '../../shared/model/webhook.ts';
import { type ClusterContext, rootFolder } from '../jobs/cluster-context.ts';
import type { WebhookRecord } from '../store/records.ts';
import { contentTypeOf, type Message, requestFor } from './formats.ts';
import { webhookProgram } from './subjects.ts';

const TIMEOUT_MS = 10_000;

/** By Node's codes, and by the words of call.sh. */
const OBSTACLES: [RegExp, string][] = [
  [/^(ENOTFOUND|EAI_AGAIN|curl-6)$/, 'the host’s name was not found'],
  [/^(ECONNREFUSED|E(HOST|NET)UNREACH|curl-7)$/, 'no connection could be made'],
  [/^(ABORT_ERR|ETIMEDOUT|curl-28)$/, 'no connection was made in time'],
  [/CERT|SIGNATURE|^curl-(51|60|77)$/, 'the service’s certificate is not trusted'],
  [/^curl-5$/, 'the proxy was not found'],
  [/^no-curl$/, 'curl is not installed there'],
];

function unreachable(code: string): CallResult {
  const known = OBSTACLES.find(([pattern]) => pattern.test(code));
  return { outcome: 'unreachable', detail: known?.[1] ?? `error ${code || 'without a code'}` };
}

function answered(status: number): CallResult {
  return status >= 200 && status < 300
    ? { outcome: 'sent', detail: null }
    : { outcome: 'refused', detail: `the service answered with status ${status}` };
}

/** Reads what call.sh prints of a call. */
export function readCallResult(text: string): CallResult {
  const [, word, why = ''] = /^(sent|unanswered|failed)(?: (\S+))?$/m.exec(text) ?? [];
  if (word === 'sent' || word === 'unanswered') return { outcome: word, detail: null };
  if (!word) return { outcome: 'untested', detail: 'Jobdeck’s program for alerts did not run there' };
  return why.startsWith('http-') ? answered(Number(why.slice(5))) : unreachable(why);
}

/** Not `fetch`, which does not tell whether a request that failed had gone out. */
export function postFromComputer({ address, service }: WebhookRecord, message: Message): Promise<CallResult> {
  const { title, body } = requestFor(service, message);
  const isSecure = address.startsWith('https:');
  const headers = {
    'content-type': contentTypeOf(service),
    'user-agent': 'Jobdeck',
    ...(title && { title }),
  };
  return new Promise<CallResult>((resolve) => {
    let isOut = false;
    const options = { method: 'POST', headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) };
    (isSecure ? httpsRequest : httpRequest)(address, options)
      .on('socket', (socket) => socket.once(isSecure ? 'secureConnect' : 'connect', () => (isOut = true)))
      .on('response', (response) => {
        resolve(answered(response.statusCode ?? 0));
        response.destroy();
      })
      .on('error', (error) =>
        resolve(isOut ? { outcome: 'unanswered', detail: null } : unreachable(errorCode(error))),
      )
      .end(body);
  }).catch((error: unknown) => unreachable(errorCode(error)));
}

export function postFromLogin(
  cluster: ClusterContext,
  { service }: WebhookRecord,
  message: Message,
): Promise<CallResult> {
  const { title, body } = requestFor(service, message);
  const program = webhookProgram(rootFolder(cluster));
  return cluster.link
    .run({
      purpose: 'Send an alert',
      script: `${commandLine(['printf', '%s', `${title}\n${body}`])} | ${commandLine(['bash', program, 'post'])}`,
    })
    .then(
      ({ stdout }) => readCallResult(stdout),
      (error: unknown) => ({ outcome: 'untested', detail: messageOf(error) }),
    );
}
