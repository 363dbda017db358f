// Only one document is in the page at a time, and only its neighbours in the list, however large the set is.
const NEIGHBOURS = 100;
const byId = (id) => document.getElementById(id);
const labelsOf = (each) => [...each.labels, ...each.tables.flatMap((table) => table.labels)];
let matching = data.documents;
let at = 0;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function rectangle(kind, [left, top, right, bottom], rx = 0) {
  return shape("rect", { class: kind, x: left, y: top, width: right - left, height: bottom - top, rx });
}

function mark([number, box, badge], isChecked) {
  const made = shape("g", { class: isChecked ? "mark" : "mark guess", "data-number": number }, rectangle("box", box));
  if (badge) {
    const [x, y] = [(badge[0] + badge[2]) / 2, (badge[1] + badge[3]) / 2];
    const [x2, y2] = [Math.min(Math.max(x, box[0]), box[2]), Math.min(Math.max(y, box[1]), box[3])];
    made.append(shape("line", { x1: x, y1: y, x2, y2 }), rectangle("badge", badge, 14), shape("text", { x, y }, number));
  }
  made.addEventListener("click", () => point(number, "tr"));
  return made;
}

function pageFigure(page, index, shown, checked) {
  const edge = data.margin / 2;
  const bottom = page.marks.reduce((lowest, [, , badge]) => Math.max(lowest, badge ? badge[3] : 0), page.height);
  const viewBox = [-data.margin, -edge, data.width + 2 * data.margin, bottom + 2 * edge].join(" ");
  const caption = `Page ${index + 1} of ${shown.pages.length}`;
  const picture = shape("image", { href: page.picture, width: data.width, height: page.height, preserveAspectRatio: "none" });
  const marks = page.marks.map((each) => mark(each, checked.has(each[0])));
  const drawn = shape("svg", { viewBox, role: "img", "aria-label": `${shown.name}. ${caption}` }, picture, ...marks);
  return element("figure", "page", drawn, element("figcaption", "muted", caption));
}

function labelRow([number, name, value, printed, remark, checks, origin]) {
  const small = (text) => text && element("small", "", text);
  const button = element("button", "", String(number));
  button.setAttribute("aria-label", `Show box ${number}`);
  const row = element(
    "tr",
    "",
    element("td", "", button),
    element("th", "", element("bdi", "", name)),
    element("td", "", element("bdi", "own", value), small(printed && `printed: ${printed}`), small(data.phrases[remark])),
    element("td", "", small(data.phrases[checks]), small(data.phrases[origin])),
  );
  row.dataset.number = number;
  row.addEventListener("click", () => point(number, "g"));
  return row;
}

function point(number, tag) {
  for (const each of document.querySelectorAll("[data-number]")) {
    each.classList.toggle("current", each.dataset.number === String(number));
  }
  document.querySelector(`${tag}.current`)?.scrollIntoView({ block: tag === "g" ? "center" : "nearest" });
}

function documentParts(shown) {
  const table = (labels) => element("table", "", element("tbody", "", ...labels.map(labelRow)));
  const checked = new Set(labelsOf(shown).filter((label) => label[7]).map((label) => label[0]));
  const file = element("a", "", "the file itself");
  file.href = shown.file;
  file.download = "";
  const about = [shown.type, ...shown.tags].join(" · ");
  const pages = shown.pages.map((page, index) => pageFigure(page, index, shown, checked));
  const tables = shown.tables.flatMap((each) => [
    element("h3", "", element("bdi", "", each.name), " ", element("small", "", each.about)),
    table(each.labels),
  ]);
  return element(
    "div",
    "document",
    element("div", "", ...(pages.length ? pages : [element("p", "warning", "⚠ Its pages could not be drawn.")])),
    element(
      "div",
      "answers",
      element("h3", "", element("bdi", "", shown.name)),
      element("p", "muted", `${about} · `, file),
      table(shown.labels),
      ...tables,
    ),
  );
}

function show(index) {
  at = Math.max(0, Math.min(index, matching.length - 1));
  const first = Math.max(0, at - NEIGHBOURS);
  const options = matching.slice(first, at + NEIGHBOURS).map((each, i) => new Option(each.name, first + i));
  byId("chosen").replaceChildren(...options);
  byId("chosen").value = at;
  byId("previous").disabled = at === 0;
  byId("next").disabled = at >= matching.length - 1;
  byId("position").textContent = matching.length ? `${at + 1} of ${matching.length}` : "";
  const nothing = element("p", "", "No document matches. Shorten the search, or choose all splits.");
  byId("shown").replaceChildren(matching.length ? documentParts(matching[at]) : nothing);
  if (byId("documents").getBoundingClientRect().top < 0) byId("documents").scrollIntoView();
}

function go(index) {
  show(index);
  if (matching.length) history.replaceState(null, "", `#document=${encodeURIComponent(matching[at].name)}`);
}

function searchText(each) {
  const labels = labelsOf(each).flatMap((label) => [label[2], label[3], data.phrases[label[5]]]);
  return (each.text ??= [each.name, each.type, ...each.tags, ...labels].join("\n").toLowerCase());
}

function filter() {
  const [wanted, split] = [byId("search").value.trim().toLowerCase(), byId("split").value];
  matching = data.documents.filter((each) => (!split || each.split === split) && searchText(each).includes(wanted));
  go(0);
}

function followAddress() {
  const name = new URLSearchParams(location.hash.slice(1)).get("document");
  if (name === null) return;
  byId("search").value = byId("split").value = "";
  matching = data.documents;
  show(matching.findIndex((each) => each.name === name));
}

byId("search").addEventListener("input", filter);
byId("split").addEventListener("change", filter);
byId("chosen").addEventListener("change", () => go(Number(byId("chosen").value)));
byId("previous").addEventListener("click", () => go(at - 1));
byId("next").addEventListener("click", () => go(at + 1));
addEventListener("hashchange", followAddress);
addEventListener("keydown", (event) => {
  const step = { a: -1, ArrowLeft: -1, d: 1, ArrowRight: 1 }[event.key];
  const isBare = !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select"));
  if (step && isBare) go(at + step);
});
show(0);
followAddress();
