const second = 1000, minute = 60 * second, hour = 60 * minute, day = 24 * hour;
const tickSteps = [second, 5 * second, 15 * second, minute, 5 * minute, 15 * minute, 30 * minute, hour, 3 * hour, 6 * hour, 12 * hour,
  day, 2 * day, 7 * day, 30 * day, 91 * day, 365 * day, 3650 * day, 36500 * day, 365000 * day];
const charted = () => findings.filter((f) => f.weighed && !Number.isNaN(f.time));

/** @typedef {{from: number, to: number}} Period */
/** @typedef {Period & {left: number, right: number, x: (time: number) => number, timeAt: (x: number) => number}} Scale */

/** The period that the activity covers, or undefined if nothing is dated. @returns {Period | undefined} */
function wholePeriod() {
  if (!data.activity) return undefined;
  const from = Date.parse(data.activity.from);
  return { from, to: from + data.activity.counts.length * data.activity.step_seconds * second };
}

/** @param {Period} period @param {number} left @param {number} right @returns {Scale} */
function scaleOf({ from, to }, left, right) {
  const perPixel = (to - from) / (right - left);
  return { from, to, left, right, x: (time) => left + (time - from) / perPixel, timeAt: (x) => from + (x - left) * perPixel };
}

/** @param {HTMLElement} host @param {MouseEvent} event */
function offsetIn(host, event) {
  return event.clientX - host.getBoundingClientRect().left;
}

/**
 * Lets the pointer choose a stretch of a chart, or click a moment in it.
 * @param {HTMLElement} host @param {Scale} scale @param {(period: Period) => void} dragged @param {(time: number) => void} [clicked]
 */
function onDrag(host, scale, dragged, clicked) {
  host.onpointerdown = (down) => {
    if (down.button !== 0 || /** @type {Element} */ (down.target).closest('a')) return;
    const start = offsetIn(host, down), band = svg('rect', { class: 'band', y: 0, height: '100%' });
    const ends = (/** @type {MouseEvent} */ event) => [start, offsetIn(host, event)].sort((a, b) => a - b);
    host.firstElementChild?.append(band);
    host.setPointerCapture(down.pointerId);
    host.onpointermove = (move) => {
      const [left, right] = ends(move);
      fill(band, { x: left, width: right - left }, []);
    };
    host.onpointerup = host.onpointercancel = (up) => {
      host.onpointermove = host.onpointerup = host.onpointercancel = null;
      band.remove();
      const [left, right] = ends(up);
      if (up.type !== 'pointerup') return;
      if (right - left > 6) dragged({ from: scale.timeAt(left), to: scale.timeAt(right) });
      else clicked?.(scale.timeAt(left));
    };
  };
}

/** How far the zone in which times are shown is ahead of UTC at a time. @typedef {(time: number) => number} Offset */

/** @param {Scale} scale @param {number} bottom @param {Offset} [offset] */
function drawAxis(scale, bottom, offset = () => 0) {
  const step = tickSteps.find((s) => scale.x(scale.from + s) - scale.left >= 80) ?? scale.to - scale.from;
  const axis = svg('g', { class: 'axis' });
  let lastDay = '';
  const shift = offset(scale.from);
  for (let time = Math.ceil((scale.from + shift) / step) * step - shift; time <= scale.to; time += step) {
    const x = scale.x(time), [date, clock] = shortTime(time + offset(time)).split(' ');
    if (x < 30 || scale.right - x < 30 - Math.min(scale.left, 20)) continue; // its label would be cut off
    axis.append(svg('line', { x1: x, x2: x, y1: 0, y2: bottom + 4 }),
      svg('text', { x, y: bottom + 17 }, step >= day ? date : clock.slice(0, step < minute ? 8 : 5)));
    if (step < day && date !== lastDay) axis.append(svg('text', { x, y: bottom + 31 }, date));
    lastDay = date;
  }
  return axis;
}

/**
 * Draws counts of records. Heights go by the square root, so that one burst does not flatten the rest.
 * @param {Scale} scale @param {number} bottom @param {Activity} [activity] @param {Offset} [offset]
 */
function drawVolume(scale, bottom, activity = data.activity, offset = () => 0) {
  const bars = svg('g', { class: 'volume' });
  if (!activity) return bars;
  const { counts, step_seconds: seconds } = activity, start = Date.parse(activity.from), step = seconds * second;
  const merged = Math.ceil(7 / (scale.x(start + step) - scale.x(start)));
  const buckets = [];
  for (let i = 0; i < counts.length; i += merged) {
    const from = start + i * step, to = from + merged * step;
    if (to > scale.from && from < scale.to) buckets.push({ from, to, total: counts.slice(i, i + merged).reduce((a, b) => a + b, 0) });
  }
  const most = Math.max(1, ...buckets.map((bucket) => bucket.total));
  for (const { from, to, total } of buckets.filter((bucket) => bucket.total > 0)) {
    const x = Math.max(scale.left, scale.x(from)), height = Math.max(1.5, Math.sqrt(total / most) * (bottom - 6));
    bars.append(svg('rect', { x, y: bottom - height, width: Math.max(1, Math.min(scale.right, scale.x(to)) - x - 1.5), height, rx: 1 },
      svg('title', {}, `${count(total, 'record')}, ${shortTime(from + offset(from))} to ${shortTime(to + offset(to))}`)));
  }
  return bars;
}

/**
 * Draws one lane of findings. Those that would overlap share a mark, which zooms in on them.
 * @param {Scale} scale @param {FindingRow[]} members @param {number} y
 */
function drawMarks(scale, members, y) {
  /** @type {FindingRow[][]} */
  const groups = [];
  for (const f of members.filter((m) => m.time >= scale.from && m.time <= scale.to).sort((a, b) => a.time - b.time)) {
    const last = groups.at(-1);
    if (last && scale.x(f.time) - scale.x(last[0].time) < 20) last.push(f);
    else groups.push([f]);
  }
  return svg('g', {}, ...groups.map((group) => {
    const worst = group.reduce((a, b) => (severities.indexOf(b.severity) > severities.indexOf(a.severity) ? b : a));
    const first = group[0].time, last = group[group.length - 1].time, margin = Math.max((last - first) / 4, 2 * second), x = scale.x(first);
    const label = group.slice(0, 8).map((f) => `${f.id}  ${shortTime(f.time)}  ${f.reading}`).join('\n');
    const href = group.length === 1 ? `#${worst.id}` :
      `#timeline?${new URLSearchParams(periodParams({ from: first - margin, to: last + margin }))}`;
    return svg('a', { href, class: `mark ${worst.severity}`, 'aria-label': label }, svg('title', {}, label),
      svg('circle', { cx: x, cy: y, r: group.length === 1 ? 6.5 : 9.5 }),
      group.length > 1 && svg('text', { x, y: y + 3.5 }, group.length > 99 ? '99+' : String(group.length)));
  }));
}

/** @param {Period} period */
function periodParams({ from, to }) {
  return { from: new Date(from).toISOString(), to: new Date(to).toISOString() };
}

function showActivity() {
  const period = wholePeriod(), host = document.getElementById('activity');
  if (!period || !host) return;
  const width = host.clientWidth || 900, scale = scaleOf(period, 32, width - 32);
  const volume = 96, bottom = volume + (charted().length ? 30 : 0);
  const frame = { viewBox: `0 0 ${width} ${bottom + 36}`, role: 'group', 'aria-label': 'Records and findings over time' };
  host.replaceChildren(svg('svg', frame,
    drawAxis(scale, bottom), drawVolume(scale, volume), drawMarks(scale, charted(), volume + 16)));
}
