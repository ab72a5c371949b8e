/** @param {string} label @param {() => void} act */
function actionButton(label, act) {
  const button = el('button', {}, label);
  button.onclick = act;
  return button;
}

/** Adds the ways from a record to others, and the examiner's acts on it. @param {Exhibit} exhibit */
async function addPivots({ record, description }) {
  const subject = [{ id: record.id, line: description }], context = el('div', { id: 'record-context' });
  const pivots = el('p', { class: 'buttons', id: 'pivots' });
  one('#record-lead').after(pivots, el('p', { class: 'buttons' },
    actionButton('Add to the report', () => reviewRecords('add', subject)),
    actionButton('Mark as the intruder’s', () => reviewRecords('intruder', subject))), context);
  for (const row of all('.fields tr[data-name]', drawer)) {
    const [name, value] = fieldsOfRows.get(row) ?? ['', ''], own = !row.closest('.event'), inGrid = viewShown?.id === 'records';
    const tools = inGrid ? valueTools(name, value, own) : el('span', { class: 'tools' });
    fill(tools, {}, [inGrid && tool('▥', 'Show it as a column', () => useValue('column', name, value, own)),
      tool('∗', 'The same value on all hosts', () => useValue('everywhere', name, value, own))]);
    row.lastElementChild?.append(tools);
  }
  try {
    /** @type {RecordContext} */
    const { pivots: searches, session, processes } = await ask('context', { query: { id: record.id } });
    const place = { at: record.time ?? '', record: record.id };
    pivots.append(...searches.map(({ name, where, from = '', to = '' }) =>
      el('a', { class: 'button', href: pivotAddress({ where, from, to, ...place }) }, name)));
    fill(context, {}, [session && el('p', { class: 'muted' }, session),
      processes && el('h3', {}, 'Process tree'), processes && processList(processes)]);
  } catch (error) {
    context.append(el('p', { class: 'notice' }, messageOf(error)));
  }
}

afterRecord.push(addPivots);
