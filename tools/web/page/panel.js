/** Showing the colony's figures, and setting the controls to what the colony says that they are. */
import {colour, element, find, fitToScreen, input, penOf} from './dom.js';
import {NOBODY, SPRITE, STATES} from './model.js';

/** @typedef {import('./model.js').Figures} Figures */

const SHARES = /** @type {const} */ (['arrived', 'moving', 'pending', 'blocked', 'unreachable']);
const CHARTED_TICKS = 100;
const TICKS_IN_THE_MEDIAN = 30;

const numbers = new Intl.NumberFormat('en', {maximumFractionDigits: 0});

/**
 * @param {string} id
 * @param {string | number} value
 */
function show(id, value) {
  const text = typeof value === 'number' ? numbers.format(value) : value;
  const target = element(`#${id}`);
  if (target.textContent !== text) target.textContent = text;
}

/** @param {Figures} figures */
function setControls(figures) {
  input('#moment').max = String(figures.moments - 1);
  input('#moment').valueAsNumber = figures.moment;
  input('#spreading').checked = figures.spreading > 0;
  input('#replanning').checked = figures.replanning > 0;
  // Setting a list, even to the value that it has, would disturb somebody who is choosing from it.
  const lists = {resolver: figures.resolver, swaps: figures.swapPolicy};
  for (const [id, index] of Object.entries(lists)) {
    const list = find(`#${id}`, HTMLSelectElement);
    if (list.selectedIndex !== index) list.selectedIndex = index;
  }
}

/**
 * @param {import('./model.js').Mirror} mirror
 * @param {number} followed
 */
function describe({sprites, route}, followed) {
  element('#tip').hidden = followed === NOBODY;
  if (followed === NOBODY) return;
  const {name} = STATES[sprites[followed * SPRITE.size + SPRITE.state]];
  const steps = route.length / 2 - 1;
  const left = steps > 0 ? `, ${steps} ${steps === 1 ? 'step' : 'steps'} to go` : '';
  show('tip', `Agent ${followed + 1}: ${name}${left}`);
}

export class Panel {
  /** @param {import('./model.js').Model} model */
  constructor(model) {
    this.model = model;
    this.chart = penOf(find('#chart', HTMLCanvasElement));
    this.ink = colour('moving');
    /** @type {number[]} in microseconds, the latest last */
    this.tickTimes = [];
    this.tick = 0;
  }

  /**
   * @private
   * @param {Figures} figures
   */
  chartTickTimes({tick, tickMicroseconds}) {
    const {chart, tickTimes} = this;
    if (tick > this.tick) tickTimes.push(tickMicroseconds);
    if (tickTimes.length > CHARTED_TICKS) tickTimes.shift();
    this.tick = tick;
    const latest = tickTimes.slice(-TICKS_IN_THE_MEDIAN).sort((a, b) => a - b);
    show('tick-time', latest[Math.floor(latest.length / 2)] || 0);

    fitToScreen(chart.canvas);
    const {width, height} = chart.canvas;
    const bar = width / CHARTED_TICKS, scale = height / Math.max(...tickTimes, 1);
    chart.clearRect(0, 0, width, height);
    chart.fillStyle = this.ink;
    tickTimes.forEach((time, i) => {
      chart.fillRect(width - (tickTimes.length - i) * bar, height, 0.65 * bar, -1 - time * scale);
    });
  }

  /**
   * @param {import('./model.js').Mirror} mirror
   * @param {Figures} figures
   * @param {number} followed
   */
  update(mirror, figures, followed) {
    this.chartTickTimes(figures);
    describe(mirror, followed);
    setControls(figures);
    for (const kind of SHARES) {
      show(kind, figures[kind]);
      element(`#shares .${kind}`).style.flexGrow = String(figures[kind]);
    }
    show('arrivals', figures.arrivals);
    show('agent-count', figures.agents);
    show('tick', String(figures.tick));
    show('hash', this.model.hash());
    const {threads} = this.model;
    show('threads', threads > 1 ? `on ${threads} threads` : 'on 1 thread');
    element('#threads').title = threads > 1
      ? `Workers have run ${figures.helpedItems} pieces of work`
      : 'Threads need a page that is cross-origin isolated';
  }
}
