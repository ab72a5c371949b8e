const rowsPerPage = 200;

/** @type {WeakMap<FindingRow, string>} */
const searchableText = new WeakMap();

/** @param {FindingRow} f */
function textOf(f) {
  if (!searchableText.has(f)) searchableText.set(f, `${f.row.textContent} ${document.getElementById(f.id)?.textContent}`.toLowerCase());
  return searchableText.get(f) ?? '';
}

/** @param {URLSearchParams} params */
function wordsOf(params) {
  return (params.get('q') ?? '').toLowerCase().split(/\s+/).filter(Boolean);
}

/** @param {FindingRow} f @param {URLSearchParams} params */
function passesFilters(f, params) {
  const has = (/** @type {string} */ name) => !params.get(name) || (f.row.dataset[name] ?? '').split('|').includes(params.get(name) ?? '');
  return severities.indexOf(f.severity) >= severities.indexOf(params.get('severity') ?? '') &&
    ['counted', 'attribution', 'status', 'host', 'tactic', 'technique', 'review'].every(has) &&
    wordsOf(params).every((word) => textOf(f).includes(word));
}

/** The findings that the list shows, in its order. The keys j and k follow it. @type {FindingRow[] | undefined} */
let listed;

/** @param {URLSearchParams} params */
function showFindings(params) {
  fillForm(one('#filters'), params);
  const order = params.get('sort') ?? '';
  const sorted = order === 'time' ? findings.toSorted((a, b) => (a.time || Infinity) - (b.time || Infinity) || 0) : findings;
  const body = one('#finding-rows'), named = new Set(params.get('ids')?.split('_'));
  if (order !== (body.dataset.order ?? '')) body.append(...sorted.map((f) => f.row));
  body.dataset.order = order;
  listed = sorted.filter((f) => (!named.size || named.has(f.id)) && passesFilters(f, params));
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
  const isOpen = (/** @type {FindingRow} */ f) => f.id === viewShown?.id, order = listed?.some(isOpen) ? listed : findings;
  const next = order[order.findIndex(isOpen) + by];
  if (next) location.hash = next.id;
}

/** Filters the list of what is rare among the hosts. @param {URLSearchParams} params */
function showRare(params) {
  const words = wordsOf(params);
  for (const form of all('#rare-filter')) fillForm(form, params);
  for (const row of all('#rare-rows > tr')) {
    row.hidden = !words.every((word) => row.textContent?.toLowerCase().includes(word)) ||
      ![null, row.dataset.kind].includes(params.get('kind'));
  }
  for (const note of all('#rare-none')) note.hidden = all('#rare-rows > tr:not([hidden])').length > 0;
}

views.findings = showFindings;
on('input', '#filters, #rare-filter', (form) => amendRoute({ ...readForm(form), show: '' }));
on('submit', 'form', (_, event) => event.preventDefault());
