export type Prompt =
  | { kind: 'host-key'; host: string; keyType: string; fingerprint: string }
  | { kind: 'secret'; title: string; instructions: string; questions: { text: string; echo: boolean }[] };

/** One answer per question, none to trust a host key; null declines. */
export type PromptAnswer = string[] | null;

export type Ask = (prompt: Prompt) => Promise<PromptAnswer>;
