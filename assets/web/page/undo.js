// Undo and Redo. Everyone on a project shares one list of edits, so Undo says what it takes back, and whose it is.

import { ask, author } from "./api.js";
import { button, write } from "./dom.js";
import { agrees } from "./question.js";
import { follow, now } from "./store.js";

const [undo, redo] = [button("undo"), button("redo")];

undo.onclick = async () => {
  const edit = now.state?.last_edit;
  if (!edit) return;
  const question = `The last change was ${edit.words}, and it was not made on this device. Take it back?`;
  if (edit.author === author || (await agrees(question, "Undo"))) {
    await ask("POST", "api/undo", { query: { serial: edit.serial } });
  }
};
redo.onclick = () => ask("POST", "api/redo");

follow(["state", "connection"], () => {
  const state = now.connection === "open" ? now.state : null;
  const edit = state?.last_edit;
  write(undo, edit ? `Undo ${edit.words}${edit.author === author ? "" : " (someone else's)"}` : "Undo");
  undo.disabled = !edit;
  redo.disabled = !state?.redo;
});
