const rowsPerPage = 200;

/** @type {Map<FindingRow, string>} */
const searchableText = new Map();

/** @param {FindingRow} f */
function textOf(f) {
  if (!searchableText.has(f)) searchableText.set(f, `${f.row.textContent} ${document.getElementById(f.id)?.textContent}`.toLowerCase());
  return searchableText.get(f) ?? '';
}

/** @param {FindingRow} f @param {URLSearchParams} params */
function passesFilters(f, params) {
  const has = (/** @type {string} */ name) => !params.get(name) || (f.row.dataset[name] ?? '').split('|').includes(params.get(name) ?? '');
  const words = (params.get('q') ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  return severities.indexOf(f.severity) >= severities.indexOf(params.get('severity') ?? '') &&
    ['attribution', 'status', 'host', 'tactic', 'technique', 'review'].every(has) && words.every((word) => textOf(f).includes(word));
}

/** The findings that the list shows, in its order. The keys j and k follow it. */
let listed = findings;
let listedOrder = '';

/** @param {URLSearchParams} params */
function showFindings(params) {
  fillForm(one('#filters'), params);
  const order = params.get('sort') ?? '';
  const sorted = order === 'time' ? findings.toSorted((a, b) => (a.time || Infinity) - (b.time || Infinity) || 0) : findings;
  if (order !== listedOrder) one('#finding-rows').append(...sorted.map((f) => f.row));
  listedOrder = order;
  listed = sorted.filter((f) => passesFilters(f, params));
  const shown = new Set(listed.slice(0, Number(params.get('show')) || rowsPerPage));
  for (const f of findings) f.row.hidden = !shown.has(f);
  one('#filter-count').textContent = listed.length === findings.length ? count(findings.length, 'finding')
    : `${listed.length.toLocaleString('en-US')} of ${count(findings.length, 'finding')}`;
  one('#filter-clear').hidden = listed.length === findings.length;
  one('#filter-none').hidden = listed.length > 0 || findings.length === 0;
  one('#more-findings').hidden = shown.size === listed.length;
  one('#more-findings').onclick = () => amendRoute({ show: String(shown.size + rowsPerPage) });
}

/** @param {HTMLElement} article */
function showFinding(article) {
  if (article.dataset.drawn) return;
  article.dataset.drawn = 'true';
  const trees = branchesOf(data.processes ?? [], article.id);
  const host = article.querySelector('.drawings') ?? article;
  if (trees.length) host.append(el('section', { class: 'card screen-only' }, el('h3', {}, 'Process tree'), processList(trees)));
  const graph = data.graphs?.[article.id];
  if (graph) host.append(el('section', { class: 'card screen-only' }, el('h3', {}, 'Evidence graph'), drawGraph(graph, article.id)));
}

/** Goes to the finding before or after the open one. @param {number} by */
function stepFinding(by) {
  const next = listed[listed.findIndex((f) => f.id === currentRoute().view) + by];
  if (next) location.hash = next.id;
}

one('#filters').addEventListener('input', () => amendRoute({ ...readForm(one('#filters')), show: '' }));
one('#filters').addEventListener('submit', (event) => event.preventDefault());
