"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
let shown, selected, instructions, irRows, blockBoxes;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const replace = (id, children) => byId(id).replaceChildren(fill(document.createDocumentFragment(), {}, children));
const most = (numbers, least) => numbers.reduce((a, b) => Math.max(a, b), least);

function box(x, y, width, text, attributes) {
  const room = Math.floor((width - 8) / 6.1);
  const label = text.length > room ? text.slice(0, room - 1) + "…" : text;
  return svg("g", attributes, svg("title", {}, text), svg("rect", { x, y, width, height: 18, rx: 3 }),
    svg("text", { x: x + 4, y: y + 12.5 }, label));
}

function showFunction(index) {
  shown = data.functions[index];
  instructions = shown.blocks.flatMap((block, number) => block.instructions.map((it) => ({ ...it, block: number })));
  const { cycles, latency, vgprs, sgprs, waves, bytes } = shown.figures;
  byId("figures").textContent = `${cycles} cycles, ${latency} with stalls · ${instructions.length} instructions, ` +
    `${bytes} bytes · ${vgprs} VGPRs, ${sgprs} SGPRs · ${waves} waves`;
  drawIr();
  drawCode();
  drawFlow();
  drawPlot();
  const first = instructions.find((it) => it.need !== null && shown.account.needs[it.need].alternatives.length > 2);
  select([first ?? instructions[0]].filter(Boolean));
}

function drawIr() {
  const used = new Set(instructions.flatMap((it) => it.lines));
  irRows = data.lines.map((text, index) => {
    const onclick = () => select(instructions.filter((it) => it.lines.includes(index + 1)));
    return html("div", { class: used.has(index + 1) ? "row" : "row idle", onclick },
      html("span", {}, `${index + 1}`), text.slice(0, 400));
  });
  replace("ir", irRows);
}

function drawCode() {
  replace("code", instructions.map((it, index) => {
    const stall = it.stall > 0 ? [html("span", { class: "stalls" }, `  stalls ${it.stall}`)] : [];
    it.row = html("div", { class: "row", onclick: () => select([it]) }, html("span", {}, `${it.cycles}`), it.text, stall);
    if (instructions[index - 1]?.block === it.block) return [it.row];
    const depth = shown.blocks[it.block].depth;
    return [html("div", { class: "label" }, `block ${it.block}${depth ? `, loop depth ${depth}` : ""}`), it.row];
  }));
}

/** Blocks in the order of the code. Branches forward bend to the right, and back to the left. */
function drawFlow() {
  const [left, width, top] = [36, 78, (block) => 10 + 34 * block];
  const edge = (from, to) => {
    if (to === from + 1) return svg("path", { d: `M${left + width / 2} ${top(from) + 18}v16l-3 -5m3 5l3 -5` });
    const [x, side] = to > from ? [left + width, 1] : [left, -1];
    const bend = x + side * Math.min(44, 12 + 6 * Math.abs(to - from));
    const d = `M${x} ${top(from) + 13}C${bend} ${top(from) + 13} ${bend} ${top(to) + 5} ${x} ${top(to) + 5}` +
      `l${5 * side} -3m${-5 * side} 3l${5 * side} 3`;
    return svg("path", { d, class: to > from ? "" : "stalls" });
  };
  blockBoxes = shown.blocks.map((block, index) => {
    const cycles = block.instructions.reduce((sum, it) => sum + it.cycles, 0);
    const onclick = () => select(instructions.filter((it) => it.block === index).slice(0, 1));
    return box(left, top(index), width, `${index}: ${cycles} cy`, { onclick });
  });
  fill(byId("flow"), { width: 148, height: top(shown.blocks.length) }, []);
  replace("flow", [shown.blocks.flatMap((block, from) => block.successors.map((to) => edge(from, to))), blockBoxes]);
}

function drawPlot() {
  const [margin, width, height] = [150, byId("plot").clientWidth, byId("plot").clientHeight];
  const peak = most(instructions.flatMap((it) => [it.vgprs, it.sgprs]), shown.figures.vgprs);
  const ceiling = Math.max(peak, shown.vgpr_limits.find((limit) => limit >= shown.figures.vgprs) ?? 0) * 1.1 + 1;
  const step = (width - margin - 8) / Math.max(1, instructions.length);
  const [x, y] = [(index) => margin + index * step, (count) => height - 4 - (count / ceiling) * (height - 8)];
  const curve = (key) => svg("path", { class: key, d: `M${x(0)} ${y(0)}` + instructions.map((it, index) => `V${y(it[key])}H${x(index + 1)}`).join("") });
  let labelled = Infinity;
  const limits = shown.vgpr_limits.flatMap((limit, index) => {
    if (limit > ceiling) return [];
    const line = svg("line", { x1: margin, x2: width, y1: y(limit), y2: y(limit), class: "limit faint" });
    if (labelled - y(limit) < 10) return [line];
    labelled = y(limit);
    return [line, svg("text", { x: 10, y: y(limit) + 3 }, `${limit} VGPRs: ${10 - index} waves`)];
  });
  const longest = most(instructions.map((it) => it.stall), 1);
  const bars = instructions.map((it, index) => (it.stall ? `M${x(index + 0.5)} ${y(0)}v${(-it.stall / longest) * height * 0.6}` : ""));
  replace("plot", [limits, svg("path", { class: "stalls", "stroke-width": 3, d: bars.join("") }), curve("sgprs"), curve("vgprs"),
    svg("line", { id: "cursor", y1: 0, y2: height })]);
  instructions.forEach((it, index) => (it.x = x(index + 0.5)));
  byId("plot").onclick = (event) => select([instructions[Math.floor((event.offsetX - margin) / step)]].filter(Boolean));
}

function select(chosen) {
  if (chosen.length === 0) return;
  for (const node of document.querySelectorAll(".marked")) node.classList.remove("marked");
  const [first, lines] = [chosen[0], chosen.flatMap((it) => it.lines.map((line) => irRows[line - 1]))];
  for (const nodes of [chosen.map((it) => it.row), lines, [blockBoxes[first.block]]]) {
    nodes.forEach((node) => node.classList.add("marked"));
    const pane = nodes[0]?.closest(".pane");
    const offset = pane ? nodes[0].getBoundingClientRect().top - pane.getBoundingClientRect().top : 0;
    if (pane && (offset < 0 || offset > pane.clientHeight - 20)) pane.scrollTop += offset - pane.clientHeight / 3;
  }
  selected = first;
  moveCursor();
  explain(first, first.need);
}

const moveCursor = () => fill(byId("cursor"), { x1: selected.x, x2: selected.x }, []);

function stepByKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !selected || event.target === byId("functions")) return;
  event.preventDefault();
  select([instructions[instructions.indexOf(selected) + step]].filter(Boolean));
}

function explain(instruction, index) {
  const head = [html("h3", {}, html("code", {}, instruction.text)),
    html("p", {}, `${instruction.cycles} cycles; ${instruction.vgprs} VGPRs and ${instruction.sgprs} SGPRs are live after it.`)];
  if (index === null) return replace("why", [head, html("p", {}, "No choice was made here: the IR names this instruction, or a pass after selection added it.")]);
  const need = shown.account.needs[index];
  const order = need.alternatives.map((it, row) => ({ ...it, chosen: row === need.chosen }))
    .sort((a, b) => b.chosen - a.chosen || (a.change ?? Infinity) - (b.change ?? Infinity) || 0);
  const change = (it) => (it.chosen ? "chosen" : it.change === null ? "" : `${it.change >= 0 ? "+" : ""}${it.change}`);
  const row = (it) => html("tr", { class: it.chosen ? "chosen" : "" },
    [it.text, `${it.cost}`, change(it), it.rules.join(" › ")].map((text) => html("td", {}, text)));
  const titles = ["alternative", "cost", "in all", "rules"].map((text) => html("th", {}, text));
  replace("why", [head, html("h3", {}, `#${index} ${need.text}`), html("table", {}, html("tr", {}, titles), order.map(row)),
    html("h3", {}, "The e-graph around it (click a value to go there)"), neighbourhood(instruction, index, order)]);
}

/** Three columns: the values that use this one, its alternatives, and what those need. */
function neighbourhood(instruction, index, alternatives) {
  const needs = shown.account.needs;
  const users = needs.flatMap((need, user) => (need.alternatives[need.chosen]?.needs.includes(index) ? [user] : [])).slice(0, 16);
  const operands = [...new Set(alternatives.flatMap((it) => it.needs))];
  const [gap, width] = [26, (byId("why").clientWidth - 84) / 3];
  const [x, y] = [(column) => 1 + column * (width + gap), (row) => 4 + 26 * row];
  const link = (column, from, to, chosen) => svg("path", { class: chosen ? "" : "faint",
    d: `M${x(column) + width} ${y(from) + 9}c${gap / 2} 0 ${gap / 2} ${y(to) - y(from)} ${gap} ${y(to) - y(from)}` });
  const value = (column) => (other, row) => box(x(column), y(row), width, `#${other} ${needs[other].text}`, {
    class: needs[other].chosen === null ? "" : "chosen",
    onclick: () => {
      const maker = instructions.find((it) => it.need === other);
      if (maker) select([maker]);
      else explain(instruction, other);
    },
  });
  return svg("svg", { width: x(3) - gap + 2, height: y(Math.max(users.length, alternatives.length, operands.length)) },
    users.map((_, row) => link(0, row, 0, true)),
    alternatives.flatMap((it, row) => it.needs.map((other) => link(1, row, operands.indexOf(other), it.chosen))),
    users.map(value(0)), operands.map(value(2)),
    alternatives.map((it, row) => box(x(1), y(row), width, it.text, { class: it.chosen ? "chosen" : "" })));
}

replace("functions", data.functions.map((it) => html("option", {}, it.name)));
byId("functions").onchange = (event) => showFunction(event.target.selectedIndex);
addEventListener("keydown", stepByKey);
addEventListener("resize", () => {
  if (!selected) return;
  drawPlot();
  moveCursor();
});
if (data.functions.length > 0) showFunction(0);
