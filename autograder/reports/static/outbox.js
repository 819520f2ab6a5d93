// Marks on their way to the gradebook. Keys act at once on the page's own copy, and saving follows
// in order behind them. A mark that is refused stays here until its marker has decided on it.
import { post } from "./server.js";

const RETRY_MS = 2000;

export class Outbox {
  unsaved = new Set();
  refused = new Set();
  failure = "";
  #timer;
  #running = null;

  // `onChange` is called whenever there is something new to show.
  constructor(onChange, onWarning) {
    Object.assign(this, { onChange, onWarning });
  }

  add(answer, delay = 0) {
    if (!this.refused.has(answer)) this.unsaved.add(answer);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), delay);
  }

  has(answer) {
    return this.unsaved.has(answer) || this.refused.has(answer);
  }

  flush() {
    return (this.#running ??= this.#sendAll().finally(() => (this.#running = null)));
  }

  // Settle a refusal, with the stored mark or with the page's own.
  settle(answer, useOwn) {
    const { stored } = answer.refusal;
    this.refused.delete(answer);
    if (useOwn) {
      answer.mark = { ...answer.mark, basis: stored.basis, version: stored.version, how: "" };
      this.add(answer);
    } else {
      answer.mark = stored ?? answer.saved;
    }
    this.onChange();
  }

  async #sendAll() {
    this.failure = "";
    while (this.unsaved.size && !this.failure) {
      await this.#send(this.unsaved.values().next().value);
      this.onChange();
    }
    if (this.failure) this.#timer = setTimeout(() => this.flush(), RETRY_MS);
  }

  async #send(answer) {
    // If a reply was lost, the same mark goes again before any newer one, to learn its version.
    const sent = (answer.sent ??= answer.mark);
    try {
      const { saved, warning } = await post("save", [sent]);
      answer.saved = saved[0];
      if (answer.mark === sent) {
        answer.mark = answer.saved;
        this.unsaved.delete(answer);
      } else {
        answer.mark = { ...answer.mark, version: answer.saved.version };
      }
      if (warning) this.onWarning(warning);
    } catch (error) {
      if (!error.final) {
        this.failure = `Not saved: ${error.message} Trying again; keep this page open.`;
        return;
      }
      answer.refusal = error;
      this.unsaved.delete(answer);
      this.refused.add(answer);
    }
    answer.sent = null;
  }
}
