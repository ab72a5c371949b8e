/** The scale that the timeline was last drawn with. @type {Scale | undefined} */
let timelineScale;

/** A report that was exported without attributions has all its findings on the timeline. */
const attack = () => charted().filter((f) => ['incident', ''].includes(f.row.dataset.attribution ?? ''));

/** @param {URLSearchParams} params */
function showTimeline(params) {
  const whole = wholePeriod(), host = document.getElementById('timeline-chart');
  if (!whole || !host) return;
  const asked = { from: Date.parse(params.get('from') ?? ''), to: Date.parse(params.get('to') ?? '') };
  const zoomed = asked.from < asked.to, period = zoomed ? asked : whole;
  const order = [...all('#filters [name=tactic] option').map((option) => option.textContent), 'Other'];
  const lanes = [...new Set(attack().map((f) => f.tactic))].sort((a, b) => order.indexOf(a) - order.indexOf(b));
  const width = host.clientWidth || 900, volume = 70, laneHeight = 30, bottom = volume + 6 + lanes.length * laneHeight;
  const scale = timelineScale = scaleOf(period, width < 500 ? 118 : 160, width - 20);
  const chart = svg('svg', { viewBox: `0 0 ${width} ${bottom + 36}`, role: 'group', 'aria-label': 'Findings over time, by tactic' },
    drawAxis(scale, bottom), drawVolume(scale, volume), svg('text', { class: 'lane', x: 0, y: volume - 4 }, 'All records'));
  lanes.forEach((lane, i) => {
    const y = volume + 6 + (i + 0.5) * laneHeight;
    chart.append(svg('line', { class: 'track', x1: scale.left, x2: scale.right, y1: y, y2: y }),
      svg('text', { class: 'lane', x: 0, y: y + 4 }, lane),
      drawMarks(scale, attack().filter((f) => f.tactic === lane), y));
  });
  host.replaceChildren(chart);
  steerTimeline(host, scale);
  one('#timeline-period').textContent = `${shortTime(period.from)} to ${shortTime(period.to)} UTC`;
  showEvents(zoomed ? period : undefined);
}

/** Lists the events of a period, or all. @param {Period} [period] */
function showEvents(period) {
  let within = 0;
  for (const row of all('#timeline-rows > tr')) {
    const time = Date.parse(row.dataset.time ?? '');
    row.hidden = period && !(time >= period.from && time <= period.to) || ++within > rowsPerPage;
  }
  for (const note of all('#timeline-note')) {
    note.hidden = within > 0 && within <= rowsPerPage;
    note.textContent = within ? `These are the first ${rowsPerPage} of ${count(within, 'event')}. Zoom in to see the others.`
      : 'No event lies in this period.';
  }
}

/** Shows a period, kept within the whole and to at least two seconds. @param {Period} period */
function moveTimeline({ from, to }) {
  const whole = wholePeriod(), length = Math.max(to - from, 2 * second);
  if (!whole) return;
  const start = Math.min(Math.max(from, whole.from), whole.to - length);
  amendRoute(length >= whole.to - whole.from ? { from: '', to: '' } : periodParams({ from: start, to: start + length }));
}

/** @param {number} factor @param {number} [around] */
function zoomTimeline(factor, around) {
  if (!timelineScale) return;
  const { from, to } = timelineScale;
  // Without a pointer to say where, it stays with the middle finding in view, so that zooming does not end on an empty stretch.
  const times = attack().map((f) => f.time).filter((time) => time >= from && time <= to).sort((a, b) => a - b);
  const centre = around ?? times[times.length >> 1] ?? (from + to) / 2;
  moveTimeline({ from: centre - (centre - from) * factor, to: centre + (to - centre) * factor });
}

/** @param {number} share */
function panTimeline(share) {
  if (!timelineScale) return;
  const by = (timelineScale.to - timelineScale.from) * share;
  moveTimeline({ from: timelineScale.from + by, to: timelineScale.to + by });
}

/** @type {Record<string, () => void>} */
const timelineKeys = {
  '+': () => zoomTimeline(0.5),
  '=': () => zoomTimeline(0.5),
  '-': () => zoomTimeline(2),
  '0': () => amendRoute({ from: '', to: '' }),
  ArrowLeft: () => panTimeline(-0.25),
  ArrowRight: () => panTimeline(0.25),
};

/**
 * Dragging across the chart zooms to that stretch, and so does the wheel with Ctrl, which is also what a pinch sends.
 * @param {HTMLElement} host @param {Scale} scale
 */
function steerTimeline(host, scale) {
  onDrag(host, scale, moveTimeline);
  host.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTimeline(event.deltaY > 0 ? 1.25 : 0.8, scale.timeAt(offsetIn(host, event)));
  };
}
