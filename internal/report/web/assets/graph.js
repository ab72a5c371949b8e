/** Where each type of node goes: its column, and what it is called. @type {Record<string, [number, string]>} */
const nodePlaces = {
  host: [0, 'Host'], account: [0, 'Account'], finding: [1, 'Finding'], timeline_event: [2, 'Record'],
  evidence: [3, 'Sealed file'], ioc: [3, 'Indicator'],
};
/** The left edge and width of each column, in hundredths. */
const graphColumns = [[0, 15], [19, 13], [38, 31], [76, 24]];
const nodeHeight = 54;

/** @param {GraphNode} node @param {string} centre */
function graphBox(node, centre) {
  const detail = node.attributes?.mechanism ?? node.attributes?.type;
  const name = node.type === 'evidence' || detail === 'path' ? baseName(node.label) : node.label;
  const attributes = { class: `node ${node.type}${node.key === centre ? ' centre' : ''}`, title: node.label };
  const parts = [el('small', {}, [nodePlaces[node.type][1], detail].filter(Boolean).join(' · ')),
    el('span', {}, node.type === 'finding' ? node.key : name)];
  if (node.type === 'timeline_event') return recordLink(node.key, attributes, ...parts);
  const query = `#findings?${new URLSearchParams(node.type === 'host' ? { host: node.key } : { q: name })}`;
  return el('a', { ...attributes, href: node.type === 'finding' ? `#${encodeURIComponent(node.key)}` : query }, ...parts);
}

/** Lays the graph out in columns, from whom it affects to the files that prove it. @param {GraphPart} graph @param {string} centre */
function drawGraph(graph, centre) {
  const columns = graphColumns.map((_, i) => graph.nodes.filter((node) => nodePlaces[node.type]?.[0] === i));
  const rowOf = (/** @type {GraphNode} */ node) => columns[2].findIndex((event) => graph.edges.some((e) =>
    e.from === event.id && e.to === node.id || e.from === node.id && e.to === event.id));
  columns[3].sort((a, b) => rowOf(a) - rowOf(b));
  const height = Math.max(...columns.map((column) => column.length)) * nodeHeight;
  const lines = svg('svg', { viewBox: `0 0 100 ${height}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' });
  const canvas = el('div', { class: 'graph' }, lines);
  canvas.style.height = `${height}px`;
  /** @type {Map<string, {left: number, right: number, y: number, box: HTMLElement}>} */
  const placed = new Map();
  columns.forEach((column, i) => column.forEach((node, row) => {
    const [left, width] = graphColumns[i], y = (height - column.length * nodeHeight) / 2 + (row + 0.5) * nodeHeight;
    const box = graphBox(node, centre);
    Object.assign(box.style, { left: `${left}%`, width: `${width}%`, top: `${y}px` });
    placed.set(node.id, { left, right: left + width, y, box });
    canvas.append(box);
  }));
  for (const edge of graph.edges) {
    const [a, b] = [placed.get(edge.from), placed.get(edge.to)].sort((p, q) => (p?.left ?? 0) - (q?.left ?? 0));
    if (!a || !b) continue;
    const end = a.left === b.left ? b.right : b.left, bend = a.left === b.left ? a.right + 3 : (a.right + end) / 2;
    const line = svg('path', { class: edge.type, d: `M${a.right} ${a.y}C${bend} ${a.y} ${bend} ${b.y} ${end} ${b.y}` });
    lines.append(line);
    for (const [name, lit] of Object.entries({ pointerenter: true, focus: true, pointerleave: false, blur: false })) {
      for (const { box } of [a, b]) box.addEventListener(name, () => line.classList.toggle('lit', lit));
    }
  }
  return el('div', {}, el('div', { class: 'wide' }, canvas), el('p', { class: 'legend' },
    el('span', { class: 'line cites' }, 'cited by a claim'), el('span', { class: 'line corroborates' }, 'an independent artifact agrees'),
    el('span', { class: 'line' }, 'affects, or was taken from')));
}
