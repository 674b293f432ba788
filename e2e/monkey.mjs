/**
 * Works every control in a seeded random order. It runs inside the page.
 * @param {{seed: number, actions: number}} run
 */
export async function monkey({ seed, actions }) {
  let state = seed;
  /** @template T @param {ArrayLike<T>} items */
  const pick = (items) => {
    state = (state * 48271) % 2147483647;
    return items[state % items.length];
  };
  const garble = [
    "",
    "0",
    "-1",
    "1e9",
    "0.001",
    "1d",
    "5/1s",
    "1/1ns",
    "1000000/99999w",
    "<b>",
    "７",
  ];
  const keys = ["ArrowLeft", "ArrowRight", "+", "-", "PageUp", "PageDown", "Escape"];
  const pointer = ["pointermove", "pointerdown", "pointerup", "pointerleave"];
  const controls = "button, select, input:not([type=file]), .lanes, .lane .plot";

  for (let action = 0; action < actions; action++) {
    const control = pick(document.querySelectorAll(controls));
    if (control instanceof HTMLButtonElement) {
      if (!/^(Save|Copy)/.test(control.textContent ?? "")) control.click();
    } else if (control instanceof HTMLSelectElement) {
      control.value = pick(control.options).value;
      control.dispatchEvent(new Event("change"));
    } else if (control instanceof HTMLInputElement && control.type === "checkbox") {
      control.click();
    } else if (control instanceof HTMLInputElement) {
      const isSlider = control.type === "range";
      control.value = pick(isSlider ? ["0", control.max, "4", "9"] : garble);
      control.dispatchEvent(new Event(isSlider ? "input" : "change"));
    } else if (control.matches(".lanes")) {
      const key = { key: pick(keys), shiftKey: pick([true, false]) };
      control.dispatchEvent(new KeyboardEvent("keydown", key));
    } else {
      const at = { clientX: pick([-50, 0, 300, 700, 5000]), buttons: pick([0, 1]) };
      control.dispatchEvent(new PointerEvent(pick(pointer), at));
    }
    if (pick([true, false])) await new Promise(requestAnimationFrame);
  }
}
