// Runs the checks of examples/web, the demo and the yard, and compiles `shaders`, an object of WGSL texts by name. It reports
// on the console.
import init, { Demo, Yard, check } from "./tumble_web.js";

const report = (outcome, text) => console.log(`tumble: ${outcome} ${text.replaceAll("\n", " ")}`);

async function newDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("Chromium offers no WebGPU adapter");
  return adapter.requestDevice();
}

const [PATIENCE_MS, TRIES] = [20_000, 3];
let device;

// Modules are only validated, as Chromium's software driver takes minutes over some of their pipelines. Now and then
// it never answers about a module that it otherwise judges in a moment, so silence is met by asking a new device.
async function compilation(name, code) {
  const ask = async () => (device ??= await newDevice()).createShaderModule({ code }).getCompilationInfo();
  for (let tries = 0; tries < TRIES; tries++) {
    const info = await Promise.race([ask(), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    if (info) return info;
    report("note", `Chromium gave no answer about ${name}`);
    device = undefined;
  }
  throw new Error(`Chromium gave no answer about ${name} in ${TRIES} tries`);
}

async function problems(name, code) {
  const { messages } = await compilation(name, code);
  const errors = messages.filter(({ type }) => type === "error");
  return errors.map(({ lineNum, message }) => `${message} in: ${code.split("\n")[lineNum - 1]}`);
}

const BARRIER_IN_A_BRANCH = `@compute @workgroup_size(2)
  fn main(@builtin(local_invocation_index) lane: u32) { if lane == 0u { workgroupBarrier(); } }`;

// The share of the demo's picture that is water, after a few frames.
async function waterInDemo() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 90 });
  const [demo, copy] = [await Demo.start(canvas, 0.1), new OffscreenCanvas(160, 90).getContext("2d")];
  for (let frame = 0; frame < 3; frame++) {
    demo.frame(0.05, 0.4);
    copy.drawImage(canvas, 0, 0);
    await demo.finished();
  }
  const { data } = copy.getImageData(0, 0, 160, 90);
  return data.filter((red, at) => at % 4 === 0 && data[at + 2] > 1.5 * red).length / (160 * 90);
}

// Holds keys down in the yard, each until the game's status shows that it has had its effect.
async function playYard() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 36 });
  const yard = await Yard.start(canvas, document.createElement("p"));
  const moves = [[["KeyF"], "hit", 0], [["KeyS"], "walked", 2], [["KeyI"], "lifted", 1], [["KeyC", "KeyW"], "driven", 2]];
  for (const [keys, word, least] of moves) {
    keys.forEach((key) => yard.key(key, true));
    let figure = 0;
    for (let frame = 0; frame < 60 && !(figure > least); frame++) {
      const status = (await yard.frame(4 / 60)).split(" ");
      figure = Number(status[status.indexOf(word) + 1]);
    }
    report(figure > least ? "passed" : "failed", `yard: ${word} ${figure}`);
    keys.forEach((key) => yard.key(key, false));
  }
}

try {
  await init();
  for (const name of ["bodies", "frames", "robot", "particles"]) {
    for (const line of await check(name)) console.log(`tumble: ${line}`);
  }
  const water = await waterInDemo();
  report(water > 0.05 && water < 0.5 ? "passed" : "failed", `demo: ${water.toFixed(2)} of its picture is water`);
  await playYard();

  const refusals = await problems("a bad shader", BARRIER_IN_A_BRANCH);
  if (refusals.length === 0) throw new Error("a bad shader was accepted");
  const names = new Map(Object.entries(shaders).map(([name, code]) => [code, name]));
  let accepted = 0;
  for (const [code, name] of names) {
    const found = await problems(name, code);
    if (found.length > 0) report("failed", `${name}: ${found.join("; ")}`);
    else accepted++;
  }
  report("passed", `shaders: ${accepted} compile`);
  report("done", "all");
} catch (error) {
  report("broken", error.message);
}
