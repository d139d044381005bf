/** Drawing the ground, the walls and the blueprints. Tile edges fall on whole pixels. */
import {BLUEPRINT, SIDE} from './model.js';

const CHUNK = 32;
const COLOURS = {
  ground: '#0c111d',
  otherChunk: '#0e1422',
  grid: 'rgba(140, 165, 255, 0.07)',
  shadow: 'rgba(0, 0, 0, 0.5)',
  wallFace: '#39425f',
  wallTop: '#8290b5',
  build: 'rgba(255, 224, 102, 0.7)',
  erase: 'rgba(12, 17, 29, 0.7)',
};

/**
 * Fills the tiles that have a value, in runs along each row.
 * @param {CanvasRenderingContext2D} pen
 * @param {Uint8Array} tiles
 * @param {number} value
 * @param {string} colour
 * @param {number} [right] an offset in tiles, as is `down`
 * @param {number} [down]
 */
function fillTiles(pen, tiles, value, colour, right = 0, down = 0) {
  /** @param {number} tile */
  const edge = tile => Math.round(tile * pen.canvas.width / SIDE);
  pen.fillStyle = colour;
  for (let at = tiles.indexOf(value); at >= 0; at = tiles.indexOf(value, at)) {
    const x = at % SIDE + right, y = Math.floor(at / SIDE) + down, first = at;
    do at++; while (at % SIDE > 0 && tiles[at] === value);
    pen.fillRect(edge(x), edge(y), edge(x + at - first) - edge(x), edge(y + 1) - edge(y));
  }
}

/** @param {CanvasRenderingContext2D} pen */
export function drawGround(pen) {
  const size = pen.canvas.width, tile = size / SIDE, chunk = CHUNK * tile;
  for (let y = 0; y < SIDE / CHUNK; y++) {
    for (let x = 0; x < SIDE / CHUNK; x++) {
      pen.fillStyle = (x + y) % 2 ? COLOURS.otherChunk : COLOURS.ground;
      pen.fillRect(Math.round(x * chunk), Math.round(y * chunk), chunk + 1, chunk + 1);
    }
  }
  pen.fillStyle = COLOURS.grid;
  for (let line = 8; line < SIDE; line += 8) {
    pen.fillRect(Math.round(line * tile), 0, 1, size);
    pen.fillRect(0, Math.round(line * tile), size, 1);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Uint8Array} walls
 */
export function drawWalls(pen, walls) {
  fillTiles(pen, walls, 1, COLOURS.shadow, 0.45, 0.55);
  fillTiles(pen, walls, 1, COLOURS.wallFace);
  fillTiles(pen, walls, 1, COLOURS.wallTop, 0, -0.35);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Uint8Array} blueprints
 */
export function drawBlueprints(pen, blueprints) {
  fillTiles(pen, blueprints, BLUEPRINT.build, COLOURS.build);
  fillTiles(pen, blueprints, BLUEPRINT.erase, COLOURS.erase, 0, -0.35);
}
