// A button that saves a file. The server makes the file on each click, so it can refuse one too.

import { add } from "./dom.js";

export class FileButton {
  /** `onGone` is called when the server no longer knows the address. */
  constructor(element, onGone) {
    this.onGone = onGone;
    this.button = add(element, "button", "el-download");
    this.button.onclick = () => this.save();
    this.problem = Object.assign(add(element, "p", "el-text warning"), { hidden: true, role: "alert" });
  }

  /** With no `url`, what the file needs is still being computed. */
  update(data) {
    this.data = data;
    this.button.title = data.url ? data.help : "Some of its numbers are still being computed.";
    this.button.textContent = `↓ ${data.label}${this.saving ? "…" : ""}`;
    this.button.disabled = !data.url || Boolean(this.saving);
  }

  async save() {
    this.problem.hidden = true;
    this.saving = true;
    this.update(this.data);
    try {
      const response = await fetch(this.data.url);
      if (response.status === 404) this.onGone();
      if (!response.ok) throw new Error((await response.text()) || "This file is no longer offered.");
      const href = URL.createObjectURL(await response.blob());
      Object.assign(document.createElement("a"), { href, download: this.data.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      Object.assign(this.problem, { hidden: false, textContent: error.message });
    }
    this.saving = false;
    this.update(this.data);
  }

  remove() {}
}
