/** The page: controls call the model, and each animation frame advances it and draws it. */
import {Board, agentNear} from './board.js';
import {chosen, element, find, input} from './dom.js';
import {Model, NOBODY} from './model.js';
import {Panel} from './panel.js';

const TICKS_IN_A_LONG_STEP = 30;
const MAIN_BUTTON = 0;

const paused = input('#paused');
const canvas = find('#board', HTMLCanvasElement);
let followed = NOBODY;

/** A paused colony is drawn again only after something has happened. */
let stale = true;

/**
 * @template {keyof HTMLElementEventMap} Type
 * @param {string} selector
 * @param {Type} type
 * @param {(event: HTMLElementEventMap[Type]) => void} handle
 */
function on(selector, type, handle) {
  for (const target of document.querySelectorAll(selector)) {
    /** @type {HTMLElement} */ (target).addEventListener(type, event => {
      handle(event);
      stale = true;
    });
  }
}

/**
 * @param {Model} model
 * @param {Board} board
 */
function connectBrush(model, board) {
  /** @type {Map<number, {tile: import('./model.js').Tile, built: boolean}>} by pointer */
  const strokes = new Map();

  /** @param {PointerEvent} event */
  function move(event) {
    const tile = board.tileAt(event), stroke = strokes.get(event.pointerId);
    if (stroke) {
      model.stroke(stroke.tile.x, stroke.tile.y, tile.x, tile.y, stroke.built);
      stroke.tile = tile;
    }
    followed = stroke ? NOBODY : agentNear(model.mirror(model.figures()).sprites, tile);
  }

  on('#board', 'pointerdown', event => {
    const built = chosen('brush') === 'build' && event.button === MAIN_BUTTON;
    canvas.setPointerCapture(event.pointerId);
    strokes.set(event.pointerId, {tile: board.tileAt(event), built});
    move(event);
  });
  on('#board', 'pointermove', move);
  on('#board', 'lostpointercapture', event => strokes.delete(event.pointerId));
  on('#board', 'pointerleave', () => followed = NOBODY);
  on('#board', 'contextmenu', event => event.preventDefault());
}

/** @param {Model} model */
function connectControls(model) {
  const agents = input('#agents');
  const start = () => model.start(Number(chosen('scene')), agents.valueAsNumber);
  const reset = () => model.reset(agents.valueAsNumber);

  /** @param {{shiftKey: boolean}} event */
  function step({shiftKey}) {
    paused.checked = true;
    model.step(shiftKey ? TICKS_IN_A_LONG_STEP : 1);
  }

  start();
  on('[name=scene]', 'input', start);
  on('#agents', 'input', reset);
  on('#reset', 'click', reset);
  on('#clear', 'click', () => model.clearWalls());
  on('#step', 'click', step);
  on('#moment', 'pointerdown', () => paused.checked = true);
  on('#moment', 'input', () => {
    paused.checked = true;
    model.seek(input('#moment').valueAsNumber);
  });
  on('#resolver, #swaps, #spreading, #replanning', 'input', () => model.setSwitches(
    find('#resolver', HTMLSelectElement).selectedIndex,
    find('#swaps', HTMLSelectElement).selectedIndex,
    input('#spreading').checked,
    input('#replanning').checked));
  on('body', 'keydown', event => {
    if (event.code === 'Period') step(event);
    const usesSpace = document.querySelector(':is(button, select, [type=checkbox]):focus');
    if (event.code !== 'Space' || usesSpace) return;
    event.preventDefault();
    paused.checked = !paused.checked;
  });
  for (const type of ['input', 'resize']) addEventListener(type, () => stale = true);
}

/** @param {unknown} cause */
function showFailure(cause) {
  element('#message').className = 'failed';
  element('#message').textContent = `The colony has stopped: ${cause}`;
}

async function main() {
  const model = await Model.load();
  const board = new Board(canvas), panel = new Panel(model);
  paused.checked = matchMedia('(prefers-reduced-motion)').matches;
  connectControls(model);
  connectBrush(model, board);

  for (let then = performance.now(); ;) {
    const now = await new Promise(requestAnimationFrame);
    const seconds = (now - then) / 1000;
    then = now;
    if (paused.checked && !stale) continue;
    stale = false;
    const routes = input('#routes').checked, trails = input('#trails').checked;
    if (followed >= model.figures().agents) followed = NOBODY;
    model.showRoutes(routes, followed);
    model.frame(seconds, paused.checked ? 0 : Number(chosen('speed')));
    const figures = model.figures(), mirror = model.mirror(figures);
    board.draw(mirror, figures, {routes, trails, followed});
    panel.update(mirror, figures, followed);
  }
}

main().catch(cause => {
  showFailure(cause);
  throw cause;
});
