const drawer = /** @type {HTMLDialogElement} */ (one('#drawer'));
const bytesPerRow = 16;

/** @param {string} name */
function fieldKey(name) {
  return name.toLowerCase().replaceAll(' ', '');
}

/**
 * One row of the hex view. Neighbouring bytes of one sort share a span.
 * @param {string} bytes @param {number} offset @param {Exhibit} exhibit
 */
function hexRow(bytes, offset, exhibit) {
  const { offset: start, length } = exhibit.record.source;
  const hex = el('span', { class: 'codes' }), text = el('span', { class: 'letters' });
  const sortOf = (/** @type {number} */ at) => exhibit.marks?.find((m) => at >= m.offset && at < m.offset + m.length)
    ?? (at >= start && at < start + length);
  for (let from = 0, to = 1; from < bytes.length; from = to++) {
    const sort = sortOf(offset + from);
    while (to < bytes.length && sortOf(offset + to) === sort) to++;
    const run = bytes.slice(from, to), tag = typeof sort === 'object' ? 'mark' : 'span';
    const attributes = typeof sort === 'object'
      ? { title: sort.field, 'data-field': fieldKey(sort.field) } : { class: sort ? 'inside' : 'outside' };
    hex.append(el(tag, attributes, [...run].map((c) => `${c.charCodeAt(0).toString(16).padStart(2, '0')} `).join('')));
    text.append(el(tag, attributes, run.replaceAll('\0', ' ').replace(/[^ -~]/g, '·')));
  }
  return el('div', {}, el('span', { class: 'offset' }, offset.toString(16).padStart(8, '0')), hex, text);
}

/** @param {Exhibit} exhibit */
function hexView(exhibit) {
  const view = el('div', { class: 'hex', tabindex: 0, role: 'group', 'aria-label': 'The record’s bytes' });
  let end = 0;
  for (const part of exhibit.windows ?? []) {
    const bytes = atob(part.data);
    if (end) view.append(el('div', { class: 'gap' }, `${count(part.offset - end, 'byte')} not shown`));
    for (let i = 0; i < bytes.length; i += bytesPerRow) view.append(hexRow(bytes.slice(i, i + bytesPerRow), part.offset + i, exhibit));
    end = part.offset + bytes.length;
  }
  const rest = exhibit.record.source.offset + exhibit.record.source.length - end;
  if (rest > 0) view.append(el('div', { class: 'gap' }, `${count(rest, 'more byte')} not shown`));
  return view;
}

/** Scrolls the hex view to a field's bytes, or to the first that are marked. @param {string} [key] */
function revealBytes(key) {
  const mark = all('.hex mark', drawer).find((m) => !key || m.dataset.field === key);
  if (mark) one('.hex', drawer).scrollTop = mark.offsetTop - 60;
}

/** @param {[string, Child][]} rows */
function factList(rows) {
  return el('dl', { class: 'facts' }, ...rows.filter(([, value]) => value)
    .flatMap(([name, value]) => [el('dt', {}, name), el('dd', {}, value)]));
}

/** @param {EvidenceRecord} record */
function provenance({ id, source }) {
  return factList([
    ['File', el('code', {}, source.path)],
    ['Offset', el('code', {}, `${source.offset} (0x${source.offset.toString(16)}), ${count(source.length, 'byte')}`)],
    ['SHA-256', el('code', {}, source.sha256)],
    ['Through', source.layers?.join(', ')],
    ['Read with', source.inputs?.join(', ')],
    ['Record id', el('code', {}, id)],
  ]);
}

/** The name and text of each row as the record has them, with no character spelled out. @type {WeakMap<Element, [string, string]>} */
const fieldsOfRows = new WeakMap();

/** @param {Child} label @param {string} name @param {string} text @param {string} [meaning] */
function fieldRow(label, name, text, meaning) {
  const row = el('tr', { 'data-name': visible(name) }, el('th', { scope: 'row' }, label),
    el('td', {}, el('code', {}, text, meaning && el('span', { class: 'meaning' }, meaning))));
  fieldsOfRows.set(row, [name, text]);
  return row;
}

/** The quoted fields come first. @param {Exhibit} exhibit */
function fieldTable(exhibit) {
  const marked = new Set(exhibit.marks?.map((mark) => fieldKey(mark.field)));
  const quoted = new Set([...marked, ...(exhibit.citations ?? []).flatMap((c) => c.fields ?? []).map(fieldKey)]);
  const meanings = new Map(Object.entries(exhibit.decoded ?? {}));
  const rows = exhibit.fields.toSorted(([a], [b]) => Number(quoted.has(fieldKey(b))) - Number(quoted.has(fieldKey(a))))
    .map(([name, text]) => {
    const label = marked.has(fieldKey(name)) ? el('button', { class: 'link', title: 'Show its bytes' }, name) : el('span', {}, name);
    if (marked.has(fieldKey(name))) {
      label.onclick = () => {
        revealBytes(fieldKey(name));
        one('.hex', drawer).scrollIntoView({ block: 'nearest' });
      };
    }
    return fill(fieldRow(label, name, text, meanings.get(name)), { class: quoted.has(fieldKey(name)) ? 'quoted' : undefined }, []);
  });
  return el('table', { class: 'fields' }, el('tbody', {}, ...rows));
}

/** @param {[string, string][]} fields */
function eventTable(fields) {
  return el('table', { class: 'fields event' }, el('tbody', {}, ...fields.map(([name, text]) => fieldRow(name, name, text))));
}

/** @param {Citation} citation */
function citationBlock(citation) {
  return el('div', { class: 'citation' },
    el('p', {}, findingLink(citation.finding), ' ', citation.statement, ' ',
      citation.verdict && el('span', { class: `badge ${citation.verdict}` }, citation.verdict)),
    citation.checks && el('table', { class: 'checks' }, el('tbody', {}, ...citation.checks.map((check) => el('tr', {},
      el('th', { scope: 'row' }, check.validator.replaceAll('_', ' ')),
        el('td', { class: check.result }, check.result.replaceAll('_', ' ')), el('td', {}, check.reason))))));
}

/** @param {LedgerEntry} entry */
function ledgerBlock(entry) {
  return el('details', { class: 'entry' }, el('summary', {}, `Line ${entry.seq}: ${entry.type}, ${shortTime(entry.time)} UTC `,
    el('code', { class: 'muted' }, `${entry.hash.slice(0, 16)}…`)),
    el('pre', {}, JSON.stringify(entry, null, 2)));
}

/**
 * A citation is opened for its proof, and a row of the grid for its fields.
 * @param {Exhibit} exhibit @param {boolean} fieldsFirst @returns {Child[]}
 */
function exhibitParts(exhibit, fieldsFirst) {
  const { record } = exhibit, heading = (/** @type {string} */ text) => el('h3', {}, text);
  const proof = [
    provenance(record),
    heading('Bytes'),
    exhibit.note && el('p', { class: 'notice' }, exhibit.note),
    exhibit.windows && hexView(exhibit),
    exhibit.windows && el('p', { class: 'legend' }, el('span', { class: 'swatch inside' }, 'the record'),
      exhibit.marks && el('span', { class: 'swatch quoted' }, 'text of the highlighted fields')),
    exhibit.citations && heading('Validator results'),
    ...(exhibit.citations ?? []).map(citationBlock),
  ];
  const fields = [
    heading('Fields'),
    exhibit.caveat && el('p', { class: 'muted' }, exhibit.caveat),
    fieldTable(exhibit),
    exhibit.events && heading('Events'),
    ...(exhibit.events ?? []).map(eventTable),
  ];
  return [
    el('p', { class: 'muted' }, `${record.host} · ${record.time ?? 'no time'}`),
    el('p', { id: 'record-lead' }, exhibit.description),
    record.recovered && el('p', { class: 'notice' }, 'This record was recovered from slack or deleted space.'),
    ...(fieldsFirst ? [...fields, heading('Source'), ...proof] : [...proof, ...fields]),
    heading('Ledger'),
    ...exhibit.ledger.map((number) => ledgerBlock(data.ledger[number])),
  ];
}

/** @param {string} id @returns {Promise<Exhibit>} */
async function exhibitOf(id) {
  /** @type {ExplorerData} */
  const from = live ? await ask('record', { query: { id } }) : data;
  if (!Object.hasOwn(from.exhibits, id)) {
    throw new Error(`This file does not hold record ${id}. Open the case with “daubert serve” to see any record.`);
  }
  Object.assign(data.ledger, from.ledger);
  return from.exhibits[id];
}

let recordShown = '';
/** What a live page adds to a record's panel. @type {((exhibit: Exhibit) => void)[]} */
const afterRecord = [];

/** Opens the record in the drawer, or closes the drawer if id is empty. @param {string} id */
async function showRecord(id) {
  const inGrid = viewShown?.id === 'records', docked = inGrid && innerWidth > 900;
  // With :has() in the style, the browser would search the whole page each time that the grid scrolls.
  document.body.classList.toggle('docked', docked && id !== '');
  if (id && drawer.open && drawer.matches(':modal') === docked) {
    drawer.close();
    recordShown = '';
  }
  if (id === recordShown) return;
  recordShown = id;
  if (!id) return drawer.close();
  const show = (/** @type {string} */ title, /** @type {Child[]} */ parts) => {
    one('#drawer-title').textContent = visible(title);
    one('#drawer-body').replaceChildren(el('div', {}, ...parts));
    // Setting open leaves the focus in the grid.
    if (docked) drawer.open = true;
    else if (!drawer.open) drawer.showModal();
    drawer.scrollTop = 0;
    revealBytes();
  };
  if (live && !drawer.open) show('Record', [el('p', { class: 'muted' }, 'Reading it from the evidence…')]);
  try {
    const exhibit = await exhibitOf(id);
    if (id !== recordShown) return;
    show(exhibit.label, exhibitParts(exhibit, inGrid));
    for (const add of afterRecord) add(exhibit);
  } catch (error) {
    if (id === recordShown) show('Record', [el('p', { class: 'notice' }, messageOf(error))]);
  }
}

drawer.addEventListener('close', () => {
  if (!drawer.open && currentRoute().params.has('record')) amendRoute({ record: '' });
});
