const AT_ONCE = 50;
const panel = document.getElementById("cases");
const [heading, count, items, more, close] = ["heading", "count", "items", "more", "close"].map((name) =>
  document.getElementById(`cases-${name}`),
);
let opener = null;

// A list holds unchanged text at even positions and differing text at odd ones.
function marked(text) {
  const parts = Array.isArray(text) ? text : [text];
  return element("bdi", "", ...parts.map((part, at) => (at % 2 ? element("mark", "", part) : part)));
}

function caseItem(each) {
  const values = element("dl", "");
  const add = (name, ...shown) => values.append(element("dt", "", name), element("dd", "", ...shown));
  for (const side of ["true", "read"]) if (each[side]) add(side, marked(each[side]));
  if (each.taken) add("taken as", marked(each.taken.true), " and ", marked(each.taken.read));
  const name = [each.document, each.field].filter(Boolean).join(" · ");
  return element(
    "li",
    "case",
    element("h3", "", element("bdi", "", name), element("span", each.failed ? "tag failed" : "tag", each.verdict)),
    values,
    (each.cause || each.why) && element("p", "", each.cause && element("b", "", `${each.cause}: `), each.why),
    ...(each.crops ?? []).map((crop) => cropFigure(crop, name)),
    each.crops?.length === 0 && element("small", "", "Its crop is left out of this report."),
  );
}

function showMore(most = AT_ONCE) {
  const { cases } = data.lists[opener.dataset.cases];
  const start = items.childElementCount;
  items.append(...cases.slice(start, start + most).map((number) => caseItem(data.cases[number])));
  const left = cases.length - items.childElementCount;
  more.hidden = !left;
  more.textContent = `Show more (${left.toLocaleString("en")} left)`;
}

function choose(button) {
  opener?.setAttribute("aria-expanded", "false");
  const kept = button ?? opener;
  const top = kept.getBoundingClientRect().top;
  opener = button;
  panel.hidden = !button;
  document.body.classList.toggle("listing", Boolean(button));
  scrollBy(0, kept.getBoundingClientRect().top - top); // the text wraps anew beside the list
  items.replaceChildren();
  if (!button) return kept.focus({ preventScroll: true });
  const list = data.lists[button.dataset.cases];
  const [listed, total] = [list.cases.length, list.total].map((number) => number.toLocaleString("en"));
  button.setAttribute("aria-expanded", "true");
  heading.replaceChildren(element("bdi", "", list.run), ": ", element("bdi", "", list.title));
  count.textContent =
    listed === total ? `${total} ${list.total === 1 ? "case" : "cases"}` : `The first ${listed} of ${total} cases`;
  showMore();
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-cases]") ?? event.target.closest("td")?.querySelector("[data-cases]");
  if (button) choose(button);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && opener && choose(null));
close.addEventListener("click", () => choose(null));
more.addEventListener("click", () => showMore());
addEventListener("beforeprint", () => {
  for (const each of document.querySelectorAll("details")) each.open = true;
  if (opener) showMore(Infinity);
});
