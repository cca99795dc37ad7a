import { glob, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { expandHome, userConfigFile } from './ssh-config.ts';

async function aliasesIn(file: string, seen: Set<string>): Promise<string[]> {
  if (seen.has(file)) return [];
  seen.add(file);
  const aliases: string[] = [];
  for (const [, keyword = '', rest = ''] of (await readFile(file, 'utf8').catch(() => '')).matchAll(
    /^\s*(host|include)[ \t=]+(.*)$/gim,
  )) {
    const words = Array.from(
      rest.replace(/(^|\s)#.*/, '').matchAll(/"([^"]*)"|\S+/g),
      ([word, quoted]) => quoted ?? word,
    );
    if (keyword.toLowerCase() === 'host') aliases.push(...words.filter((word) => !/[*?!]/.test(word)));
    else {
      for (const word of words) {
        const included = await Array.fromAsync(
          glob(resolve(join(homedir(), '.ssh'), expandHome(word)).replaceAll('\\', '/')),
        );
        for (const path of included.toSorted()) aliases.push(...(await aliasesIn(path, seen)));
      }
    }
  }
  return aliases;
}

/** `ssh -G` resolves an alias but cannot list them. Nothing here runs a `Match exec` command. */
export async function listAliases(sshConfigFile: string | undefined): Promise<string[]> {
  return [...new Set(await aliasesIn(userConfigFile(sshConfigFile), new Set()))];
}
