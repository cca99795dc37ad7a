import { staysInside } from '../../shared/model/files.ts';

const NOT_ON_WINDOWS =
  /[\p{Cc}<>:"\\|?*]|[. ]$|^(?=(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$))./giu;

function percentEncoded(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

/**
 * The name under which a file is received; null for one that would leave the folder. Windows reads `\` and `:` as
 * parts of a path, drops a last dot or space, and takes `nul` or `con` for devices, so there those are encoded.
 */
export function safeName(name: string, platform: NodeJS.Platform): string | null {
  if (!staysInside(name) || name.includes('\0')) return null;
  if (platform !== 'win32') return name;
  return name
    .split('/')
    .map((part) => part.replace(NOT_ON_WINDOWS, percentEncoded))
    .join('/');
}

/** Equal for names that the usual disk of that system cannot tell apart. */
export function nameIdentity(name: string, platform: NodeJS.Platform): string {
  if (platform === 'darwin') return name.normalize().toLowerCase();
  return platform === 'win32' ? name.toLowerCase() : name;
}
