const live = document.body.classList.contains('live');
const severities = ['informational', 'low', 'medium', 'high', 'critical'];
/** What draws each view from the address. @type {Record<string, (params: URLSearchParams) => void>} */
const views = {};
/** The keys that only one view takes. @type {Record<string, Record<string, () => void>>} */
const viewKeys = {};

/** @param {string} selector @param {ParentNode} [within] @returns {HTMLElement} */
function one(selector, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @param {string} selector @param {ParentNode} [within] @returns {HTMLElement[]} */
function all(selector, within = document) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector))];
}

/**
 * Listens on the document, so that it also hears elements which are made later.
 * @template {keyof DocumentEventMap} T
 * @param {T} type @param {string} selector @param {(element: HTMLElement, event: DocumentEventMap[T]) => void} handle
 */
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handle(element, event);
  });
}

/** Spells out every character that could reorder text or hide in it. @param {string} text */
function visible(text) {
  return text.replace(/(?![\n\r\t])[\p{Cc}\p{Cf}\u2028\u2029]/gu,
    (c) => `<U+${(c.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}>`);
}

/** @typedef {Record<string, string | number | undefined>} Attributes */
/** @typedef {Node | string | false | undefined} Child */

/**
 * All that the scripts show goes through here, and a string only ever becomes a text node.
 * @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, name.startsWith('data-') ? String(value) : visible(String(value)));
  }
  for (const child of children) {
    if (child) element.append(typeof child === 'string' ? visible(child) : child);
  }
  return element;
}

/** @param {string} tag @param {Attributes} [attributes] @param {Child[]} children */
function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} [attributes] @param {Child[]} children */
function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} id @param {Attributes} attributes @param {Child[]} children */
function recordLink(id, attributes, ...children) {
  return el('a', { href: amendedAddress({ record: id }), 'data-record': id, ...attributes }, ...children);
}

/** @param {HTMLElement} link */
function recordOf(link) {
  return link.dataset.record || new URLSearchParams(link.getAttribute('href')?.split('?')[1]).get('record') || '';
}

/** @param {string} id */
function findingLink(id) {
  return el('a', { class: `id ${findingsByID.get(id)?.severity ?? ''}`, href: `#${encodeURIComponent(id)}` }, id);
}

/** @param {string | number} time */
function shortTime(time) {
  return (typeof time === 'number' ? new Date(time).toISOString() : time).slice(0, 19).replace('T', ' ');
}

/** @param {number} n @param {string} noun */
function count(n, noun) {
  return `${n.toLocaleString('en-US')} ${noun}${n === 1 ? '' : 's'}`;
}

/** @param {string} path */
function baseName(path) {
  return path.split(/[\\/]/).pop() || path;
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @returns {Route} */
function currentRoute() {
  const [view, query] = location.hash.slice(1).split('?');
  return { view: view || 'summary', params: new URLSearchParams(query) };
}

/** @param {string} view @param {URLSearchParams} params */
function addressOf(view, params) {
  return `#${view}${params.size ? '?' : ''}${params}`;
}

/** New values of parameters. An empty one removes it. @typedef {Record<string, string | string[]>} Changes */

/** @param {URLSearchParams} params @param {Changes} changes */
function amended(params, changes) {
  for (const [name, values] of Object.entries(changes)) {
    params.delete(name);
    for (const value of [values].flat().filter(Boolean)) params.append(name, value);
  }
  return params;
}

/** @param {Changes} changes */
function amendedAddress(changes) {
  const { view, params } = currentRoute();
  return addressOf(view, amended(params, changes));
}

/**
 * Changes the address's parameters. A step is added to the history only if asked.
 * @param {Changes} changes @param {boolean} [step]
 */
function amendRoute(changes, step = false) {
  // Setting location.hash would move the focus out of a filter that has just been emptied.
  history[step ? 'pushState' : 'replaceState'](null, '', amendedAddress(changes));
  route();
}

/** Writes into the address what the view shows already. @param {Changes} changes */
function noteInAddress(changes) {
  // A link or Back changes the address a moment before route runs. The note is not of that address, and must not pass it for drawn.
  const { view, params } = currentRoute();
  params.delete('record');
  if (addressOf(view, params) !== drawn) return;
  history.replaceState(null, '', amendedAddress(changes));
  drawn = amendedAddress({ record: '' });
}

/** Shows the address's parameters in a form. @param {HTMLElement} form @param {URLSearchParams} params */
function fillForm(form, params) {
  for (const control of /** @type {HTMLInputElement[]} */ (all('[name]', form))) {
    const value = params.get(control.name) ?? '';
    if (control.value !== value) control.value = value;
  }
}

/** @param {HTMLElement} form @returns {Record<string, string>} */
function readForm(form) {
  return Object.fromEntries(/** @type {HTMLInputElement[]} */ (all('[name]', form)).map((control) => [control.name, control.value]));
}

/** @type {ExplorerData} */
let data;
/** @type {FindingRow[]} */
let findings;
/** @type {Map<string, FindingRow>} */
let findingsByID;

/** @param {Document} page */
function readPage(page) {
  data = JSON.parse(one('#explorer-data', page).textContent ?? '');
  findings = all('#finding-rows > tr').map((row) => ({
    row,
    id: row.dataset.id ?? '',
    time: Date.parse(row.dataset.time ?? ''),
    reading: row.dataset.reading ?? '',
    severity: row.dataset.severity ?? '',
    weighed: 'reading' in row.dataset,
    tactic: row.dataset.lane ?? '',
  }));
  findingsByID = new Map(findings.map((f) => [f.id, f]));
}
readPage(document);
