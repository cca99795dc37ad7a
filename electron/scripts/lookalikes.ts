// The characters that word processors and web pages put in place of plain ones, as parts of patterns.

export const ODD_SPACE = '[\\u00A0\\u1680\\u2000-\\u200A\\u202F\\u205F\\u3000]';
/** Zero-width spaces and joiners, direction marks, the soft hyphen and a stray byte-order mark. */
export const INVISIBLE = '[\\u00AD\\u200B-\\u200F\\u202A-\\u202E\\u2060-\\u2069\\uFEFF]';
export const ODD_DASH = '[\\u2010-\\u2015\\u2212]';
export const CURLY_QUOTE = '[\\u2018-\\u201F]';

/** Invisible characters shape some scripts and emoji, but have no business among ASCII. */
export const STRAY_INVISIBLE = new RegExp(`(?<![^\\0-\\x7F])${INVISIBLE}+(?![^\\0-\\x7F])`, 'g');

/** Dashes that open an option, of which one at least is not plain. */
export const OPTION_DASHES = new RegExp(`(?<=^|\\s)(?:${ODD_DASH}{1,2}-?|-${ODD_DASH})(?=[A-Za-z])`, 'g');

export function straightQuote(curly: string): string {
  return curly < '\u201C' ? "'" : '"';
}

export function codePoint(character: string): string {
  return `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`;
}
