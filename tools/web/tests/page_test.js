/** Usage: node page_test.js SITE TESS CHROMIUM. Plays the page, beside the native build. */
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {once} from 'node:events';
import {mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {get} from 'node:http';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {after, test} from 'node:test';
import {chromium} from 'playwright-core';
import {serve} from '../server.js';
import {Player} from './player.js';

const [site, tess, executablePath] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'tess-web-'));
const launched = chromium.launch({executablePath, args: ['--disable-gpu', '--disable-quic']});

after(async () => {
  await (await launched).close();
  rmSync(scratch, {recursive: true});
});

/**
 * @param {string} name
 * @param {{isolated: boolean, device?: import('playwright-core').BrowserContextOptions}} setting
 * @param {(player: Player) => Promise<void>} play
 */
function visit(name, {isolated, device}, play) {
  test(name, {timeout: 120000}, async () => {
    const server = await serve(site, {port: 0, isolated});
    try {
      const player = await Player.arrive(await launched, server.url, device);
      await play(player).finally(() => player.leave());
    } finally {
      server.close();
    }
  });
}

/**
 * Lines for `tess colony --edits` that change a stretch of one column.
 * @param {number} tick
 * @param {'build' | 'erase'} verb
 * @param {number} x
 * @param {number} top
 * @param {number} bottom
 */
const edits = (tick, verb, x, top, bottom) =>
  Array.from({length: bottom - top + 1}, (_, i) => `${tick} ${verb} ${x} ${top + i}\n`).join('');

/**
 * Checks the page against the native build, run for as many ticks with the same edits.
 * @param {Player} player
 * @param {string} script
 * @param {string} options
 */
async function assertMatchesNative(player, script, options) {
  const path = join(scratch, 'edits');
  writeFileSync(path, script);
  const words = `colony --json --legs 1000 --ticks ${await player.read('tick')} ${options}`;
  const native = JSON.parse(execFileSync(tess, [...words.split(' '), '--edits', path]).toString());
  assert.equal(await player.read('hash'), native.hash);
  assert.equal(await player.count('arrivals'), native.arrivals);
}

for (const isolated of [true, false]) {
  const how = isolated ? 'on threads' : 'on one thread';
  visit(`agents go round a painted wall ${how}, as they do natively`, {isolated}, async player => {
    await player.start('Open', 1024);
    await player.step(10);
    await player.drag([64, 99], [64, 40], [64, -2]);
    const script = edits(10, 'build', 64, 0, 99);
    await player.step(90);
    assert.match(await player.column(64), /^#{100}[-o ]*o[-o ]*$/);
    assert.doesNotMatch((await player.column(70)).slice(0, 40), /o/);
    await assertMatchesNative(player, script, '--scene open');

    await player.choose('4×');
    await player.page.uncheck('#paused');
    await player.page.waitForFunction(
      () => /^[1-9],/.test(String(document.querySelectorAll('#arrivals')[0].textContent)));
    await player.page.check('#paused');
    await assertMatchesNative(player, script, '--scene open');

    assert.match(await player.read('threads'), isolated ? /on [2-4] threads/ : /on 1 thread/);
    if (!isolated) return;
    await player.page.click('#reset');
    await player.page.check('#replanning');
    await player.step(30);
    await player.look();
    assert.match(String(await player.page.getAttribute('#threads', 'title')), /have run [1-9]/);
  });
}

visit('the slider rewinds, and play goes on from there', {isolated: true}, async player => {
  await player.start('Gap', 200);
  await player.step(30);
  const before = await player.read('hash');
  await player.drag([64, 58], [64, 70]);
  await player.step(30);
  assert.equal(await player.count('unreachable'), 200);
  const cutOff = await player.read('hash');

  await player.page.fill('#moment', '5');
  assert.deepEqual([await player.count('tick'), await player.read('hash')], [30, before]);
  assert.match(await player.column(64), /^#{60}[^#]{8}#{60}$/);
  await player.page.fill('#moment', '10');
  assert.equal(await player.read('hash'), cutOff);

  await player.page.fill('#moment', '5');
  await player.step(120);
  await assertMatchesNative(player, '', '--scene wall --agents 200');
});

visit('the switches and overlays do what they say', {isolated: false}, async player => {
  await player.start('Gap', 300);
  await player.page.selectOption('#resolver', {label: 'Joint: advance as queues'});
  await player.page.selectOption('#swaps', {label: 'After a deadlock'});
  await player.page.uncheck('#spreading');
  await player.page.check('#replanning');
  await player.step(1);
  assert.match(await player.column(64), /^#{60}[- ]*-[- ]*#{60}$/);
  await player.page.uncheck('#routes');
  assert.match(await player.column(64), /^#{60} {8}#{60}$/);
  await player.hover([17, 0]);
  assert.match(await player.read('tip'), /^Agent \d+: moving, \d+ steps to go$/);
  await player.step(90);
  await assertMatchesNative(player, '', '--scene wall --agents 300 --resolver joint ' +
    '--swaps on-deadlock --no-spreading --replan-every-tick');
});

const phone = {viewport: {width: 390, height: 800}, deviceScaleFactor: 2, hasTouch: true};

visit('a finger builds and erases on a phone', {isolated: false, device: phone}, async player => {
  const sizes = await player.page.evaluate(() => {
    const board = /** @type {HTMLCanvasElement} */ (document.querySelector('#board'));
    return [document.documentElement.scrollWidth, board.clientWidth, board.width];
  });
  assert.deepEqual(sizes, [390, 370, 740]);
  await player.start('Open', 1);
  await player.swipe([40, 10], [40, 30], [40, 50]);
  await player.step(1);
  await player.choose('Erase');
  await player.swipe([35, 20], [45, 20]);
  await player.step(1);
  assert.match(await player.column(40), /^[^#]{10}#{8}[^#]{5}#{28}[^#]+$/);
  await player.page.tap('#clear');
  await player.page.tap('#step');
  assert.doesNotMatch(await player.column(40), /#/);
  const script = edits(0, 'build', 40, 10, 50) + edits(1, 'erase', 40, 18, 22) +
    edits(2, 'erase', 40, 10, 17) + edits(2, 'erase', 40, 23, 50);
  await assertMatchesNative(player, script, '--scene open --agents 1');
});

test('the server gives the site, and nothing beside it', async () => {
  writeFileSync(join(scratch, 'private.js'), '');
  mkdirSync(join(scratch, 'site'));
  writeFileSync(join(scratch, 'site', 'public.js'), 'served');
  const {url, close} = await serve(join(scratch, 'site'), {port: 0, isolated: true});
  /** @param {string} path */
  const statusOf = async path => (await once(get(url, {path}), 'response'))[0].resume().statusCode;
  const paths = ['/public.js?x', '/missing.js', '/../private.js', '/..%2fprivate.js'];
  assert.deepEqual(await Promise.all(paths.map(statusOf)).finally(close), [200, 404, 404, 404]);
});
