const REMOVED = '[removed]';
const SECRET_NAME = String.raw`[\w.-]{0,64}(?:pass(?:word|wd|phrase|code)|secret|token|credential|(?<!host)[_-]key|apikey|[_-]pwd?|[_-]pass)s?(?:[_.-][\w.-]{0,64})?`;
const VALUE = String.raw`(?:"[^"\n]*"|'[^'\n]*'|\[removed\]|[^\s"']\S*)`;
const ADDRESS = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;

const RULES: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g, REMOVED],
  [/(:\/\/)[^\s/@]+@/g, `$1${REMOVED}@`],
  [/\b(Bearer|Authorization:(?: Basic| Bearer| token)?) +\S+/gi, `$1 ${REMOVED}`],
  [new RegExp(`(?<![\\w.-])(${SECRET_NAME}["']? ?[=:] ?)${VALUE}`, 'gi'), `$1${REMOVED}`],
  [new RegExp(`(?<![\\w.-])(--${SECRET_NAME} )${VALUE}`, 'gi'), `$1${REMOVED}`],
  // Keys and tokens have no common mark, but are long and mix letters with digits.
  [/(?<![\w+-])(?=[\w+-]*\d)(?=[\w+-]*[a-z])[\w+-]{32,}/gi, REMOVED],
];

/** Takes out what looks like a secret. Passwords that were typed at a prompt never get this far. */
export function redact(text: string): string {
  return RULES.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), text);
}

/** Replaces each name, where it is a whole word, by its stand-in. IPv4 addresses need not be listed. */
export function anonymize(text: string, standIns: Map<string, string>): string {
  const names = [...standIns.keys()]
    .filter((name) => name.length > 1)
    .toSorted((a, b) => b.length - a.length);
  const anyName = names
    .map((name) => name.replace(/[$()*+.?[\\\]^{|}]/g, String.raw`\$&`))
    .concat(ADDRESS)
    .join('|');
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${anyName})(?![\\p{L}\\p{N}])`, 'gu');
  return text.replace(pattern, (name) => standIns.get(name) ?? '[address]');
}
