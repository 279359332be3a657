const views = APP.history;
const filterField = make("select", {}, ...Object.entries(views.options).map(([value, label]) => make("option", { value }, label)));
const detailsText = make("p");
const details = make("section", { ariaLabel: views.details, hidden: true }, detailsText, button(views.close, () => go({ openId: "" })));
const view = { filter: "", openId: "" };
let [openRecord, isMissing, lastOpening] = [null, false, 0];

around("query", (inner) => ({ ...inner(), ...(view.filter && { [views.flag]: view.filter }) }));
around("matches", (inner, record) => inner(record) && view.filter !== String(!record[FLAG]));

function writeAddress(how) {
  const query = new URLSearchParams({ ...page.query(), ...(view.openId && { [views.record]: view.openId }) });
  if (!fault("no-address")) history[how](null, "", query.size ? `/?${query}` : "/");
}
function readAddress() {
  const query = new URLSearchParams(location.search);
  Object.assign(view, { filter: query.get(views.flag) ?? "", openId: query.get(views.record) ?? "" });
  filterField.value = view.filter;
  page.setSearch?.(query.get(APP.paging.query) ?? "");
}
function go(to) {
  Object.assign(view, to);
  writeAddress("pushState");
  page.load();
}

// The open record has a copy of its own, since it need not be in the list.
around("take", (inner, record) => {
  inner(record);
  const isNewer = openRecord?.id !== record.id || openRecord[contract.version] < record[contract.version];
  if (record.id === view.openId && isNewer) openRecord = record;
});
async function loadOpenRecord(tries = 0) {
  const [id, opening] = [view.openId, ++lastOpening];
  const { status, body } = id ? await page.call("GET", `${contract.path}/${id}`) : { status: 200 };
  if (opening !== lastOpening && !fault("takes-any-record")) return;
  isMissing = status === 404;
  const record = page.unwrap(body);
  if (status === 200 && id && !(openRecord?.id === id && openRecord[contract.version] > record[contract.version])) openRecord = record;
  else if (status !== 200 && !isMissing) setTimeout(() => opening === lastOpening && loadOpenRecord(tries + 1), backoff(tries));
  page.render();
}
around("load", (inner, tries) => (tries || loadOpenRecord(), inner(tries)));
const isGone = () => view.openId && (isMissing || deleted.has(view.openId));
around("notices", (inner) => [...inner(), [isGone() && "That record does not exist."]]);
around("render", (inner) => {
  inner();
  details.hidden = !view.openId;
  const isThere = openRecord?.id === view.openId && !isGone();
  setText(detailsText, isThere ? [...APP.fields, ...APP.tallies].map((field) => shown(field, openRecord)).join(" · ") : "");
});

around("row", (inner, id) => {
  const row = inner(id);
  row.lastChild.append(" ", button(views.view, () => go({ openId: id })));
  return row;
});
around("start", (inner) => {
  if (!fault("ignores-address")) readAddress();
  if (page.searched) around("searched", (load) => (writeAddress("replaceState"), load()));
  filterField.onchange = () => go({ filter: filterField.value });
  ui.tools.append(make("label", {}, views.filter, filterField));
  addEventListener("popstate", () => fault("ignores-back") || (readAddress(), page.load()));
  inner();
  ui.editor.after(details);
});
