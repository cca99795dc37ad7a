import { decode, Parser } from 'saxen';

export type Attributes = Partial<Record<string, string>>;

interface Visitor {
  open: (name: string, attributes: () => Attributes) => void;
  text?: (text: string) => void;
  close: (name: string) => void;
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** saxen cuts a numbered character down to 16 bits. */
function decoded(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(/&(?:#(\d+|x[\da-f]+)|\w+);/gi, (entity, number?: string) =>
    number ? String.fromCodePoint(Number(`0${number}`)) : decode(entity),
  );
}

/** Builds no tree, as a worksheet can have millions of elements. Names come without their prefix. */
export function visitXml(xml: string, { open, text, close }: Visitor): void {
  const parser = new Parser();
  parser.on('openTag', (name, attributes) => open(localName(name), attributes));
  parser.on('closeTag', (name) => close(localName(name)));
  if (text) {
    parser.on('text', (raw) => text(decoded(raw)));
    parser.on('cdata', text);
  }
  if (xml) parser.parse(xml);
}

/** The attributes of each element of that name directly inside `parent`. */
export function elementsIn(xml: string, parent: string, name: string): Attributes[] {
  const found: Attributes[] = [];
  const above: string[] = [];
  visitXml(xml, {
    open: (opened, attributes) => {
      if (opened === name && above.at(-1) === parent) {
        const entries = Object.entries(attributes());
        found.push(Object.fromEntries(entries.map(([key, value = '']) => [localName(key), decoded(value)])));
      }
      above.push(opened);
    },
    close: () => above.pop(),
  });
  return found;
}

export const isTrue = (value: string | undefined): boolean => value === '1' || value === 'true';
