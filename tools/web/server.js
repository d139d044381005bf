/** A web server for one flat directory, which only this machine can reach. */
import {once} from 'node:events';
import {readFile} from 'node:fs/promises';
import {createServer} from 'node:http';
import {extname, join} from 'node:path';

const TYPES = new Map([
  ['.css', 'text/css'],
  ['.html', 'text/html'],
  ['.js', 'text/javascript'],
  ['.svg', 'image/svg+xml'],
  ['.wasm', 'application/wasm'],
]);

/** With these a page is cross-origin isolated, and may have threads. */
const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

/**
 * @param {string} directory
 * @param {{port: number, isolated: boolean}} options port 0 is any that is free
 */
export async function serve(directory, {port, isolated}) {
  const server = createServer(async (request, response) => {
    const path = (request.url || '/').replace(/\?.*/, '').replace(/^\/$/, '/index.html');
    const type = /^\/[\w.-]+$/.test(path) && TYPES.get(extname(path));
    const body = type && await readFile(join(directory, path)).catch(() => null);
    if (!body) return response.writeHead(404).end('Not found\n');
    const headers = {'Content-Type': type, 'Cache-Control': 'no-cache'};
    return response.writeHead(200, isolated ? {...headers, ...ISOLATION} : headers).end(body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {url: `http://127.0.0.1:${address.port}/`, close: () => server.close()};
}
