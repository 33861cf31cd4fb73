// Saves one after another, says "Saved" only once the disk has it, and lets a person settle conflicts.
import { post } from "./api.js";
import { button, fault, fill, h, written } from "./dom.js";

// `saved` is given each entry as the server now has it.
export function saver(saved) {
  const [status, trouble, edits] = [h("span.status", { role: "status" }), h("div"), []];
  let [last, waiting] = [Promise.resolve(), 0];

  // `changesNow` is called in its turn, so that it sees the versions that earlier saves left.
  // `after` is given the saved entries, even if it took a second try.
  const save = (changesNow, discard, after) =>
    inTurn(async () => {
      const changes = changesNow();
      if (!changes.length) return null;
      const answer = await post("edit", changes);
      edits.push(answer.edit);
      return answer.entries;
    }, () => save(changesNow, discard, after), discard, after);

  const undo = () =>
    inTurn(async () => {
      if (!edits.length) return null;
      const edit = edits.pop();
      return (await post("undo", { edit })).entries;
    });

  function inTurn(work, again, discard, after) {
    waiting += 1;
    say("Saving…");
    last = last.then(work).then(
      entries => {
        entries?.forEach(saved);
        if (entries) after?.(entries);
        fill(trouble);
        say(--waiting ? "Saving…" : edits.length || entries ? "✓ Saved" : "");
        return entries ?? [];
      },
      error => {
        waiting -= 1;
        say("⚠ Not saved");
        explain(error, again, discard);
        return null;
      },
    );
    return last;
  }

  function explain({ message, current }, again, discard) {
    if (!current) return fill(trouble, fault(message, " ", again && button("Try again", again)));
    const theirs = current.deleted ? "It was deleted there." : ["There it now reads: ", written(current.text)];
    const settle = action => () => (saved(current), fill(trouble), say(""), action?.(current));
    fill(trouble, fault(message, " ", theirs, " ", again && button("Keep mine", settle(again)), button("Take theirs", settle(discard))));
  }

  function say(text) {
    status.textContent = text;
  }

  return { status, trouble, save, undo, say, isWaiting: () => waiting > 0 };
}
