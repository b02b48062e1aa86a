"use strict";
// Users' text reaches the page through textContent only.
const $ = (id) => document.getElementById(id);
const { summary, rows } = JSON.parse($("data").textContent);
const KINDS = Object.keys(summary.counts);
const PAGE = 50;
const COLOURS = {
  OTHER: "#999", SP: "#D55E00", LIPO: "#009E73", TAT: "#0072B2", TATLIPO: "#CC79A7", PILIN: "#E69F00",
  "n-region": "#56B4E9", "h-region": "#E69F00", "c-region": "#CC79A7", lipobox: "#CC79A7",
  "twin-arginine motif": "#0072B2", "lipid-modified cysteine": "#009E73",
  inside: "#bbb", membrane: "#555", outside: "#9dd",
};
const CHEMISTRY = { KRH: "#0072B2", DE: "#D55E00", GSTYCNQ: "#009E73" };
const KYTE_DOOLITTLE = {
  I: 4.5, V: 4.2, L: 3.8, F: 2.8, C: 2.5, M: 1.9, A: 1.8, G: -0.4, T: -0.7, S: -0.8,
  W: -0.9, Y: -1.3, P: -1.6, H: -3.2, E: -3.5, Q: -3.5, D: -3.5, N: -3.5, K: -3.9, R: -4.5,
};
const proteins = rows.map(([row, id, description, kind, kinds, sites, regions, head, note]) => ({
  row, id, description, kind, kinds, sites, regions, head, note,
  probability: kinds[KINDS.indexOf(kind)],
  length: sites[0]?.[0],
  siteProbability: sites[0]?.[1],
  text: `${id} ${description} ${note}`.toLowerCase(),
}));
const COLUMNS = {
  row: "#", id: "ID", description: "Description", kind: "Type", probability: "Probability",
  length: "Length", siteProbability: "Site probability", note: "Note",
};
const view = { key: "row", direction: 1, page: 0, shown: proteins };

const sum = (values) => values.reduce((a, b) => a + b, 0);
const number = (value) => value.toLocaleString("en");
const colour = (residue) => Object.entries(CHEMISTRY).find(([set]) => set.includes(residue))?.[1] ?? "#222";

function add(parent, tag, attributes = {}, text = "") {
  const namespace = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}
const label = (svg, x, y, text, anchor = "middle") => add(svg, "text", { x, y, "text-anchor": anchor }, text);
const line = (svg, x1, y1, x2, y2, more = {}) => add(svg, "line", { x1, y1, x2, y2, stroke: "#555", ...more });

function drawCounts() {
  const most = Math.max(1, ...Object.values(summary.counts));
  KINDS.forEach((kind, i) => {
    const width = (220 * summary.counts[kind]) / most, y = 6 + 27 * i;
    label($("counts"), 62, y + 14, kind, "end");
    add($("counts"), "rect", { x: 68, y, width, height: 19, fill: COLOURS[kind] });
    label($("counts"), 73 + width, y + 14, number(summary.counts[kind]), "start");
  });
}

function drawLengths(svg, kinds) {
  const count = (kind, length) => summary.lengths[kind][length] ?? 0;
  const lengths = Array.from({ length: 69 }, (_, i) => i + 1);
  const most = Math.max(1, ...lengths.map((length) => sum(kinds.map((kind) => count(kind, length)))));
  for (const length of lengths) {
    let y = 148;
    for (const kind of kinds.filter((kind) => count(kind, length))) {
      const height = (138 * count(kind, length)) / most;
      y -= height;
      const bar = add(svg, "rect", { x: 38 + 4.5 * length, y, width: 4, height, fill: COLOURS[kind] });
      add(bar, "title", {}, `${count(kind, length)} ${kind} of ${length} residues`);
    }
    if (length % 10 === 0) label(svg, 40 + 4.5 * length, 164, length);
  }
  line(svg, 40, 148, 356, 148);
  label(svg, 38, 16, number(most), "end");
  label(svg, 38, 150, 0, "end");
}

function drawLogo(svg, kinds) {
  const BIT = 138 / Math.log2(20), WIDTH = 16.5, CAP_HEIGHT = 0.72;
  (summary.logos[kinds[0]] ?? []).forEach((_, i) => {
    const counts = {};
    for (const kind of kinds)
      for (const [residue, n] of Object.entries(summary.logos[kind][i])) counts[residue] = (counts[residue] ?? 0) + n;
    const total = sum(Object.values(counts));
    const entropy = -sum(Object.values(counts).map((n) => (n / total) * Math.log2(n / total)));
    // Less the bias of a small sample (Schneider and Stephens 1990).
    const bits = Math.max(0, Math.log2(20) - entropy - 19 / (2 * Math.LN2 * total));
    const x = 26 + WIDTH * i, offset = i + summary.logoStart, position = offset < 0 ? offset : offset + 1;
    let y = 148;
    for (const [residue, n] of Object.entries(counts).sort((a, b) => a[1] - b[1])) {
      const height = (BIT * bits * n) / total;
      const transform = `translate(${x + WIDTH / 2} ${y}) scale(1 ${height / (22 * CAP_HEIGHT)})`;
      add(svg, "text", { transform, fill: colour(residue), "text-anchor": "middle", style: "font: bold 22px monospace" }, residue);
      y -= height;
    }
    if (position % 5 === 0 || Math.abs(position) === 1) label(svg, x + WIDTH / 2, 164, position > 0 ? `+${position}` : position);
    if (offset === 0) line(svg, x, 6, x, 148, { "stroke-dasharray": "3 3" });
  });
  for (const bits of [0, 2, 4]) label(svg, 18, 151 - BIT * bits, bits, "end");
}

function drawProtein(cell, protein) {
  const svg = add(cell, "svg", { viewBox: "0 0 1100 190", role: "img", "aria-label": "The N-terminus" });
  const x = (position) => 36 + 15 * (position - 1), residues = [...protein.head];
  const points = residues.map((_, i) => {
    const window = residues.slice(Math.max(0, i - 3), i + 4).map((residue) => KYTE_DOOLITTLE[residue] ?? 0);
    return `${x(i + 1.5)},${70 - (11 * sum(window)) / window.length}`;
  });
  add(svg, "polyline", { points: points.join(" "), fill: "none", stroke: "#999", "stroke-width": 2 });
  for (const [length, probability] of protein.sites) {
    add(svg, "rect", { class: "site", x: x(length + 1) - 2.5, y: 120 - 100 * probability, width: 5, height: 100 * probability });
    if (probability >= 0.1) label(svg, x(length + 1), 115 - 100 * probability, probability.toFixed(2));
  }
  line(svg, x(1), 120, x(residues.length + 1), 120);
  for (const [name, start, end] of protein.regions) {
    const motif = /motif|cysteine/.test(name), width = x(end + 1) - x(start);
    const box = add(svg, "rect", { x: x(start), y: motif ? 123 : 145, width, height: 19, fill: COLOURS[name], opacity: 0.45 });
    add(box, "title", {}, `${name}, ${start} to ${end}`);
    if (!motif) label(svg, x(start) + width / 2, 159, name.replace("-region", ""));
  }
  residues.forEach((residue, i) => {
    add(svg, "text", { x: x(i + 1.5), y: 138, fill: colour(residue), "text-anchor": "middle", style: "font: 16px monospace" }, residue);
    if (i % 10 === 9) label(svg, x(i + 1.5), 182, i + 1);
  });
  add(cell, "p", {}, `${protein.id}: ` + KINDS.map((kind, i) => `${kind} ${protein.kinds[i].toFixed(3)}`).join(", "));
  add(cell, "p", { class: "quiet" }, "Black: the probability of each cleavage site. Grey: hydropathy over seven residues.");
}

function toggle(row, protein) {
  const wasOpen = row.getAttribute("aria-expanded") === "true";
  $("picture")?.previousSibling.setAttribute("aria-expanded", false);
  $("picture")?.remove();
  if (wasOpen) return;
  row.setAttribute("aria-expanded", true);
  const picture = add($("rows"), "tr", { id: "picture" });
  drawProtein(add(picture, "td", { colspan: Object.keys(COLUMNS).length }), protein);
  row.after(picture);
}

function showPage(page) {
  view.page = page;
  const first = page * PAGE, last = Math.min(first + PAGE, view.shown.length);
  $("rows").replaceChildren();
  for (const protein of view.shown.slice(first, last)) {
    const row = add($("rows"), "tr", { class: "protein", tabindex: 0, "aria-expanded": false });
    for (const key in COLUMNS) {
      const text = (/robability/.test(key) ? protein[key]?.toFixed(3) : protein[key]) ?? "";
      add(row, "td", { title: text }, text);
    }
    row.onclick = () => toggle(row, protein);
    row.onkeydown = (event) => { if (event.key === "Enter") toggle(row, protein); };
  }
  $("page").textContent = last ? `${number(first + 1)}–${number(last)} of ${number(view.shown.length)}` : "No proteins";
  $("previous").disabled = page === 0;
  $("next").disabled = last === view.shown.length;
}

function refresh() {
  const words = $("search").value.toLowerCase().split(/\s+/), kind = $("kind").value;
  const wanted = (other) => !kind || other === kind || (kind === "any" && other !== "OTHER");
  const { key, direction } = view, collator = new Intl.Collator("en", { numeric: true });
  const compare = (a, b) => {
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined); // blanks last
    return direction * (typeof a === "string" ? collator.compare(a, b) : a - b);
  };
  view.shown = proteins
    .filter((protein) => wanted(protein.kind) && words.every((word) => protein.text.includes(word)))
    .sort((a, b) => compare(a[key], b[key]));
  showPage(0);
  const kinds = KINDS.filter((other) => other in summary.lengths && wanted(other));
  const which = KINDS.includes(kind) ? kind : "all types";
  $("lengths-title").textContent = `Peptide lengths, ${which}`;
  $("logo-title").textContent = `Cleavage sites in bits, ${which}`;
  for (const [id, draw] of [["lengths", drawLengths], ["logo", drawLogo]]) {
    $(id).replaceChildren();
    draw($(id), kinds);
  }
}

const total = sum(Object.values(summary.counts));
$("run").textContent = summary.run;
$("total").textContent = `${number(total)} proteins` + (summary.fragments ? `, ${number(summary.fragments)} of them fragments` : "");
if (proteins.length < total) {
  const peptides = total - summary.counts.OTHER - proteins.filter((protein) => protein.length).length;
  $("left-out").hidden = false;
  $("left-out").textContent =
    `The table holds ${number(proteins.length)} proteins. It leaves out the last ${number(total - proteins.length - peptides)} ` +
    `with no peptide and the last ${number(peptides)} with one. The charts count them all, and the run's TSV table has every row.`;
}
for (const kind of KINDS) add($("kind"), "option", { value: kind }, kind);
for (const [key, title] of Object.entries(COLUMNS)) {
  const heading = add($("columns"), "th", { scope: "col" });
  add(heading, "button", {}, title).onclick = () => {
    view.direction = view.key === key ? -view.direction : 1;
    view.key = key;
    for (const other of $("columns").children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", view.direction > 0 ? "ascending" : "descending");
    refresh();
  };
}
$("search").oninput = $("kind").onchange = refresh;
$("previous").onclick = () => showPage(view.page - 1);
$("next").onclick = () => showPage(view.page + 1);
drawCounts();
refresh();
