// The symbolic links that stay inside a project. No I/O.
import { posix } from 'node:path';
import { pathAndFolders } from './declared-files.ts';

/** Targets, by path. */
export type Links = Map<string, string>;

/** Links may lead in a circle. */
const MAX_HOPS = 40;

/** Where the path leads, and the links on the way there. Neither end need exist. */
export function followLinks(path: string, links: Links): { real: string; passed: string[] } {
  const passed: string[] = [];
  let real = path;
  while (links.size > 0 && passed.length < MAX_HOPS) {
    const link = pathAndFolders(real).findLast((part) => links.has(part));
    if (link === undefined) break;
    passed.push(link);
    real = posix.join(posix.dirname(link), links.get(link)!, real.slice(link.length), '.');
  }
  return { real, passed };
}
