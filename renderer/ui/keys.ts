export const IS_MAC = navigator.userAgent.includes('Macintosh');

export function keysText(keys: string): string {
  return keys.replace('mod+', IS_MAC ? '⌘' : 'Ctrl+');
}
