// Marking one question. Keys act at once on the page's own copy of the marks, and saving follows
// in order behind them, so that fast typing never lands on the wrong answer.
import { save } from "./save.js";

const $ = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const { question, answers } = JSON.parse($("state").textContent);
const RETRY_MS = 2000;
const TYPING_MS = 600;

const isOpen = ({ mark }) => mark.points === null || mark.changed;
const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const unsaved = new Set();
// In order of first use, so that a comment keeps its key.
const byAge = answers.map(({ mark }) => mark).sort((a, b) => a.version - b.version);
const comments = new Set(byAge.flatMap((mark) => lines(mark.text)));
let at = Math.max(0, answers.findIndex(isOpen));
let names = false, notebook = false, saving = false, failure = "", timer, request = 0;

function button(className, onclick, ...content) {
  const made = Object.assign(document.createElement("button"), { className, onclick });
  made.append(...content);
  return made;
}

function warn(text, answer) {
  if (all("#alerts button").some((alert) => alert.textContent === text)) return;
  const alert = button("", () => (alert.remove(), answer && go(answers.indexOf(answer))), text);
  $("alerts").append(alert);
}

function draw() {
  const { mark } = answers[at];
  const open = answers.filter(isOpen).length;
  $("position").textContent = `Answer ${at + 1} of ${answers.length}`;
  $("progress").textContent = open ? `${open} to mark` : "All marked";
  $("changed").hidden = !mark.changed;
  $("status").textContent = failure ? "Not saved" : unsaved.size ? "Saving…" : "Saved";
  $("status").className = failure && "failed";
  $("alerts").dataset.failure = failure;
  if (document.activeElement !== $("points")) $("points").value = mark.points ?? "";
  if (document.activeElement !== $("comment")) $("comment").value = mark.text;
  all(".rubric").forEach((item, i) => (item.ariaPressed = mark.rubric.includes(i)));
  // The buttons are kept, since one that is replaced between press and release is not clicked.
  [...comments].forEach((text, i) => {
    const key = Object.assign(document.createElement("kbd"), { textContent: i < 9 ? `⇧${i + 1}` : "·" });
    const choice = $("comments").children[i] ?? $("comments").appendChild(button("", () => reuse(i), key, text));
    choice.ariaPressed = lines(mark.text).includes(text);
  });
}

async function go(index) {
  document.activeElement.blur();
  at = Math.min(Math.max(index, 0), answers.length - 1);
  const answer = answers[at], mine = ++request, seen = answer.mark;
  $("answer").replaceChildren();
  $("name").textContent = "";
  draw();
  const query = `${names ? "names&" : ""}${notebook ? "notebook" : ""}`;
  try {
    const response = await fetch(`${location.pathname}/${seen.number}?${query}`);
    if (!response.ok) throw new Error(await response.text());
    const { html, mark, name } = await response.json();
    if (mine !== request) return;
    $("answer").innerHTML = html;
    Object.assign($("name"), { textContent: name, href: `../student/${mark.number}` });
    // Show what another tab has saved meanwhile, unless this one has begun its own mark.
    const busy = unsaved.has(answer) || document.activeElement.matches("input, textarea");
    if (answer.mark === seen && !busy) answer.mark = mark;
    for (const line of lines(busy ? "" : mark.text)) comments.add(line);
    draw();
  } catch (error) {
    if (mine === request) $("answer").textContent = `This answer could not be loaded. ${error.message}`;
  }
}

function change(fields, which = [answers[at]], delay = 0) {
  for (const answer of which) {
    answer.mark = { ...answer.mark, ...fields };
    if ("points" in fields) answer.mark.changed = false;
    unsaved.add(answer);
  }
  clearTimeout(timer);
  timer = setTimeout(flush, delay);
  draw();
}

async function flush(batch = [...unsaved]) {
  if (saving || !batch.length) return;
  saving = true;
  const sent = batch.map((answer) => answer.mark);
  let next;
  try {
    const { saved, warning } = await save(sent);
    batch.forEach((answer, i) => {
      const edited = answer.mark !== sent[i];
      answer.mark = edited ? { ...answer.mark, version: saved[i].version } : saved[i];
      if (!edited) unsaved.delete(answer);
    });
    if (warning) warn(warning);
    failure = "";
  } catch (error) {
    if (!error.final) failure = `Not saved: ${error.message} Trying again; keep this page open.`;
    else if (batch.length > 1) next = batch.slice(0, batch.length / 2); // find the one at fault
    else await giveUp(batch[0], error.message);
  }
  saving = false;
  draw();
  if (failure && !next) timer = setTimeout(flush, RETRY_MS);
  else flush(next);
}

async function giveUp(answer, why) {
  const { number, points, text } = answer.mark;
  const yours = `${points ?? "no"} points${text && `, “${text}”`}`;
  warn(`Answer ${answers.indexOf(answer) + 1} was not saved. ${why} You had: ${yours}.`, answer);
  const stored = await fetch(`${location.pathname}/${number}`).then((r) => r.json()).catch(() => null);
  answer.mark = stored?.mark ?? { ...answer.mark, points: null, rubric: [] };
  unsaved.delete(answer);
  failure = "";
  if (answer !== answers[at]) return;
  // What is in the fields was refused, and must not be sent again over the other tab's mark.
  $("comment").value = answer.mark.text;
  $("points").value = answer.mark.points ?? "";
  if (stored) $("answer").innerHTML = stored.html;
}

function give(rubric) {
  const sum = rubric.reduce((total, i) => total + question.rubric[i].points, 0);
  change({ rubric, points: rubric.length ? Number(sum.toFixed(4)) : null });
}

const toggled = (list, x) => (list.includes(x) ? list.filter((y) => y !== x) : [...list, x]);
const toggle = (i) => question.rubric?.[i] && give(toggled(answers[at].mark.rubric, i));

function reuse(i) {
  const text = [...comments][i];
  if (text) change({ text: toggled(lines(answers[at].mark.text), text).join("\n") });
}

const keys = {
  j: () => go(at + 1),
  k: () => go(at - 1),
  u() {
    const later = answers.findIndex((answer, i) => i > at && isOpen(answer));
    go(later >= 0 ? later : answers.some(isOpen) ? answers.findIndex(isOpen) : at);
  },
  f: () => change({ points: question.points, rubric: (question.rubric ?? []).map((_, i) => i) }),
  0: () => change({ points: 0, rubric: [] }),
  x: () => change({ points: null, rubric: [] }),
  y: () => change({ changed: false }),
  b() {
    const blanks = answers.filter((answer) => answer.blank && answer.mark.points === null);
    change({ points: 0, rubric: [] }, blanks);
  },
  p: () => ($("points").focus(), $("points").select()),
  c: () => $("comment").focus(),
  n: () => ((names = !names), go(at)),
  w: () => ((notebook = !notebook), go(at)),
};
Object.assign(keys, { arrowright: keys.j, arrowleft: keys.k, enter: keys.u });

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase(), { target } = event;
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (target.matches("input, textarea")) {
    if (key !== "escape" && (key !== "enter" || event.shiftKey)) return;
    target.blur();
  } else if (key === "enter" && target.matches("a, button, summary")) return;
  else if (key === "escape") $("alerts").replaceChildren();
  else if (digit) event.repeat || (digit === "0" ? keys[0]() : (event.shiftKey ? reuse : toggle)(digit - 1));
  else if (Object.hasOwn(keys, key)) keys[key]();
  else return;
  event.preventDefault();
}

if (answers.length) {
  addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => unsaved.size && (flush(), event.preventDefault()));
  // After a click, Enter should move on, and not press the same button again.
  addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  all(".rubric").forEach((item, i) => (item.onclick = () => toggle(i)));
  all("[data-key]").forEach((key) => (key.onclick = keys[key.dataset.key]));
  $("comment").oninput = () => change({ text: $("comment").value }, undefined, TYPING_MS);
  $("comment").onblur = () => (lines($("comment").value).forEach((line) => comments.add(line)), flush(), draw());
  $("points").onchange = ({ target: { value, validity } }) => {
    if (validity.valid) change({ points: value ? Number(value) : null, rubric: [] });
    else warn(`Answer ${at + 1}: give a number from 0 to ${question.points}.`, answers[at]);
  };
  $("points").onblur = draw;
  go(at);
}
