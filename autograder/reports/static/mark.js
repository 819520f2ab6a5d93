// Marking one question. The server hands this tab its answers, so that no two markers get the same.
import { Outbox } from "./outbox.js";
import { post } from "./server.js";
import { describe, element, preview } from "./show.js";

const $ = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const { question, who, section, order, own, others } = JSON.parse($("state").textContent);
const TYPING_MS = 600;
const RENEW_MS = 60000;

// A reloaded page goes on with its claims. A duplicated tab must not, so this is set only on leaving.
const tab = sessionStorage.getItem("tab") ?? String(Math.random());
sessionStorage.removeItem("tab");
const ask = (what, fields, options) => post(`mark/${question.id}/${what}`, { tab, section, ...fields }, options);

const answers = new Map();
const outbox = new Outbox(draw, warn);
const seen = new Set();
const early = []; // keys that were pressed while an answer was on its way
let shown = null, at = -1, left = new Set(), loading = false, names = false, notebook = false;
let beforeTyping = null, twins = 0, twinsMarked = 0;

const isOpen = (mark) => mark.points === null || mark.changed;
const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const toggled = (list, x) => (list.includes(x) ? list.filter((y) => y !== x) : [...list, x]);
const label = (answer) => `Answer ${order.indexOf(answer.mark.number) + 1}`;
const editable = () => Boolean(shown) && !shown.lock && !outbox.refused.has(shown);

function warn(text) {
  if (all("#alerts > button").some((alert) => alert.textContent === text)) return;
  $("alerts").append(element("button", { onclick: ({ target }) => target.remove() }, text));
}

function conflictBox(answer) {
  const { message, stored } = answer.refusal;
  const side = (heading, mark, choice, useOwn) =>
    element("section", {}, element("h3", {}, heading), element("p", {}, describe(mark)),
      choice ? element("button", { onclick: () => settle(answer, useOwn) }, choice) : "");
  const theirs = stored ?? answer.saved;
  const look = element("button", { onclick: () => open({ number: answer.mark.number }) }, "Show the answer");
  return element("div", { className: "conflict" },
    element("p", {}, `${label(answer)} was not saved. ${message} `, answer === shown ? "" : look),
    element("div", { className: "beside" },
      side(theirs.who ? `Saved by ${theirs.who}` : "Saved", theirs, "Keep this", false),
      side("Yours", answer.mark, stored && "Use mine", true)));
}

function settle(answer, useOwn) {
  outbox.settle(answer, useOwn);
  if (answer === shown) open({ number: answer.mark.number, take_over: useOwn });
}

function drawConflicts() {
  const state = JSON.stringify([...outbox.refused].map((answer) => [answer.mark, answer === shown]));
  if (state === $("alerts").state) return; // a button replaced between press and release is not clicked
  $("alerts").state = state;
  all(".conflict").forEach((box) => box.remove());
  $("alerts").append(...[...outbox.refused].map(conflictBox));
  // The answer may be a new one, which its marker must see before deciding.
  const stale = shown && outbox.refused.has(shown) && shown.refusal.stored?.basis !== shown.basis;
  if (stale && shown.refusal.stored && !loading) open({ number: shown.mark.number });
}

function drawComments(mark) {
  const texts = [...own, ...others.filter((text) => !own.includes(text))];
  const state = JSON.stringify([texts, own.length]);
  if (state !== $("comments").state) {
    $("comments").state = state;
    $("comments").replaceChildren(...texts.map((text, i) => {
      const key = element("kbd", {}, i < Math.min(own.length, 9) ? `⇧${i + 1}` : "·");
      return element("button", { onclick: () => reuse(text) }, key, text);
    }));
  }
  texts.forEach((text, i) => ($("comments").children[i].ariaPressed = lines(mark.text).includes(text)));
}

function draw() {
  const mark = shown?.mark ?? { points: null, rubric: [], text: "" };
  const troubled = outbox.failure || outbox.refused.size;
  $("position").textContent = shown ? `${label(shown)} of ${order.length}` : "";
  $("progress").textContent = left.size ? `${left.size} to mark` : loading ? "" : "All marked";
  const others = (count) => `${count} other answer${count === 1 ? "" : "s"}`;
  $("twins").hidden = !shown || !(twins || twinsMarked);
  $("twins").textContent = twinsMarked
    ? `${others(twinsMarked)} got this mark too.`
    : `Identical to ${others(twins)}, still unmarked. Mark this one, then press a to give ${twins === 1 ? "it" : "them"} the same.`;
  $("changed").hidden = !mark.changed;
  $("locked").hidden = !shown?.lock;
  $("locked").firstChild.textContent = shown?.lock ?? "";
  $("status").textContent = troubled ? "Not saved" : outbox.unsaved.size || loading ? "Saving…" : "Saved";
  $("status").className = troubled ? "failed" : "";
  $("alerts").dataset.failure = outbox.failure;
  document.querySelector("aside").classList.toggle("locked", !editable() && !loading);
  for (const [field, value] of [[$("points"), mark.points ?? ""], [$("comment"), mark.text]]) {
    if (document.activeElement === field) continue;
    field.value = value;
    field.disabled = !editable();
  }
  all(".rubric").forEach((item, i) => (item.ariaPressed = mark.rubric.includes(i)));
  preview($("preview"), mark.text);
  drawComments(mark);
  drawConflicts();
}

function remember(mark) {
  if (!answers.has(mark.number)) answers.set(mark.number, { mark, saved: mark });
  const answer = answers.get(mark.number);
  const justSaved = answer.saved.basis === mark.basis && answer.saved.version > mark.version;
  if (!outbox.has(answer) && !justSaved) answer.mark = answer.saved = mark;
  answer.basis = mark.basis;
  return answer;
}

function count(numbers) {
  left = new Set(numbers);
  for (const answer of outbox.unsaved) if (!isOpen(answer.mark)) left.delete(answer.mark.number);
}

// Put a handed-out answer right after the last one, so that `k` goes back the way that one came.
function place(number) {
  const from = order.indexOf(number);
  if (!seen.has(number)) {
    if (from >= 0) order.splice(from, 1);
    order.splice(order.findLastIndex((each) => seen.has(each)) + 1, 0, number);
  }
}

function show({ answer, holder, left: numbers, busy, twins: identical }, wish) {
  count(numbers);
  twins = identical;
  if (!answer) {
    const rest = busy.length ? ` The rest is with ${busy.join(" and ")}.` : "";
    $("answer").textContent = `Nothing is left for you to mark.${rest} Press k or j to look through the answers.`;
    at += 0.5; // between two answers, so that `k` leads to the last one shown
    return;
  }
  const { number } = answer.mark;
  if (wish.number === undefined) place(number);
  seen.delete(number);
  seen.add(number);
  at = order.indexOf(number);
  shown = remember(answer.mark);
  shown.takenOver ||= Boolean(wish.take_over);
  const theirs = !isOpen(shown.mark) && shown.mark.who !== who && !shown.takenOver && !outbox.has(shown);
  if (holder) shown.lock = `${holder === who ? "Another tab of yours" : holder} has this answer.`;
  else shown.lock = theirs ? `${shown.mark.who} marked this answer.` : "";
  $("answer").innerHTML = answer.html;
  Object.assign($("name"), { textContent: answer.name, href: `../student/${number}` });
}

// With no `number`, the server chooses. `first` is anything that must be done before asking.
async function open(wish = {}, first = null) {
  if (loading) return;
  document.activeElement.blur();
  loading = true;
  shown = null;
  twinsMarked = 0;
  at = Math.floor(at);
  $("answer").replaceChildren();
  $("name").textContent = "";
  draw();
  try {
    await first?.();
    const unsaved = [...outbox.unsaved, ...outbox.refused].map(({ mark }) => mark.number);
    show(await ask("open", { ...wish, seen: [...seen], unsaved, names, notebook }), wish);
  } catch (error) {
    $("answer").textContent = `No answer could be loaded. ${error.message} Press Enter to try again.`;
    at += 0.5;
    early.length = 0;
  }
  loading = false;
  draw();
  while (early.length && !loading) replay(early.shift());
}

function change(fields, delay = 0) {
  shown.mark = { ...shown.mark, how: "", ...fields };
  if ("points" in fields) shown.mark.changed = false;
  if (!shown.mark.how) own.push(...new Set(lines(shown.mark.text).filter((line) => !own.includes(line))));
  if (isOpen(shown.mark)) left.add(shown.mark.number);
  else left.delete(shown.mark.number);
  outbox.add(shown, delay);
  draw();
}

const edit = (fields) => editable() && change(fields);
const reuse = (text) => text && editable() && change({ text: toggled(lines(shown.mark.text), text).join("\n") });
const here = () => (shown ? { number: shown.mark.number } : {});

function toggle(position) {
  if (!question.rubric?.[position] || !editable()) return;
  const rubric = toggled(shown.mark.rubric, position);
  const sum = rubric.reduce((total, i) => total + question.rubric[i].points, 0);
  change({ rubric, points: rubric.length ? Number(sum.toFixed(4)) : null });
}

function step(position) {
  if (order.length) open({ number: order[Math.min(Math.max(position, 0), order.length - 1)] });
}

async function zeroTheBlanks() {
  await outbox.flush();
  const { warning } = await ask("blanks");
  if (warning) warn(warning);
}

function markTheTwins() {
  const answer = shown;
  if (!answer || !twins || outbox.refused.has(answer)) return;
  if (isOpen(answer.mark)) return warn("Mark this answer first. Then a gives the identical ones the same.");
  open(here(), async () => {
    await outbox.flush();
    const { marked, warning } = await ask("twins", { mark: answer.mark }).catch((error) => ({ warning: error.message }));
    twinsMarked = marked;
    if (warning) warn(warning);
  });
}

const keys = {
  j: () => step(Math.floor(at) + 1),
  k: () => step(Math.ceil(at) - 1),
  u: () => open(),
  f: () => edit({ points: question.points, rubric: (question.rubric ?? []).map((_, i) => i) }),
  0: () => edit({ points: 0, rubric: [] }),
  x: () => edit({ points: null, rubric: [] }),
  y: () => shown?.mark.changed && edit({ changed: false }),
  e: () => shown?.lock && open({ ...here(), take_over: true }),
  a: markTheTwins,
  b: () => open(here(), zeroTheBlanks),
  p: () => editable() && ($("points").focus(), $("points").select()),
  c: () => editable() && $("comment").focus(),
  n: () => ((names = !names), open(here())),
  w: () => ((notebook = !notebook), open(here())),
};
Object.assign(keys, { arrowright: keys.j, arrowleft: keys.k, enter: keys.u });

function typePoints() {
  const typed = $("points").value.trim();
  if (!shown || typed === "" || typed === String(shown.mark.points)) return draw();
  const points = /^\d*[.,]?\d+$/.test(typed) ? Number(typed.replace(",", ".")) : NaN;
  if (points <= question.points) return change({ points, rubric: [] });
  warn(`${label(shown)}: “${typed}” is not a number from 0 to ${question.points}. The mark is as it was.`);
  draw();
}

function leave(field, undo) {
  if (undo && field === $("points")) field.value = "";
  if (undo && field === $("comment") && shown.mark.text !== beforeTyping) change({ text: beforeTyping });
  field.blur();
}

// Returns whether the key was ours.
function press(event, target) {
  const key = event.key.toLowerCase();
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (target.matches("input, textarea")) {
    if (key !== "escape" && (key !== "enter" || event.shiftKey)) return false;
    leave(target, key === "escape");
  } else if (key === "enter" && target.matches("a, button, summary")) return false;
  else if (key === "escape") all("#alerts > button").forEach((alert) => alert.remove());
  else if (digit && event.repeat) return true;
  else if (digit === "0") keys[0]();
  else if (digit && event.shiftKey) reuse(own[digit - 1]);
  else if (digit) toggle(digit - 1);
  else if (Object.hasOwn(keys, key)) keys[key]();
  else return false;
  return true;
}

function replay(event) {
  const field = document.activeElement;
  if (press(event, field) || !field.matches("input, textarea")) return;
  if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key === "Enter") document.execCommand("insertText", false, "\n");
  else if ([...event.key].length === 1) document.execCommand("insertText", false, event.key);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (loading && !event.repeat) early.push(event);
  if (loading || press(event, event.target)) event.preventDefault();
});
addEventListener("beforeunload", (event) => {
  document.activeElement.blur();
  if (outbox.unsaved.size || outbox.refused.size) event.preventDefault();
  outbox.flush();
});
addEventListener("pagehide", () => {
  sessionStorage.setItem("tab", tab);
  ask("close", {}, { keepalive: true }).catch(() => {});
});
// After a click, Enter should move on, and not press the same button again.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
all(".rubric").forEach((item, i) => (item.onclick = () => toggle(i)));
all("[data-key]").forEach((key) => (key.onclick = keys[key.dataset.key]));
$("comment").onfocus = () => (beforeTyping = shown.mark.text);
$("comment").oninput = () => change({ text: $("comment").value, how: "typing" }, TYPING_MS);
$("comment").onblur = () => {
  if (document.activeElement === $("comment")) return; // the window lost the focus, not the field
  if (shown && shown.mark.text !== beforeTyping) change({});
  else draw();
};
$("points").onblur = typePoints;
setInterval(async () => {
  const reply = shown && !shown.lock && (await ask("open", here()).catch(() => null));
  if (reply) count(reply.left), draw();
}, RENEW_MS);
open();
