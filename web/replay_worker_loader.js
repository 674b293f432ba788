importScripts("./replay_worker.js");
// @ts-expect-error: the script above defines it.
wasm_bindgen({ module_or_path: "./replay_worker_bg.wasm" }).catch(reportError);
