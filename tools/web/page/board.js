/** The canvas. All that it keeps between frames could be thrown away and drawn again. */
import {colour, fitToScreen, penOf} from './dom.js';
import {NOBODY, SIDE, SPRITE, STATES} from './model.js';
import {Trails, drawFollowed, drawTraffic, traceTraffic} from './overlays.js';
import {drawBlueprints, drawGround, drawWalls} from './terrain.js';

/** @typedef {import('./model.js').Tile} Tile */

/**
 * @typedef {object} Sight what the player has chosen to see
 * @property {boolean} routes
 * @property {boolean} trails
 * @property {number} followed an agent, or NOBODY
 */

const AGENT_RADIUS = 0.45;
const PICKING_REACH = 3;

/** Agents on the move are tinted by the row that they started in, which shows how crowds mix. */
const TINTS = [
  '#3df0dc', '#45dcf5', '#55c4ff', '#6aadff', '#849bff', '#a08fff', '#bb8bff', '#d48cff',
];

/** @param {string} css a colour such as #3df0dc */
const makeInk = css => ({css, rgb: [1, 3, 5].map(at => parseInt(css.slice(at, at + 2), 16))});

/**
 * @param {Uint8Array} sprites
 * @param {number} agent
 * @param {number} alpha
 * @returns {Tile}
 */
function placeOf(sprites, agent, alpha) {
  const from = agent * SPRITE.size + SPRITE.from, to = agent * SPRITE.size + SPRITE.to;
  return {
    x: sprites[from] + (sprites[to] - sprites[from]) * alpha,
    y: sprites[from + 1] + (sprites[to + 1] - sprites[from + 1]) * alpha,
  };
}

/**
 * The agent nearest to a tile, if it is within reach.
 * @param {Uint8Array} sprites
 * @param {Tile} tile
 */
export function agentNear(sprites, tile) {
  let nearest = NOBODY, least = PICKING_REACH;
  for (let agent = 0; agent < sprites.length / SPRITE.size; agent++) {
    const {x, y} = placeOf(sprites, agent, 1);
    const distance = Math.hypot(x - tile.x, y - tile.y);
    if (distance < least) [nearest, least] = [agent, distance];
  }
  return nearest;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} size in pixels
 */
function wiped(pen, size) {
  pen.canvas.width = pen.canvas.height = size;
  return pen;
}

export class Board {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.pen = penOf(canvas);
    this.ground = penOf();
    this.walls = penOf();
    this.trails = new Trails();
    this.tints = TINTS.map(makeInk);
    this.inks = STATES.map(({kind}) => kind === 'moving' ? null : makeInk(colour(kind)));
    /** @type {Path2D[] | null} */
    this.traffic = null;
    this.drawn = {tick: NaN, wallChanges: NaN, size: NaN};
  }

  /**
   * @param {{clientX: number, clientY: number}} pointer
   * @returns {Tile} which may be off the map
   */
  tileAt({clientX, clientY}) {
    const {left, top, width, height} = this.pen.canvas.getBoundingClientRect();
    return {
      x: Math.floor((clientX - left) / width * SIDE),
      y: Math.floor((clientY - top) / height * SIDE),
    };
  }

  /**
   * @private
   * @param {Uint8Array} sprites
   * @param {number} agent
   */
  inkOf(sprites, agent) {
    const tint = this.tints[Math.floor(agent % SIDE / SIDE * this.tints.length)];
    return this.inks[sprites[agent * SPRITE.size + SPRITE.state]] || tint;
  }

  /**
   * @private
   * @param {import('./model.js').Mirror} mirror
   * @param {import('./model.js').Figures} figures
   */
  updateLayers({walls, sprites}, {tick, wallChanges}) {
    const {canvas} = this.pen;
    const wallsChanged = wallChanges !== this.drawn.wallChanges;
    fitToScreen(canvas);
    const resized = canvas.width !== this.drawn.size;
    if (resized) drawGround(wiped(this.ground, canvas.width));
    if (resized || wallsChanged) drawWalls(wiped(this.walls, canvas.width), walls);
    if (tick !== this.drawn.tick || wallsChanged) {
      this.trails.advance(tick - this.drawn.tick, sprites, agent => this.inkOf(sprites, agent).rgb);
      this.traffic = null;
    }
    this.drawn = {tick, wallChanges, size: canvas.width};
  }

  /**
   * @private
   * @param {Uint8Array} sprites
   * @param {number} alpha
   */
  drawAgents(sprites, alpha) {
    const {pen} = this;
    for (let agent = 0; agent < sprites.length / SPRITE.size; agent++) {
      const {x, y} = placeOf(sprites, agent, alpha);
      pen.fillStyle = this.inkOf(sprites, agent).css;
      pen.beginPath();
      pen.arc(x, y, AGENT_RADIUS, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  /**
   * @param {import('./model.js').Mirror} mirror
   * @param {import('./model.js').Figures} figures
   * @param {Sight} sight
   */
  draw(mirror, figures, {routes, trails, followed}) {
    const {pen} = this;
    this.updateLayers(mirror, figures);
    pen.resetTransform();
    pen.drawImage(this.ground.canvas, 0, 0);
    if (trails) this.trails.draw(pen);
    pen.drawImage(this.walls.canvas, 0, 0);
    drawBlueprints(pen, mirror.blueprints);

    // From here on, (x, y) is the centre of that tile.
    const tile = pen.canvas.width / SIDE;
    pen.setTransform(tile, 0, 0, tile, tile / 2, tile / 2);
    this.traffic = routes ? this.traffic || traceTraffic(mirror.traffic) : null;
    if (this.traffic) drawTraffic(pen, this.traffic);
    this.drawAgents(mirror.sprites, figures.alpha);
    if (followed === NOBODY) return;
    const sprite = mirror.sprites.subarray(followed * SPRITE.size);
    drawFollowed(pen, placeOf(mirror.sprites, followed, figures.alpha), sprite, mirror.route);
  }
}
