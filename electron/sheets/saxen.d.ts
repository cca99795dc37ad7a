// The package has no types of its own.
declare module 'saxen' {
  type Decode = (text: string) => string;

  export const decode: Decode;

  export class Parser {
    on(event: 'openTag', handle: (name: string, attributes: () => Record<string, string>) => void): void;
    on(event: 'closeTag' | 'text' | 'cdata', handle: (text: string) => void): void;
    /** Throws at what is not XML. */
    parse(xml: string): void;
  }
}
