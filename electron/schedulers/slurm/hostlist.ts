/** `gpu[08-10],r[1-2]n1` gives each name. */
export function expandHosts(list: string): string[] {
  return (list.match(/(?:[^,[]|\[[^\]]*\])+/g) ?? []).flatMap((name) => {
    const [, before, ranges, after] = /^([^[]*)\[([\d,-]+)\](.*)$/.exec(name) ?? [];
    if (!ranges) return [name];
    return ranges.split(',').flatMap((range) => {
      const [first = '', last = first] = range.split('-');
      return Array.from({ length: Number(last) - Number(first) + 1 }, (_, step) =>
        expandHosts(`${before}${String(Number(first) + step).padStart(first.length, '0')}${after}`),
      ).flat();
    });
  });
}
