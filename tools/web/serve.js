/** Usage: node serve.js DIRECTORY [PORT]. Prints the URL, and serves until it is interrupted. */
import {serve} from './server.js';

const USUAL_PORT = 8377;
const [directory, port, ...extra] = process.argv.slice(2);

async function main() {
  if (extra.length > 0 || (port !== undefined && !/^\d+$/.test(port))) {
    throw new Error('the only argument is a port number');
  }
  /** @param {number} number */
  const serveOn = number => serve(directory, {port: number, isolated: true});
  const {url} = await (port ? serveOn(Number(port)) : serveOn(USUAL_PORT).catch(() => serveOn(0)));
  console.log(`The colony is at ${url} (Ctrl-C stops it)`);
}

main().catch(cause => {
  console.error(`Cannot serve the colony: ${cause.message}`);
  process.exitCode = 2;
});
