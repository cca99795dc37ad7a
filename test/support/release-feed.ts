import { once } from 'node:events';
import { createServer } from 'node:http';

/** A stand-in for GitHub's API on loopback. It notes every request, and answers it with `reply`. */
export async function startFeed(tag = 'v99.0.0') {
  const server = createServer((request, response) => {
    feed.requests.push({ method: request.method, url: request.url, headers: request.headers });
    feed.reply(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const feed = {
    url: `${origin}/releases/latest`,
    page: `${origin}/releases/tag/${tag}`,
    requests: [],
    reply: (response) => response.end(JSON.stringify({ tag_name: tag, html_url: feed.page })),
    close: () => {
      server.close();
      server.closeAllConnections();
    },
  };
  return feed;
}
