"use strict";
// Names from content reach the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const COLOURS = ["#1769b0", "#c8372d", "#16825d", "#b36b00", "#8347ad", "#0e8f9e", "#c2458f", "#3d4b59"];
const MAX_PANELS = 60;

const values = data.axes.map((_, axis) => [...new Set(data.cells.map((cell) => cell.at[axis]))]);
const cells = new Map(data.cells.map((cell) => [JSON.stringify(cell.at), cell]));
const longestFirst = [...values.keys()].sort((a, b) => values[b].length - values[a].length);
const view = { measure: 0, across: longestFirst[0], down: longestFirst[1], at: data.cells[data.fight.cell].at };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (id, ...children) => fill(clear(document.getElementById(id)), {}, children);
const clear = (node) => (node.replaceChildren(), node);

const short = (number, digits = 3) => String(Math.abs(number) >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits)));
const withValue = (at, axis, value) => at.map((old, index) => (index === axis ? value : old));
const cellAt = (at) => cells.get(JSON.stringify(at));
const figureAt = (at) => cellAt(at)?.figures[view.measure];
const place = (at, axes = [...at.keys()]) => axes.map((axis) => `${data.axes[axis]} = ${at[axis]}`).join(", ");
const otherAxes = () => [...values.keys()].filter((axis) => axis !== view.across && axis !== view.down);
const downValues = () => values[view.down] ?? [""];
const scale = (low, high, from, to) => (value) => from + (high > low ? (value - low) / (high - low) : 0.5) * (to - from);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const greatest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);

function inWords(figure) {
  if (!figure) return "never";
  const margin = figure.margin > 0 ? ` ± ${short(figure.margin, 2)}` : "";
  const some = figure.count < data.runs ? ` (in ${figure.count} of ${data.runs})` : "";
  return short(figure.mean, 4) + margin + some;
}

function choice(name, options, chosen, choose) {
  const select = html("select", {}, options.map((option) => html("option", {}, option)));
  select.selectedIndex = chosen;
  select.onchange = () => (choose(select.selectedIndex), draw());
  return html("label", {}, name, select);
}

function drawControls() {
  const axisChoice = (name, key, other) =>
    choice(name, data.axes, view[key], (axis) => {
      if (view[other] === axis) view[other] = view[key];
      view[key] = axis;
    });
  const valueChoice = (name, axis) =>
    choice(name, values[axis], values[axis].indexOf(view.at[axis]), (index) => (view.at = withValue(view.at, axis, values[axis][index])));
  show(
    "controls",
    choice("Measure", data.measures, view.measure, (index) => (view.measure = index)),
    data.axes.length > 1 ? [axisChoice("Across", "across", "down"), axisChoice("Down", "down", "across")] : [],
    data.axes.map(valueChoice),
  );
}

function drawMaps() {
  const means = data.cells.flatMap((cell) => cell.figures[view.measure]?.mean ?? []);
  const [low, high] = [least(means), greatest(means)];
  const depth = scale(low, high, 0, 1);
  const square = (at) => {
    const [cell, figure] = [cellAt(at), figureAt(at)];
    const title = [place(at), inWords(figure), cell?.failure ?? []].flat().join("\n");
    const node = html("td", { title }, figure ? short(figure.mean) : "–");
    const part = figure ? depth(figure.mean) : 0;
    node.style.background = figure ? `hsl(${55 + 165 * part} 62% ${92 - 62 * part}%)` : "#e3e7eb";
    node.style.color = part > 0.78 ? "white" : "";
    node.classList.toggle("partial", Boolean(figure) && figure.count < data.runs);
    node.classList.toggle("failed", Boolean(cell?.failure));
    node.classList.toggle("chosen", cell === cellAt(view.at));
    node.onclick = () => ((view.at = at), draw());
    return node;
  };
  const row = (at, name) => html("tr", {}, html("th", {}, name), values[view.across].map((value) => square(withValue(at, view.across, value))));
  const map = (at) =>
    html(
      "div",
      {},
      html("h3", {}, place(at, otherAxes())),
      html(
        "table",
        {},
        html("tr", {}, [data.axes[view.across], ...values[view.across]].map((name) => html("th", {}, name))),
        downValues().map((value) => row(withValue(at, view.down, value), value)),
      ),
    );
  let corners = [view.at];
  for (const axis of otherAxes()) corners = corners.flatMap((at) => values[axis].map((value) => withValue(at, axis, value)));
  if (corners.length > MAX_PANELS) corners = [view.at];
  const range = means.length ? `The mean, from ${short(low)} (pale) to ${short(high)} (dark). ` : "";
  const note = html("p", {}, `${range}Italics mean that only some runs had a value. Click a cell for its details.`);
  show("maps", html("h2", {}, `Heat maps of ${data.measures[view.measure]}`), note, html("div", { class: "panels" }, corners.map(map)));
}

function ticks(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 5;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
}

function drawLines() {
  const across = values[view.across];
  const series = downValues().map((name) => across.map((value) => figureAt(withValue(withValue(view.at, view.down, name), view.across, value))));
  const figures = series.flat().filter(Boolean);
  if (across.length < 2 || !figures.length) return show("lines");
  const marks = ticks(least(figures.map((it) => it.mean - it.margin)), greatest(figures.map((it) => it.mean + it.margin)));
  const y = scale(marks[0], marks.at(-1), 270, 10);
  const positions = across.every((value) => Number.isFinite(Number(value))) ? across.map(Number) : [...across.keys()];
  const toPage = scale(least(positions), greatest(positions), 90, 1060);
  const x = (index) => toPage(positions[index]);
  const rule = (mark) => [
    svg("line", { x1: 60, x2: 1090, y1: y(mark), y2: y(mark), stroke: "#e3e7eb" }),
    svg("text", { x: 54, y: y(mark) + 4, "text-anchor": "end" }, short(mark, 5)),
  ];
  const every = Math.ceil((across.length * (7 * greatest(across.map((it) => it.length)) + 12)) / 1000);
  const label = (name, index) => (index % every ? [] : svg("text", { x: x(index), y: 290, "text-anchor": "middle" }, name));
  const line = (points, number) => {
    const stroke = COLOURS[number % COLOURS.length];
    const path = points.map((it, index) => (it ? `${points[index - 1] ? "L" : "M"}${x(index)} ${y(it.mean)}` : "")).join("");
    const point = (it, index) => [
      svg("line", { x1: x(index), x2: x(index), y1: y(it.mean - it.margin), y2: y(it.mean + it.margin), stroke }),
      svg("circle", { cx: x(index), cy: y(it.mean), r: 2.5, fill: stroke }, svg("title", {}, inWords(it))),
    ];
    return [svg("path", { d: path, stroke, fill: "none", "stroke-width": 1.6 }), ...points.flatMap((it, index) => (it ? point(it, index) : []))];
  };
  const key = (name, number) => html("span", {}, html("i", { style: `background:${COLOURS[number % COLOURS.length]}` }), name);
  show(
    "lines",
    html("h2", {}, `${data.measures[view.measure]} by ${data.axes[view.across]}`),
    html("p", {}, [place(view.at, otherAxes()), "Whiskers are 95% confidence intervals."].filter(Boolean).join(". ")),
    html("div", { class: "legend" }, (values[view.down] ?? []).map(key)),
    svg("svg", { viewBox: "0 0 1100 300" }, marks.flatMap(rule), across.flatMap(label), series.flatMap(line)),
  );
}

function drawDistributions() {
  const panel = (name, measure) => {
    const figure = cellAt(view.at)?.figures[measure];
    const heading = html("h3", {}, `${name}: ${inWords(figure)}`);
    if (!figure) return html("div", {}, heading);
    const bins = figure.bins;
    if (!bins.length) return html("div", {}, heading, html("p", {}, "The same in every run."));
    const [width, height] = [340 / bins.length, scale(0, greatest(bins), 0, 100)];
    const bar = (count, index) =>
      svg("rect", { x: index * width, y: 104 - height(count), width: width - 1, height: height(count), fill: "#62a0cb" }, svg("title", {}, `${count} runs`));
    const mean = scale(figure.min, figure.max, 0, 340)(figure.mean);
    const chart = svg(
      "svg",
      { width: 340, height: 124 },
      bins.map(bar),
      svg("line", { x1: mean, x2: mean, y1: 0, y2: 104, stroke: "#1f2933", "stroke-dasharray": "3 2" }),
      svg("text", { x: 0, y: 119 }, short(figure.min, 4)),
      svg("text", { x: 340, y: 119, "text-anchor": "end" }, short(figure.max, 4)),
    );
    return html("div", {}, heading, chart);
  };
  const about = [place(view.at), cellAt(view.at)?.failure, "The dashed line is the mean."].filter(Boolean).join(". ");
  show("distributions", html("h2", {}, "Distributions"), html("p", {}, about), html("div", { class: "panels" }, data.measures.map(panel)));
}

function drawBreakdown() {
  const panel = (name, measure) => {
    const figure = cellAt(view.at)?.figures[measure];
    const bar = ([source, ability, mean]) => {
      const percent = (100 * mean) / figure.mean;
      const label = html("span", {}, source === null ? ability : `${source}: ${ability}`);
      return html("div", { class: "share" }, label, html("i", { style: `width:${percent}%` }), html("span", {}, `${short(mean)} (${Math.round(percent)}%)`));
    };
    return figure?.shares.length ? html("div", {}, html("h3", {}, name), figure.shares.map(bar)) : [];
  };
  const panels = data.measures.flatMap(panel);
  if (!panels.length) return show("breakdown");
  show("breakdown", html("h2", {}, "By source and ability"), html("p", {}, place(view.at)), html("div", { class: "panels" }, panels));
}

function drawFight() {
  const { cell, seed, picture, no_picture, lines, more_lines } = data.fight;
  const alt = "Attributes, effects and abilities over time";
  show(
    "fight",
    html("h2", {}, "One fight"),
    html("p", {}, `${place(data.cells[cell].at)}, seed ${seed}. --fight and --seed choose another.`),
    picture ? html("img", { alt, src: `data:image/svg+xml,${encodeURIComponent(picture)}` }) : html("p", {}, no_picture),
    html("details", {}, html("summary", {}, "Every event"), html("pre", {}, lines.join("\n"), more_lines ? `\nand ${more_lines} more` : "")),
  );
}

function draw() {
  drawControls();
  if (!data.measures.length) return;
  drawMaps();
  drawLines();
  drawDistributions();
  drawBreakdown();
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const failed = data.cells.filter((cell) => cell.failure).length;
const failures = failed ? `Expectations failed in ${counted(failed, "cell")}, which are underlined` : [];
show("about", [data.title, ...data.settings, `${counted(data.cells.length, "cell")}, ${counted(data.runs, "run")} each`, failures].flat().join(" · "));
draw();
drawFight();
