/** Calls the server that `daubert serve` runs. @param {string} path @param {object} [body] */
async function ask(path, body) {
  const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get('token')}`, 'Content-Type': 'application/json' };
  const response = await fetch(`/api/${path}`, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) }).catch(() => {
    throw new Error('The server does not answer. Is “daubert serve” still running?');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const hitsPerPage = 100, mostHits = 2000;
let searches = 0;

/** @param {URLSearchParams} params */
async function showSearch(params) {
  const status = one('#search-status'), search = ++searches, limit = Number(params.get('limit'));
  fillForm(one('#search-form'), params);
  one('#more-records').hidden = true;
  one('#search-results').hidden ||= !(limit > hitsPerPage);
  status.textContent = params.size ? 'Searching…' : '';
  if (!params.size) return;
  try {
    /** @type {SearchPage} */
    const page = await ask(`search?${params}`);
    if (search !== searches) return;
    one('#search-results tbody').replaceChildren(...page.hits.map((hit) => el('tr', {},
      el('td', { class: 'when' }, shortTime(hit.time) || 'no time'), el('td', {}, hit.host),
      el('td', {}, recordLink(hit.id, { class: 'row-link' }, hit.gist),
        hit.match && el('code', { class: 'quote' }, hit.match[0], el('mark', {}, hit.match[1]), hit.match[2])))));
    one('#search-results').hidden = page.hits.length === 0;
    one('#more-records').hidden = !page.more || page.hits.length >= mostHits;
    one('#more-records').onclick = () => amendRoute({ limit: String(Math.min(page.hits.length * 2, mostHits)) });
    const found = page.more ? `The first ${count(page.hits.length, 'record')}; there are more.` : `${count(page.hits.length, 'record')}.`;
    status.textContent = page.gaps ? `${found} ${count(page.gaps, 'file')} could not be read in full.` : found;
  } catch (error) {
    if (search === searches) status.textContent = visible(messageOf(error));
  }
}

/** @param {WaitingCall} call */
function waitingCard(call) {
  const button = (/** @type {string} */ label, /** @type {boolean} */ approve) => {
    const made = el('button', { class: approve ? 'primary' : undefined, 'data-decide': String(approve) }, label);
    made.onclick = () => sign(`${label} this command`, call.command, '', async (form) => {
      await ask('approvals', { ...form, id: call.id, approve });
      await showApprovals();
    });
    return made;
  };
  return el('section', { class: 'card' },
    el('div', { class: 'heading' },
      el('p', { class: 'muted' }, `Asked at ${shortTime(call.asked)} UTC. Unanswered, it is denied at ${shortTime(call.expires)}.`),
      el('p', { class: 'buttons' }, button('Deny', false), button('Approve', true))),
    el('code', { class: 'quote' }, call.command), el('ul', { class: 'points' }, ...call.reasons.map((reason) => el('li', {}, reason))));
}

let waitingShown = '';

async function showApprovals() {
  /** @type {{waiting: WaitingCall[], broker?: boolean, note?: string}} */
  const answer = await ask('approvals').catch((error) => ({ waiting: [], note: messageOf(error) }));
  if (JSON.stringify(answer) === waitingShown) return;
  waitingShown = JSON.stringify(answer);
  one('#waiting-count').textContent = answer.waiting.length ? String(answer.waiting.length) : '';
  one('#waiting').replaceChildren(...answer.waiting.map(waitingCard));
  one('#no-broker').hidden = answer.broker !== false;
  if (!answer.waiting.length && answer.broker !== false) {
    one('#waiting').append(el('p', { class: 'card empty' }, answer.note ?? 'No command is waiting.'));
  }
}

/**
 * Asks for the passphrase, and makes the examiner's key if there is none yet.
 * @param {string} title @param {string} subject @param {string} action @param {(form: Record<string, string>) => Promise<void>} send
 */
async function sign(title, subject, action, send) {
  const dialog = /** @type {HTMLDialogElement} */ (one('#signing')), form = one('#signing-form'), problem = one('#signing-error');
  /** @type {{name?: string}} */
  let key = await ask('examiner').catch(() => ({ name: 'the examiner' }));
  one('#signing-title').textContent = title;
  one('#signing-subject').textContent = visible(subject);
  one('#signing-subject').hidden = !subject;
  one('#signing-key').textContent = key.name ? `Signed with the key of ${key.name}, and written to the ledger.`
    : 'You have no examiner’s key yet. Choose a passphrase to make one.';
  one('#signing-name').hidden = one('#signing-again').hidden = Boolean(key.name);
  for (const label of all('[data-for]', form)) label.hidden = label.dataset.for !== action;
  one('#signing-note').hidden = action === 'broker';
  problem.hidden = true;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const values = readForm(form);
    form.inert = true;
    try {
      if (!key.name && values.passphrase !== values.again) throw new Error('The two passphrases differ.');
      if (!key.name) key = await ask('examiner', values);
      await send(values);
      dialog.close();
    } catch (error) {
      problem.textContent = visible(messageOf(error));
      problem.hidden = false;
    }
    form.inert = false;
  };
  dialog.onclose = () => fillForm(form, new URLSearchParams());
  dialog.showModal();
}

/** @param {HTMLElement} button */
function signReview(button) {
  const action = button.dataset.review ?? '', { target = '', digest = '' } = button.parentElement?.dataset ?? {};
  const isMark = action === 'known_good';
  /** @type {Record<string, string>} */
  const verbs = { approve: 'Approve', reject: 'Reject', note: 'Annotate', withdraw: 'Withdraw' };
  const title = isMark ? 'Mark as known good' : `${verbs[action]} ${target}`;
  sign(title, isMark ? '' : button.closest('article')?.querySelector('h2')?.textContent ?? '', action, async (form) => {
    await ask('reviews', { ...form, action, ...(isMark ? { target: form.value } : { target, digest }) });
    location.reload();
  });
}

if (live) {
  Object.assign(views, { search: showSearch, approvals: showApprovals });
  one('#search-form').addEventListener('submit', (event) => {
    event.preventDefault();
    amendRoute({ ...readForm(one('#search-form')), limit: String(hitsPerPage) }, true);
  });
  one('main').addEventListener('click', ({ target }) => {
    if (target instanceof HTMLElement && target.matches('button[data-review]')) signReview(target);
  });
  one('#take-requests').onclick = () => sign('Take requests here', '', 'broker', async (form) => {
    await ask('broker', form);
    await showApprovals();
  });
  showApprovals();
  setInterval(() => document.hidden || showApprovals(), 2000);
}
