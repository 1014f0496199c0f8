// Asks this node for the status each second, and keeps the page in step with it.
import { Chart } from './chart.js';
import { clock, duration, short } from './format.js';
import * as views from './views.js';

const STATUS_EVERY_MS = 1000;
const HISTORY_EVERY_MS = 15_000;
/** An event is stored within a second or so, and the history is read more often meanwhile. */
const HISTORY_EAGER_MS = 2000;
const PATIENCE_MS = 5000;

const byId = id => document.getElementById(id);
const lagChart = new Chart(byId('lag-chart'), duration, 1);
const rowsChart = new Chart(byId('rows-chart'), short, 10);

let status;
let answeredAt;
let ledEpoch;
let history = { events: [], failure: '' };
let historyDue = 0;

async function get(path) {
  // Relative, for a proxy's prefix; but without the address's login, which fetch would refuse.
  const url = new URL(path, location.origin + location.pathname);
  const answer = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!answer.ok) throw new Error((await answer.text()).trim());
  return answer.json();
}

/** Changes only what differs, so that a reader's selection and focus survive. */
function patch(parent, children) {
  children.forEach((child, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.append(child);
    else if (old.isEqualNode(child)) return;
    else if (old.cloneNode().isEqualNode(child.cloneNode()) && !child.onclick) patch(old, [...child.childNodes]);
    else old.replaceWith(child);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function show(id, content) {
  patch(byId(id), [content].flat().filter(Boolean).map(it => (it instanceof Node ? it : new Text(it))));
}

function render() {
  if (!status) return;
  show('cluster', status.cluster);
  show('state', views.badge(status.state));
  show('verdict', views.verdict(status));
  show('updated', `From ${status.reportedBy} at ${clock(answeredAt)}`);
  show('figures', views.figures(status));
  byId('trouble').hidden = !status.problems.length && !status.unknowns.length;
  show('problems', views.problems(status.problems));
  show('unknowns', views.unknowns(status.unknowns));
  show('nodes', views.nodes(status.nodes));
  show('replicas', views.replicas(status.replicas));
  show('tables', views.tables(status.tables, byId('filter').value));
  show('history', views.history(history.events, history.failure));
  show('position', status.position.gtids && `Position ${status.position.gtids}`);
}

function plot() {
  const note = status.leader && ledEpoch && status.epoch !== ledEpoch && `${status.leader} leads`;
  if (status.leader) ledEpoch = status.epoch;
  const rows = status.throughput;
  lagChart.add(views.isUnknown(status, 'position') ? [] : [status.position.lagSeconds], note);
  rowsChart.add(
    views.isUnknown(status, 'throughput') ? [] : [rows.streamedRowsPerSecond, rows.copiedRowsPerSecond], note);
}

async function refreshHistory() {
  historyDue = Infinity;
  try {
    history = { events: (await get('history')).events, failure: '' };
  } catch (failure) {
    history.failure = failure.message;
  }
  historyDue = Date.now() + HISTORY_EVERY_MS;
  render();
}

/** A page that has lost its node must not go on looking well. */
function setOffline(failure) {
  document.body.classList.toggle('stale', Boolean(failure));
  document.title = `${failure ? 'NO ANSWER' : status.state} · ${status?.cluster ?? ''} · Baton`;
  byId('offline').hidden = !failure;
  show('offline', failure && `This node gives no status (${failure.message}). ` +
    (answeredAt ? `What you see is from ${clock(answeredAt)}. ` : '') + 'Any other node serves this page too.');
}

async function refresh() {
  try {
    const before = status;
    status = await get('cluster');
    answeredAt = Date.now();
    const changed = before?.epoch !== status.epoch || before.state !== status.state;
    if (changed && historyDue < Infinity) historyDue = Math.min(historyDue, answeredAt + HISTORY_EAGER_MS);
    if (answeredAt >= historyDue) refreshHistory();
    plot();
    render();
    setOffline(null);
  } catch (failure) {
    setOffline(failure);
  }
  setTimeout(refresh, STATUS_EVERY_MS);
}

byId('filter').addEventListener('input', render);
document.addEventListener('click', render);
refresh();
