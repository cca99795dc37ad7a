export type Prompt =
  | { kind: 'host-key'; host: string; keyType: string; fingerprint: string }
  | {
      kind: 'secret';
      title: string;
      instructions: string;
      questions: { text: string; echo: boolean }[];
      /** A password or passphrase, and there is a keychain to keep it in. Never a code. */
      canKeep: boolean;
    }
  /** Something to do elsewhere, such as touching a security key. It stays until withdrawn or declined. */
  | { kind: 'notice'; title: string };

/** One answer per question, none to trust a host key; null declines. */
export type PromptAnswer = { answers: string[]; keep?: boolean } | null;

/** `withdrawn` aborts when the answer is no longer wanted. */
export type Ask = (prompt: Prompt, withdrawn: AbortSignal) => Promise<PromptAnswer>;

/** A server may put a whole menu before its question. */
export function splitQuestion(text: string): { preamble: string; label: string } {
  const lines = text.trim().split(/\r?\n/);
  const label = lines.pop()?.trim().replace(/:$/, '') || 'Answer';
  return { preamble: lines.join('\n').trim(), label };
}
