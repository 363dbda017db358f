"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const pictures = document.getElementById("pictures").content.children;
const BOXES = { true: "true box", read: "reader's box", ours: "the answer (our box)", found: "the true value (our box)" };

// Strings become text nodes, so nothing from a document is ever parsed as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function drawing(width, height, boxes) {
  const shape = (tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" });
  for (const [kind, x, y, w, h] of boxes) {
    const gap = kind === "true" ? 1 : 4; // two equal boxes both show
    svg.append(shape("rect", { class: kind, x: x - gap, y: y - gap, width: w + 2 * gap, height: h + 2 * gap }));
  }
  return svg;
}

// `boxes` are [kind, left, top, width, height] in the picture's pixels.
function cropFigure({ picture, page, boxes }, description) {
  const image = document.importNode(pictures[picture]);
  image.alt = `${description}, page ${page}`;
  const key = [...new Set(boxes.map(([kind]) => kind))].map((kind) =>
    element("span", "", drawing(20, 11, [kind === "true" ? [kind, 2, 2, 16, 7] : [kind, 5, 5, 10, 1]]), BOXES[kind]),
  );
  const overlay = drawing(image.getAttribute("width"), image.getAttribute("height"), boxes);
  const caption = element("span", "", `page ${page}` + (boxes.length ? "" : ", with no box to draw"));
  return element("figure", "crop", element("div", "", image, overlay), element("figcaption", "", caption, ...key));
}
