/** @type {Histogram | null} */
let histogram = null;
/** @type {Scale | undefined} */
let histogramScale;

/** An end that is open is NaN. @returns {Period} */
function periodAsked() {
  return { from: Date.parse(recordParams.get('from') ?? ''), to: Date.parse(recordParams.get('to') ?? '') };
}

function periodInWords() {
  const [first, last] = Object.entries(periodAsked())
    .map(([end, time]) => (Number.isNaN(time) ? recordParams.get(end) : shortTime(time + zoneOffset(time))));
  if (first && last) return `${first} to ${last.replace(first.slice(0, 11), '')}`;
  return first ? `from ${first}` : last && `until ${last}`;
}

/** The address takes whole seconds, and includes the last. @param {Period} period */
function choosePeriod({ from, to }) {
  const [first, last] = [from, to - 1].map((time) => `${new Date(time).toISOString().slice(0, 19)}Z`);
  refine({ from: first, to: last });
}

function widenPeriod() {
  const period = periodAsked(), end = period.to + second, length = end - period.from;
  if (length > 0) choosePeriod({ from: period.from - length, to: end + length });
}

/** @param {AbortSignal} signal */
async function showHistogram(signal) {
  /** @type {Histogram} */
  const counted = histogram = await ask('histogram', { query: selectionQuery(), signal });
  const outside = Object.entries({ earlier: counted.earlier, later: counted.later, 'with no time': counted.undated })
    .filter(([, rows]) => rows).map(([when, rows]) => `${rows.toLocaleString('en-US')} ${when}`);
  one('#not-drawn').textContent = outside.length ? `not drawn: ${outside.join(', ')}` : '';
  drawHistogram();
}

function drawHistogram() {
  const host = one('#histogram'), width = host.clientWidth, bottom = 52;
  histogramScale = undefined;
  if (!histogram?.counts || !width) return host.replaceChildren();
  const from = Date.parse(histogram.from), step = histogram.step_seconds * second, to = from + histogram.counts.length * step;
  const scale = histogramScale = scaleOf({ from, to }, 4, width - 4);
  host.replaceChildren(svg('svg', { viewBox: `0 0 ${width} ${bottom + 34}`, role: 'img', 'aria-label': 'The rows over time' },
    drawAxis(scale, bottom, zoneOffset), drawVolume(scale, bottom, histogram, zoneOffset),
    svg('rect', { class: 'place', y: bottom + 1, height: 4, rx: 2 })));
  onDrag(host, scale, choosePeriod, (time) => amendRoute({ row: '', at: new Date(time).toISOString() }));
  showPlaceInHistogram();
}

/** Underlines the stretch of time that is in view in the grid. */
function showPlaceInHistogram() {
  const place = document.querySelector('#histogram .place'), scale = histogramScale, top = Math.round(grid.top);
  if (!place || !scale) return;
  const ends = [top, Math.min(top + grid.height, grid.total) - 1].map((index) => scale.x(Date.parse(grid.row(index)?.time ?? '')))
    .filter((x) => !Number.isNaN(x)).map((x) => Math.max(scale.left, Math.min(x, scale.right)));
  const left = Math.min(...ends);
  fill(place, ends.length ? { x: left - 3, width: Math.max(...ends) - left + 6 } : { width: 0 }, []);
}

new ResizeObserver(drawHistogram).observe(one('#histogram'));
