const onPhone = innerWidth < 600;
const usualColumns = [...('severalHosts' in one('#records').dataset ? ['host'] : []), 'event', 'event.description'];
const defaultColumns = onPhone ? ['event.description'] : usualColumns;
/** In pixels. The reader can drag each. @type {Record<string, number>} */
const columnWidths = { host: 110, event: 176, 'event.description': 1000 };
const mostChosen = 200;

/** The column of the cursor. */
let cursorColumn = 0;
/** The rows that are chosen to be added or marked, by record. @type {Map<string, RecordRow>} */
const chosenRows = new Map();
let rangeStart = 0;
/** What the grid was loaded from. It is kept apart from the address, which may already be another view's. */
let recordParams = new URLSearchParams();
/** Ends the requests of a search when the next begins. */
let searching = new AbortController();

/** @type {Grid<RecordRow>} */
const grid = new Grid(one('#grid'), { row: recordRow, drawn: showPosition, failed: showSearchError });

/** @param {string} name @param {string[]} defaults */
function namesIn(name, defaults) {
  return recordParams.has(name) ? recordParams.getAll(name) : defaults;
}

function columns() {
  return namesIn('column', defaultColumns);
}

/** The parameters that choose the records, with others for one request. @param {Record<string, string>} [others] */
function selectionQuery(others = {}) {
  const choosing = ['q', 'where', 'and', 'from', 'to', 'tz', 'once'];
  return new URLSearchParams([...[...recordParams].filter(([name]) => choosing.includes(name)), ...Object.entries(others)]);
}

/** @param {Record<string, string>} place @param {AbortSignal} signal @returns {Promise<RecordPage>} */
function fetchRecords(place, signal) {
  const query = selectionQuery({ ...place, fold: recordParams.get('fold') ?? '', latest: recordParams.get('latest') ?? '' });
  for (const name of columns()) query.append('column', name);
  return ask('records', { query, signal });
}

/** @param {URLSearchParams} params */
async function showRecords(params) {
  const before = String(selectionQuery());
  searching.abort();
  const { signal } = searching = new AbortController();
  recordParams = params;
  if (before !== String(selectionQuery())) chosenRows.clear();
  setZone(params.get('tz') ?? '');
  showControls();
  one('#records').ariaBusy = one('#histogram').ariaBusy = 'true';
  one('#record-total').textContent = 'Searching… The first search of a case builds its index.';
  try {
    const page = await fetchRecords({ row: params.get('row') ?? '', at: params.get('at') ?? '' }, signal);
    const opened = page.rows.findIndex((row) => row.id === currentRoute().params.get('record'));
    one('#search-problem').hidden = true;
    showTotal(page);
    showHeading();
    grid.load(page, async (offset) => (await fetchRecords({ row: String(offset) }, signal)).rows,
      params.has('at') && opened >= 0 ? page.offset + opened : page.cursor);
    rangeStart = grid.cursor;
    one('#records').ariaBusy = null;
    await showHistogram(signal);
    one('#histogram').ariaBusy = null;
    await showFacets(signal);
  } catch (error) {
    if (signal.aborted) return;
    for (const part of all('#records, #histogram, #facet-lists')) part.ariaBusy = null;
    // The last search's rows must not pass for this one's.
    for (const part of all('#record-total, #not-drawn, #search-notes, #histogram, #facet-lists')) part.replaceChildren();
    facetsShown = '';
    histogram = null;
    grid.load({ total: 0, offset: 0, rows: [] }, async () => [], 0);
    showSearchError(error);
  }
}

/** @param {unknown} error */
function showSearchError(error) {
  one('#search-problem').textContent = visible(messageOf(error));
  one('#search-problem').hidden = false;
}

/** @param {RecordPage} page */
function showTotal({ total, unfolded, notes }) {
  const folded = total < unfolded ? `, folded from ${unfolded.toLocaleString('en-US')}` : '';
  one('#record-total').textContent = total ? count(total, 'row') + folded : 'No record matches';
  one('#search-notes').replaceChildren(...(notes ?? []).map((note) => el('span', {}, note)));
}

/**
 * Changes what the grid shows, as a step that Back undoes. The cursor stays at its moment in time.
 * @param {Changes} changes
 */
function refine(changes) {
  amendRoute({ row: '', at: grid.cursor > 0 && grid.row(grid.cursor)?.time || '', ...changes }, true);
}

/** @param {string} field @param {string} value @param {boolean} own @returns {Promise<FieldTests>} */
function testsOf(field, value, own) {
  return ask('tests', { query: { field, value: value.length > 1000 ? `${value.slice(0, 1000)}…` : value, own: own ? 'true' : '' } });
}

/**
 * Does to the grid what a button beside a value offers.
 * @param {string} how @param {string} field @param {string} value @param {boolean} [own] The field is one of a record's own.
 */
async function useValue(how, field, value, own = false) {
  try {
    const tests = await testsOf(field, value, own);
    if (how === 'everywhere') location.hash = pivotAddress({ where: tests.everywhere });
    else if (how === 'column') amendRoute({ column: withColumn(tests.field) }, true);
    else refine({ and: [...new Set([...recordParams.getAll('and'), how === 'include' ? tests.include : tests.exclude])] });
  } catch (error) {
    toast(messageOf(error));
  }
}

/** The description is long, so a new column goes before it. @param {string} name */
function withColumn(name) {
  const others = columns().filter((other) => other !== name);
  return others.toSpliced(others.at(-1) === 'event.description' ? -1 : others.length, 0, name);
}

/** A new search, in the reader's columns and time zone. @param {Changes} search */
function pivotAddress(search) {
  const kept = [...recordParams].filter(([name]) => ['column', 'facet', 'bare', 'tz'].includes(name));
  return addressOf('records', amended(new URLSearchParams(kept), search));
}

/** @param {string} label @param {string} title @param {() => void} act */
function tool(label, title, act) {
  const button = el('button', { type: 'button', class: 'tool', title, 'aria-label': title }, label);
  button.onclick = (event) => {
    event.stopPropagation();
    act();
  };
  return button;
}

/** @param {string} field @param {string} value @param {boolean} [own] */
function valueTools(field, value, own) {
  return el('span', { class: 'tools' }, tool('+', 'Only these', () => useValue('include', field, value, own)),
    tool('−', 'Without these', () => useValue('exclude', field, value, own)));
}

function showControls() {
  fillForm(one('#search-form'), recordParams);
  for (const box of /** @type {HTMLInputElement[]} */ (all('#record-options [type=checkbox]'))) box.checked = recordParams.has(box.name);
  const tests = recordParams.getAll('and'), period = periodInWords();
  one('#chips').replaceChildren(...tests.map((test) => el('span', { class: 'chip' }, el('code', { title: test }, test),
    tool('×', 'Remove this filter', () => refine({ and: tests.filter((other) => other !== test) })))));
  if (period) {
    one('#chips').prepend(el('span', { class: 'chip period' }, el('span', {}, period),
      tool('↔', 'Widen the period', widenPeriod), tool('×', 'All times', () => refine({ from: '', to: '' }))));
  }
}

function showHeading() {
  const names = columns(), latest = recordParams.has('latest');
  const arrange = (/** @type {string[]} */ column) => amendRoute({ column: column.length ? column : ['event.description'] }, true);
  const order = el('button', { class: 'link', title: 'Reverse the order' }, `Time (${zoneName() || 'UTC'}) ${latest ? '↓' : '↑'}`);
  order.onclick = () => amendRoute({ latest: latest ? '' : 'true', row: '', at: '' }, true);
  const role = 'columnheader';
  one('#grid-heading').replaceChildren(el('div', { role, 'aria-label': 'Chosen' }), el('div', { role }, order),
    ...names.map((name, i) => el('div', { role, title: name }, el('span', {}, name), el('span', { class: 'tools' },
      i > 0 && tool('‹', 'Move left', () => arrange(names.toSpliced(i - 1, 2, name, names[i - 1]))),
      tool('#', 'Count its values', () => addFacet(name)),
      tool('×', 'Remove this column', () => arrange(names.toSpliced(i, 1)))), widthHandle(name))));
  cursorColumn = Math.min(cursorColumn, names.length - 1);
  layOutColumns();
}

/** @param {string} name */
function widthHandle(name) {
  const handle = el('span', { class: 'handle' });
  handle.onpointerdown = (down) => {
    const left = handle.parentElement?.getBoundingClientRect().left ?? 0;
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (move) => {
      columnWidths[name] = Math.max(60, move.clientX - left);
      layOutColumns();
    };
    handle.onlostpointercapture = () => { handle.onpointermove = null; };
  };
  return handle;
}

function layOutColumns() {
  const widths = columns().map((name) => (Object.hasOwn(columnWidths, name) ? columnWidths[name] : 170));
  const fullTime = zoneName() ? 208 : 166, time = onPhone ? 104 : fullTime;
  const first = (onPhone ? 20 : 72) + (recordParams.has('fold') ? 58 : 0);
  one('#grid').style.setProperty('--columns', [first, time, ...widths].map((width) => `${width}px`).join(' '));
}

/** The first finding that rests on each record, for the findings of one page. @type {WeakMap<FindingRow[], Map<string, string>>} */
const citedRecords = new WeakMap();

/** @param {string} record */
function findingOn(record) {
  if (!citedRecords.has(findings)) {
    citedRecords.set(findings, new Map(findings.filter((f) => f.row.dataset.counted).reverse()
      .flatMap((f) => all('a.source', document.getElementById(f.id) ?? f.row).map((link) => [recordOf(link), f.id]))));
  }
  return citedRecords.get(findings)?.get(record);
}

/** @param {RecordRow | undefined} row @param {number} index */
function recordRow(row, index) {
  const isCursor = index === grid.cursor;
  const line = el('div', { role: 'row', id: `row-${index}`, 'aria-rowindex': index + 2, 'data-index': index });
  line.classList.toggle('cursor', isCursor);
  if (!row) return line;
  const cited = findingOn(row.id), cell = { role: 'gridcell' }, time = zonedTime(row.time), names = columns();
  const repeats = row.count > 1 && el('button', { class: 'repeats', tabindex: -1, title: `Unfold; the last is at ${zonedTime(row.last)}` },
    `×${row.count.toLocaleString('en-US')}`);
  return fill(line, { 'aria-selected': String(chosenRows.has(row.id)) }, [
    el('div', { ...cell, class: 'marks' }, el('span', { class: 'box', title: 'Choose' }), cited && findingLink(cited), repeats),
    el('div', { ...cell, class: 'time' }, (onPhone ? time.slice(5, 19) : time) || 'no time'),
    ...row.cells.map((values, i) => el('div', { ...cell, 'data-column': i, class: isCursor && i === cursorColumn ? 'cursor' : undefined },
      el('span', { class: names[i] === 'event' ? 'text tail' : 'text' },
        i === row.cells.length - 1 && row.remark && el('i', {}, `${row.remark} `), values.join('; ')))),
  ]);
}

const rememberRow = debounced(() => {
  if (viewShown?.id !== 'records' || one('#records').ariaBusy) return;
  const inView = grid.cursor >= Math.round(grid.top) && grid.cursor <= grid.top + grid.height;
  noteInAddress({ row: String((inView ? grid.cursor : Math.round(grid.top + grid.height / 2)) || ''), at: '' });
}, 300);

function showPosition() {
  fill(grid.scroller, { 'aria-rowcount': grid.total + 1, 'aria-activedescendant': `row-${grid.cursor}` }, []);
  one('#chosen').hidden = chosenRows.size === 0;
  one('#chosen-count').textContent = `${chosenRows.size} chosen`;
  showPlaceInHistogram();
  rememberRow();
}

/** An open record follows the cursor. @param {number} index @param {boolean} [extend] It chooses the rows on the way. */
async function moveCursor(index, extend = false) {
  grid.moveTo(index);
  if (!extend) rangeStart = grid.cursor;
  const [first, last] = [rangeStart, grid.cursor].sort((a, b) => a - b);
  if (last - first >= mostChosen) return toast(`Up to ${mostChosen} records can be chosen at once.`);
  const rows = await grid.rows(first, last).catch(() => []);
  if (extend) {
    for (const row of rows) chosenRows.set(row.id, row);
    grid.draw();
  }
  followCursor();
}

const followCursor = debounced(() => drawer.open && viewShown?.id === 'records' && openCursor(), 80);

function openCursor() {
  const row = grid.row(grid.cursor);
  if (row) amendRoute({ record: row.id }, !drawer.open);
}

function chooseCursor() {
  const row = grid.row(grid.cursor);
  if (row && !chosenRows.delete(row.id)) chosenRows.set(row.id, row);
  grid.draw();
}

function chooseNone() {
  chosenRows.clear();
  grid.draw();
}

/** @param {number} by */
function moveColumn(by) {
  cursorColumn = Math.max(0, Math.min(cursorColumn + by, columns().length - 1));
  grid.draw();
  const cell = grid.body.querySelector('.cursor > .cursor'), view = grid.scroller;
  if (!(cell instanceof HTMLElement)) return;
  view.scrollLeft = cursorColumn && Math.min(cell.offsetLeft, Math.max(view.scrollLeft, cell.offsetLeft + 200 - view.clientWidth));
}

/** @param {string} how */
function useCursor(how) {
  const row = grid.row(grid.cursor);
  if (row) useValue(how, columns()[cursorColumn], row.cells[cursorColumn][0] ?? '');
}

/** Shows the records that the cursor's row stands for. */
function unfoldCursor() {
  const repeats = grid.row(grid.cursor)?.repeats;
  if (repeats) refine({ and: [...recordParams.getAll('and'), repeats], fold: '' });
}

/** Adds or marks the chosen rows, or else the cursor's. @param {string} action */
function reviewRows(action) {
  const rows = chosenRows.size ? [...chosenRows.values()] : [grid.row(grid.cursor)].filter((row) => row !== undefined);
  if (rows.length) reviewRecords(action, rows.map((row) => ({ id: row.id, line: `${zonedTime(row.time)}  ${row.description}` })));
}

/** @param {string} name */
function toggleOption(name) {
  refine({ [name]: recordParams.has(name) ? '' : 'true' });
}

views.records = showRecords;
viewKeys.records = {
  j: () => moveCursor(grid.cursor + 1),
  k: () => moveCursor(grid.cursor - 1),
  J: () => moveCursor(grid.cursor + 1, true),
  K: () => moveCursor(grid.cursor - 1, true),
  x: chooseCursor,
  '+': () => useCursor('include'),
  '=': () => useCursor('include'),
  '-': () => useCursor('exclude'),
  '*': () => useCursor('everywhere'),
  f: () => toggleOption('fold'),
  u: unfoldCursor,
  w: widenPeriod,
  0: () => refine({ from: '', to: '' }),
  a: () => reviewRows('add'),
  m: () => reviewRows('intruder'),
  Escape: () => (drawer.open ? drawer.close() : chooseNone()),
};

// These keys mean something else on a button or in the record's panel, so only the grid and the view itself take them.
on('keydown', '#records', (view, event) => {
  if (event.target !== grid.scroller && event.target !== view || event.altKey) return;
  const step = (/** @type {number} */ by) => () => moveCursor(grid.cursor + by, event.shiftKey);
  const act = {
    ArrowDown: step(1), ArrowUp: step(-1), PageDown: step(grid.height), PageUp: step(-grid.height),
    End: step(Infinity), Home: step(-Infinity),
    ArrowRight: () => moveColumn(1), ArrowLeft: () => moveColumn(-1), Enter: openCursor, ' ': chooseCursor,
  }[event.key];
  if (!act) return;
  event.preventDefault();
  act();
});

on('click', '.grid-rows [data-index]', (line, event) => {
  const target = /** @type {HTMLElement} */ (event.target), cell = /** @type {HTMLElement | null} */ (target.closest('[data-column]'));
  if (target.closest('a') || !event.shiftKey && !getSelection()?.isCollapsed) return;
  if (cell) cursorColumn = Number(cell.dataset.column);
  moveCursor(Number(line.dataset.index), event.shiftKey);
  grid.scroller.focus();
  if (event.shiftKey) return;
  if (target.closest('.repeats')) unfoldCursor();
  else if (target.closest('.marks') || event.ctrlKey || event.metaKey) chooseCursor();
  else openCursor();
});

// Only the cell under the pointer has buttons and its whole text, so that a row is quick to draw.
on('pointerover', '.grid-rows [data-column]:not(:has(.tools))', (cell) => {
  const column = Number(cell.dataset.column), values = grid.row(Number(cell.parentElement?.dataset.index))?.cells[column] ?? [];
  fill(cell, { title: values.join('\n') }, [valueTools(columns()[column], values[0] ?? '')]);
});

on('submit', '#search-form', (form) => {
  drawn = facetsShown = ''; // the same search may be sent again
  refine(readForm(form));
  grid.scroller.focus();
});
on('change', '#record-options [type=checkbox]', (box) => toggleOption(box.getAttribute('name') ?? ''));
on('change', '#zone', (select) => amendRoute({ tz: /** @type {HTMLSelectElement} */ (select).value }, true));
on('click', '#choose-none', chooseNone);
onNamed('#add-column', (name) => amendRoute({ column: withColumn(name) }, true));
