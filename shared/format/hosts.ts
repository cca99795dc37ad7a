/** `gpu[07-09],cpu1` gives `gpu07`. */
export function firstHost(hosts: string): string {
  return hosts.replace(/\[(\d+)[^\]]*\]/g, '$1').split(',')[0] ?? '';
}

export function isSeveralHosts(hosts: string | null): boolean {
  return hosts !== null && /,|\[\d+-/.test(hosts);
}
