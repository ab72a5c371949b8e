/** @param {WaitingCall} call */
function waitingCard(call) {
  const button = (/** @type {string} */ label, /** @type {boolean} */ approve) => {
    const made = el('button', { class: approve ? 'primary' : undefined, 'data-decide': String(approve) }, label);
    made.onclick = () => sign('decide', { name: `${label} this command`, lines: [call.command] }, async ({ note }, secret) => {
      await ask('approvals', { body: { id: call.id, approve, note, grant: secret } });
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

/** @param {DecidedCall} call */
function decidedRow({ command, asked, decision, unanswered }) {
  return el('tr', {}, el('td', { class: 'when' }, shortTime(decision?.time ?? asked)), el('td', {}, el('code', {}, command)),
    el('td', {}, el('span', { class: `badge ${decision?.approved ? 'approved' : 'rejected'}` }, decision?.approved ? 'approved' : 'denied'),
      decision && ` by ${decision.examiner.name}`, el('div', { class: 'muted' }, decision?.reason ?? unanswered)));
}

let waitingShown = '';

async function showApprovals() {
  const query = { decided: currentRoute().view === 'approvals' ? 'true' : '' };
  /** @type {{waiting: WaitingCall[], decided?: DecidedCall[], broker?: boolean, note?: string}} */
  const answer = await ask('approvals', { query }).catch((error) => ({ waiting: [], note: messageOf(error) }));
  if (JSON.stringify(answer) === waitingShown) return;
  waitingShown = JSON.stringify(answer);
  one('#waiting-count').textContent = answer.waiting.length ? String(answer.waiting.length) : '';
  one('#waiting').replaceChildren(...answer.waiting.map(waitingCard));
  one('#no-broker').hidden = answer.broker !== false;
  if (!answer.waiting.length && answer.broker !== false) {
    one('#waiting').append(el('p', { class: 'card empty' }, answer.note ?? 'No command is waiting.'));
  }
  one('#decided').hidden = !answer.decided;
  one('#decided tbody').replaceChildren(...(answer.decided ?? []).map(decidedRow));
}

views.approvals = showApprovals;
on('click', '#take-requests', () => sign('broker', {}, async (_, secret) => {
  await ask('broker', { body: { grant: secret } });
  await showApprovals();
}));
showApprovals();
setInterval(() => document.hidden || showApprovals(), 2 * second);
