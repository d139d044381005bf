/** Drawing where agents have been and where they mean to go. */
import {penOf} from './dom.js';
import {SIDE, SPRITE} from './model.js';

/** Stretches are drawn brighter each time that the routes along them treble. */
const BUSY_LEVELS = 5;

/**
 * @param {Uint16Array} traffic
 * @returns {Path2D[]} the stretches of each level
 */
export function traceTraffic(traffic) {
  const paths = Array.from({length: BUSY_LEVELS}, () => new Path2D());
  /** @param {number} routes */
  const levelOf = routes =>
    routes && Math.min(BUSY_LEVELS, 1 + Math.floor(Math.log(routes) / Math.log(3)));
  for (const down of [0, 1]) {
    for (let line = 0; line < SIDE; line++) {
      let first = 0, level = 0;
      for (let along = 0; along < SIDE; along++) {
        const tile = down ? along * SIDE + line : line * SIDE + along;
        const next = levelOf(traffic[2 * tile + down]);
        if (next === level) continue;
        if (level > 0) {
          paths[level - 1].moveTo(down ? line : first, down ? first : line);
          paths[level - 1].lineTo(down ? line : along, down ? along : line);
        }
        first = along;
        level = next;
      }
    }
  }
  return paths;
}

/**
 * @param {CanvasRenderingContext2D} pen which measures in tiles, as does the next function's
 * @param {Path2D[]} paths
 */
export function drawTraffic(pen, paths) {
  pen.lineCap = 'square';
  paths.forEach((path, level) => {
    pen.lineWidth = 0.18 + 0.06 * level;
    pen.strokeStyle = `hsla(${228 - 7 * level}, 90%, ${64 + 2 * level}%, ${0.2 + 0.14 * level})`;
    pen.stroke(path);
  });
}

/**
 * One agent's route, with a ring on the agent and a square on its goal.
 * @param {CanvasRenderingContext2D} pen
 * @param {import('./model.js').Tile} place
 * @param {Uint8Array} sprite
 * @param {Uint8Array} route
 */
export function drawFollowed(pen, place, sprite, route) {
  pen.beginPath();
  pen.moveTo(place.x, place.y);
  for (let at = 0; at < route.length; at += 2) pen.lineTo(route[at], route[at + 1]);
  pen.moveTo(place.x + 1.2, place.y);
  pen.arc(place.x, place.y, 1.2, 0, 2 * Math.PI);
  if (sprite[SPRITE.hasGoal]) pen.rect(sprite[SPRITE.goal] - 1, sprite[SPRITE.goal + 1] - 1, 2, 2);
  pen.lineJoin = 'round';
  pen.lineWidth = 0.32;
  pen.strokeStyle = '#fff';
  pen.stroke();
}

const TRAIL_KEPT_EACH_TICK = 0.9;
const TRAIL_BRIGHTNESS = 0.55;
const TRAIL_GAIN = 0.4;
const MOST_TICKS_IN_A_TRAIL = 8;

/** A glow with one pixel for each tile, which agents stain and time fades. */
export class Trails {
  constructor() {
    this.pen = penOf();
    this.pen.canvas.width = this.pen.canvas.height = SIDE;
    this.image = this.pen.createImageData(SIDE, SIDE);
    this.light = new Float32Array(this.image.data.length);
  }

  /**
   * @param {number} ticks since the last call; a jump in time wipes the trails
   * @param {Uint8Array} sprites
   * @param {(agent: number) => number[]} inkOf red, green and blue
   */
  advance(ticks, sprites, inkOf) {
    const {light, image} = this;
    const kept = ticks > 0 && ticks <= MOST_TICKS_IN_A_TRAIL ? TRAIL_KEPT_EACH_TICK ** ticks : 0;
    for (let i = 0; i < light.length; i++) light[i] *= kept;
    for (let at = 0; at < sprites.length; at += SPRITE.size) {
      const pixel = 4 * (sprites[at + SPRITE.from + 1] * SIDE + sprites[at + SPRITE.from]);
      inkOf(at / SPRITE.size).forEach((ink, i) => {
        light[pixel + i] += (TRAIL_BRIGHTNESS * ink - light[pixel + i]) * TRAIL_GAIN;
      });
    }
    image.data.set(light);
    for (let opacity = 3; opacity < light.length; opacity += 4) image.data[opacity] = 255;
    this.pen.putImageData(image, 0, 0);
  }

  /** @param {CanvasRenderingContext2D} pen */
  draw(pen) {
    pen.globalCompositeOperation = 'lighter';
    pen.drawImage(this.pen.canvas, 0, 0, pen.canvas.width, pen.canvas.height);
    pen.globalCompositeOperation = 'source-over';
  }
}
