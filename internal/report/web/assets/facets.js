const defaultFacets = ['host', 'event', 'event.action', 'user.name', 'source.ip', 'process.executable', 'kind'];

function facets() {
  return namesIn('facet', defaultFacets);
}

/** @param {string} name */
function addFacet(name) {
  amendRoute({ facet: [...new Set([name, ...facets()])], bare: '' }, true);
}

/**
 * Counts one field's values. Its list can be made longer, or begin with the rarest.
 * @param {string} field @param {AbortSignal} signal @param {{limit: string, rarest: string}} [shape] @returns {Promise<HTMLElement>}
 */
async function facetList(field, signal, shape = { limit: '6', rarest: '' }) {
  /** @type {Facet} */
  const facet = await ask('facet', { query: selectionQuery({ field, ...shape }), signal })
    .catch((error) => ({ values: [], distinct: 0, problem: messageOf(error) }));
  const most = Math.max(...facet.values.map((v) => v.count)), unlisted = facet.distinct - facet.values.length;
  const list = el('section', { class: 'facet', 'data-field': field });
  const reshape = async (/** @type {object} */ change) => list.replaceWith(await facetList(field, signal, { ...shape, ...change }));
  const items = facet.values.map(({ value, count: records }) => {
    const name = fill(tool(value, value, () => useValue('include', field, value)), { class: 'tool tail' }, []);
    const item = el('li', {}, name, el('span', { class: 'amount' }, records.toLocaleString('en-US')),
      tool('−', 'Without these', () => useValue('exclude', field, value)));
    item.style.setProperty('--share', `${records / most * 100}%`);
    return item;
  });
  const longer = Math.min(facet.values.length * 6, 1000);
  const more = unlisted > 0 && longer > facet.values.length &&
    tool(`${unlisted.toLocaleString('en-US')} more`, 'List more', () => reshape({ limit: String(longer) }));
  return fill(list, { hidden: facet.distinct || facet.problem || !defaultFacets.includes(field) ? undefined : '' }, [
    el('h3', {}, el('span', { title: field }, field), shape.rarest && el('i', {}, 'rarest first'),
      tool('⇅', shape.rarest ? 'Commonest first' : 'Rarest first', () => reshape({ rarest: shape.rarest ? '' : 'true' })),
      tool('×', 'Remove this count', () => amendRoute({ facet: facets().filter((other) => other !== field) }, true))),
    el('ul', {}, ...items), more, !facet.distinct && el('p', { class: 'muted' }, facet.problem ?? 'No record here has it.')]);
}

/** What the counts are of, so that a change of columns or place does not make them again. */
let facetsShown = '';

/** Counts one field at a time, which leaves the server room for the grid's rows. @param {AbortSignal} signal */
async function showFacets(signal) {
  const host = one('#facet-lists'), lists = [], wanted = `${selectionQuery()} ${facets()}`;
  one('#facets').hidden = recordParams.has('bare');
  host.ariaBusy = one('#facets').hidden || wanted === facetsShown ? null : 'true';
  if (!host.ariaBusy) return;
  for (const field of facets()) {
    lists.push(await facetList(field, signal));
    if (signal.aborted) return;
  }
  host.replaceChildren(...lists);
  host.ariaBusy = null;
  facetsShown = wanted;
}

/** Takes a field's name once it is picked or entered. @param {string} selector @param {(name: string) => void} take */
function onNamed(selector, take) {
  on('change', selector, (element) => {
    const input = /** @type {HTMLInputElement} */ (element), name = input.value.trim();
    input.value = '';
    if (name) take(name);
  });
}

onNamed('#add-facet', addFacet);
on('focusin', '[list=field-names]', async () => {
  /** @type {string[]} */
  const names = await ask('fields').catch(() => []);
  const list = one('#field-names');
  if (list.childElementCount !== names.length) list.replaceChildren(...names.map((name) => el('option', {}, name)));
});
