// A further page is loaded with all those before it, so there is one way for rows to arrive.
const paging = APP.paging;
let pages = 1;
const searchField = make("input", { type: "search" });
const moreButton = button(paging.more, () => {
  if (fault("one-page")) return;
  if (fault("appends-pages")) return appendPage();
  pages = Math.max(pages, Math.round(rows.size / paging.size)) + 1;
  page.load();
});
page.search = "";

around("query", (inner) => ({ ...inner(), ...(page.search && { [paging.query]: page.search }) }));
around("matches", (inner, record) => inner(record) && record[TITLE.key].toLowerCase().includes(page.search.toLowerCase()));

// By offset, each page overlaps the last by a row, which shows whether the list has shifted.
let nextPlace;
page.fetchList = async (query, isWanted) => {
  const wanted = paging.size * pages;
  for (let [records, place, seq] = [[], null, null]; ; ) {
    const list = await page.fetchPage({ ...query, ...(place && { [paging.place]: place }) });
    if (!list || !(isWanted() || fault("takes-any-reply"))) return null;
    const last = records.at(-1);
    if (paging.byOffset && last && !(BigInt(list.records[0]?.id ?? 0) >= BigInt(last.id))) {
      [records, place, seq] = [[], null, null];
      continue;
    }
    seq ??= list.seq;
    records.push(...list.records.filter(({ id }) => !last || BigInt(id) < BigInt(last.id)));
    const end = (place ?? 0) + list.records.length;
    const hasMore = paging.byOffset ? end < list.total : !!list[paging.next];
    place = paging.byOffset ? end - 1 : list[paging.next];
    nextPlace = paging.byOffset ? end : place;
    if (!hasMore || records.length >= wanted - pages + 1) return { records, seq, floor: hasMore ? BigInt(records.at(-1).id) : 0n };
  }
};
async function appendPage() {
  const list = await page.fetchPage({ ...page.query(), [paging.place]: nextPlace });
  for (const record of list?.records ?? []) page.fillRow(ui.list.appendChild(page.row(record.id)), record);
}
around("render", (inner) => (inner(), (moreButton.hidden = !floor)));

page.setSearch = (text) => {
  if (text !== page.search) pages = 1;
  searchField.value = page.search = text;
};
page.searched = () => page.load();
around("start", (inner) => {
  searchField.oninput = () => (page.setSearch(searchField.value), page.searched());
  ui.tools.append(make("label", {}, paging.search, searchField));
  if (fault("starts-over")) ui.tools.addEventListener("click", () => (pages = 1), true);
  inner();
  document.body.append(moreButton);
});
