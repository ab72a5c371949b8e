/**
 * Keeps the processes of one finding, with their ancestors and children.
 * @param {ProcessNode[]} nodes @param {string} id @returns {ProcessNode[]}
 */
function branchesOf(nodes, id) {
  return nodes.flatMap((node) => {
    if (node.findings?.includes(id)) {
      return [{ ...node, children: node.children?.map((child) => branchesOf([child], id)[0] ?? { ...child, children: [] }) }];
    }
    const children = branchesOf(node.children ?? [], id);
    return children.length ? [{ ...node, children }] : [];
  });
}

/** @param {ProcessNode} node */
function processRow(node) {
  const facts = [node.pid && `PID ${node.pid}`, node.user,
    node.started ? shortTime(node.started) : 'its start is not in the evidence', node.omitted && `${node.omitted} descendants not shown`];
  return el('div', { class: node.findings || node.own ? 'process cited' : 'process' },
    el('div', {}, recordLink(node.record, { class: 'name', title: node.image }, baseName(node.image) || 'unknown program'),
      ...(node.findings ?? []).map(findingLink), el('span', { class: 'muted' }, facts.filter(Boolean).join(' · '))),
    el('code', {}, node.command_line || node.image));
}

/** @param {ProcessNode[]} nodes @returns {HTMLElement} */
function processList(nodes) {
  return el('ul', { class: 'tree' }, ...nodes.map((node) => el('li', {}, node.children?.length
    ? el('details', { open: '' }, el('summary', {}, processRow(node)), processList(node.children))
    : processRow(node))));
}

function showProcesses() {
  const host = one('#process-trees'), roots = data.processes ?? [];
  if (host.childElementCount) return;
  for (const name of new Set(roots.map((root) => root.host))) {
    host.append(el('section', { class: 'card' }, el('h3', {}, name), processList(roots.filter((root) => root.host === name))));
  }
  if (!roots.length) host.append(el('p', { class: 'card empty' }, 'No finding cites the start of a process, so there is no tree to draw.'));
}
