/** The colony, which lives in WebAssembly. This file passes calls on, and reads memory in place. */

/** @typedef {import('./module').Exports} Exports */
/** @typedef {{x: number, y: number}} Tile */
/** @typedef {Record<typeof FIGURES[number], number>} Figures */

/**
 * What to draw: see mirror.h. The arrays are the module's own, and last until its next call.
 * @typedef {object} Mirror
 * @property {Uint8Array} walls
 * @property {Uint8Array} blueprints
 * @property {Uint8Array} sprites
 * @property {Uint16Array} traffic
 * @property {Uint8Array} route
 */

export const SIDE = 128;
export const NOBODY = -1;
export const BLUEPRINT = {build: 1, erase: 2};

/** The offsets in a web_sprite_t, where each tile is an x and a y. */
export const SPRITE = {from: 0, to: 2, goal: 4, state: 6, hasGoal: 7, size: 8};

/** By tess_agent_state_t. */
export const STATES = /** @type {const} */ ([
  {name: 'idle', kind: 'arrived'},
  {name: 'waiting for a route', kind: 'pending'},
  {name: 'moving', kind: 'moving'},
  {name: 'blocked', kind: 'blocked'},
  {name: 'cut off by walls', kind: 'unreachable'},
  {name: 'shut out by others', kind: 'blocked'},
  {name: 'arrived', kind: 'arrived'},
  {name: 'given up', kind: 'unreachable'},
]);

/** As in web_figures_t. */
const FIGURES = /** @type {const} */ ([
  'tick', 'alpha', 'tickMicroseconds',
  'agents', 'moving', 'arrived', 'pending', 'blocked', 'unreachable', 'arrivals',
  'resolver', 'swapPolicy', 'spreading', 'replanning',
  'moments', 'moment',
  'helpedItems', 'wallChanges', 'routeLength',
]);

const MOST_THREADS = 4;
const HASH_DIGITS = 16;

/** In pages of 64 KiB: 16 MiB and 2 GiB, as the modules were linked. */
const MEMORY = {initial: 256, maximum: 32768};

export class Model {
  /** Threads need shared memory, which only a cross-origin isolated page may have. */
  static async load() {
    const shared = self.crossOriginIsolated;
    const threads = shared ? Math.max(2, Math.min(navigator.hardwareConcurrency, MOST_THREADS)) : 1;
    const file = shared ? './colony-threads.js' : './colony.js';
    /** @type {import('./module').Factory} */
    const instantiate = (await import(file)).default;
    const wasmMemory = new WebAssembly.Memory({...MEMORY, shared});
    return new Model(await instantiate({wasmMemory, workers: threads - 1}), wasmMemory, threads);
  }

  /**
   * @param {Exports} c
   * @param {WebAssembly.Memory} memory
   * @param {number} threads
   */
  constructor(c, memory, threads) {
    const demo = c._web_create(threads);
    /** @private */
    this.module = {c, memory, demo};
    this.threads = threads;
    this.start = c._web_start.bind(null, demo);
    this.reset = c._web_reset.bind(null, demo);
    this.setSwitches = c._web_set_switches.bind(null, demo);
    this.stroke = c._web_stroke.bind(null, demo);
    this.clearWalls = c._web_clear_walls.bind(null, demo);
    this.showRoutes = c._web_show_routes.bind(null, demo);
    this.frame = c._web_frame.bind(null, demo);
    this.step = c._web_step.bind(null, demo);
    this.seek = c._web_seek.bind(null, demo);
  }

  /** @returns {Figures} */
  figures() {
    const {c, memory, demo} = this.module;
    const address = c._web_figures(demo);
    const values = new Float64Array(memory.buffer, address, FIGURES.length);
    return /** @type {Figures} */ (Object.fromEntries(FIGURES.map((name, i) => [name, values[i]])));
  }

  hash() {
    const {c, memory, demo} = this.module;
    const address = c._web_hash(demo);
    return String.fromCharCode(...new Uint8Array(memory.buffer, address, HASH_DIGITS));
  }

  /**
   * @param {Figures} figures
   * @returns {Mirror}
   */
  mirror({agents, routeLength}) {
    const {c, memory: {buffer}, demo} = this.module;
    return {
      walls: new Uint8Array(buffer, c._web_walls(demo), SIDE * SIDE),
      blueprints: new Uint8Array(buffer, c._web_blueprints(demo), SIDE * SIDE),
      sprites: new Uint8Array(buffer, c._web_sprites(demo), agents * SPRITE.size),
      traffic: new Uint16Array(buffer, c._web_traffic(demo), 2 * SIDE * SIDE),
      route: new Uint8Array(buffer, c._web_route(demo), 2 * routeLength),
    };
  }
}
