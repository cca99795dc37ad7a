import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '..', '..');
const PAGES = globSync(['*.md', '{docs,test}/**/*.md'], { cwd: ROOT });

const withoutCodeBlocks = (markdown) => markdown.replace(/^ *(`{3,})[^]*?^ *\1/gm, '');

/** The anchors that GitHub gives to headings. A repeated one gets a number. */
function anchorsIn(markdown) {
  const slugs = Array.from(withoutCodeBlocks(markdown).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, position) => {
    const earlier = slugs.slice(0, position).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function brokenLinks(markdown, page) {
  const prose = withoutCodeBlocks(markdown).replace(/`[^`\n]*`/g, '');
  return Array.from(prose.matchAll(/\]\(([^)\s]+)/g), ([, link]) => link)
    .filter((link) => !/^[a-z]+:/.test(link))
    .filter((link) => {
      const [path, anchor] = link.split('#').map(decodeURIComponent);
      const target = resolve(ROOT, dirname(page), path);
      if (!existsSync(target)) return true;
      return anchor && !anchorsIn(path ? readFileSync(target, 'utf8') : markdown).includes(anchor);
    });
}

test('a missing file, picture or heading is found, and code and web addresses are left alone', () => {
  const markdown = [
    '## A job’s `id`?',
    '## A job’s `id`?',
    '[here](#a-jobs-id) [again](#a-jobs-id-1) [licence](../LICENSE) [web](https://example.org) `[code](no.md)`',
    '```sh\n# comment\n[code](no.md)\n```',
    '[file](no.md) ![picture](no.png) [heading](#comment) [elsewhere](../README.md#no)',
  ].join('\n');
  expect(brokenLinks(markdown, 'docs/page.md')).toEqual(['no.md', 'no.png', '#comment', '../README.md#no']);
  expect(PAGES).toContain('README.md');
});

test.each(PAGES)('every relative link in %s resolves', (page) => {
  expect(brokenLinks(readFileSync(join(ROOT, page), 'utf8'), page)).toEqual([]);
});
