// The server holds all state, and replies once an answer is on disk. Each reply has the session's status.

import { showAlert } from "./elements.js";

const NO_REPLY =
  "er did not reply, so try again. If it has stopped, that did not go through: run the command again to go on. All earlier answers are saved.";
const PULSE = 500; // milliseconds between the requests by which the server knows that this page is open

// A browser is one person, with their own question and their own undo, however often the tab is closed.
const person = (localStorage.person ??= crypto.randomUUID());
const listeners = [];
let busy = false;
let attempts = 0;

async function post(action, request) {
  const body = JSON.stringify({ person, ...request });
  const reply = await fetch(action, { method: "POST", body }).then((response) => response.json()).catch(() => ({ error: NO_REPLY }));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

export const onStatus = (listener) => listeners.push(listener);

export async function call(action, request) {
  const reply = await post(action, request);
  for (const listener of listeners) listener(reply.status);
  return reply;
}

// A key pressed while the last is on its way is dropped: it would answer a question that nobody has seen.
export async function attempt(work) {
  if (busy) return;
  busy = true;
  attempts += 1;
  document.body.ariaBusy = "true";
  showAlert("");
  await work().catch((error) => showAlert(error.message));
  busy = false;
  document.body.ariaBusy = "false";
}

// Ask for the status until the session has ended, and call `onSilence` whenever no reply comes.
export async function pulse(onSilence) {
  const [before, wasBusy] = [attempts, busy];
  const { status } = await post("status").catch(() => ({}));
  const over = ["done", "failed"].includes(status?.ending?.stage);
  // A reply that crossed with a key press may be out of date.
  if (!status) onSilence();
  else if (over || (!wasBusy && attempts === before)) for (const listener of listeners) listener(status);
  if (!over) setTimeout(pulse, PULSE, onSilence);
}
