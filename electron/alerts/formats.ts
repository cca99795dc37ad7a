// What each service is sent. Jobs and Jobdeck both fill in these shapes.
import { quote } from '../../shared/format/shell.ts';
import type { WebhookService } from '../../shared/model/webhook.ts';

const FIELDS = ['event', 'outcome', 'name', 'cluster', 'schedulerId', 'time', 'title', 'text'] as const;
export type Message = Record<(typeof FIELDS)[number], string>;

/** With a title, and with every character escaped, these still fit into Discord's 2,000. */
export const MAX_TEXT_CHARACTERS = 850;
export const MAX_LOG_BYTES = 600;

interface Format {
  /** Absent for ntfy, which takes the text as it is, and the title in a header. */
  shape?: (message: Message) => object;
  /** Keeps a name or a log from being read as markup or a mention. `sed` does in a job what `escape` does here. */
  markup?: { escape: (text: string) => string; sed: string };
}

const textRun = (text: string, weight: string): object => ({
  type: 'RichTextBlock',
  inlines: [{ type: 'TextRun', text, weight }],
});

const FORMATS: Record<WebhookService, Format> = {
  // https://docs.ntfy.sh/publish/
  ntfy: {},
  // https://api.slack.com/reference/surfaces/formatting
  slack: {
    shape: ({ title, text }) => ({ text: `${title}\n${text}`, mrkdwn: false }),
    markup: {
      escape: (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
      sed: String.raw`s/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g`,
    },
  },
  // https://discord.com/developers/docs/resources/webhook#execute-webhook
  discord: {
    shape: ({ title, text }) => ({ content: `**${title}**\n${text}`, allowed_mentions: { parse: [] } }),
    markup: {
      escape: (text) => text.replace(/[\][\\*_~`|<>#]/g, String.raw`\$&`),
      sed: 's/[][\\*_~`|<>#]/\\\\&/g',
    },
  },
  // https://learn.microsoft.com/microsoftteams/platform/webhooks-and-connectors/how-to/connectors-using
  // A TextRun, unlike a TextBlock, is not Markdown.
  teams: {
    shape: ({ title, text }) => ({
      type: 'message',
      attachments: [
        {
          contentType: 'application/vnd.microsoft.card.adaptive',
          contentUrl: null,
          content: {
            $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
            type: 'AdaptiveCard',
            version: '1.2',
            body: [textRun(title, 'Bolder'), textRun(text, 'Default')],
          },
        },
      ],
    }),
  },
  json: { shape: (message) => message },
};

export interface WebhookRequest {
  /** For the header `Title`; empty where the body holds it. */
  title: string;
  body: string;
}

function mapFields(value: (field: keyof Message) => string): Message {
  return Object.fromEntries(FIELDS.map((field) => [field, value(field)])) as Message;
}

export function contentTypeOf(service: WebhookService): string {
  return FORMATS[service].shape ? 'application/json' : 'text/plain; charset=utf-8';
}

export function requestFor(service: WebhookService, message: Message): WebhookRequest {
  const { shape, markup } = FORMATS[service];
  if (!shape)
    return { title: `=?UTF-8?B?${Buffer.from(message.title).toString('base64')}?=`, body: message.text };
  const escaped = mapFields((field) => markup?.escape(message[field]) ?? message[field]);
  return { title: '', body: JSON.stringify(shape(escaped)) };
}

/** For call.sh: the words that make up the JSON, none for ntfy, and the program for sed. */
export function shellFormat(service: WebhookService): { json: string; markup: string } {
  const { shape, markup } = FORMATS[service];
  const pieces = shape ? JSON.stringify(shape(mapFields((field) => `<${field}>`))).split(/<(\w+)>/) : [];
  return {
    json: pieces.map((piece, at) => (at % 2 === 1 ? `"$(in_json "$${piece}")"` : quote(piece))).join(' '),
    markup: quote(markup?.sed ?? ''),
  };
}
