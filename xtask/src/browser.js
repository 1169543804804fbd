// Compiles `shaders`, an object of WGSL texts by name, and reports each on the console.
const report = (outcome, text) => console.log(`tumble: ${outcome} ${text.replaceAll("\n", " ")}`);

// Building each pipeline as well checks it against WebGPU's default limits. Chromium's software driver takes
// minutes over a kernel with joints, and its watchdog ends it; those have the same bindings, and are only validated.
async function problems(device, code, builds) {
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  const errors = messages.filter(({ type }) => type === "error");
  if (errors.length > 0) {
    return errors.map(({ lineNum, message }) => `${message} in: ${code.split("\n")[lineNum - 1]}`);
  }
  const entries = [...code.matchAll(/@compute[^{]*?fn (\w+)/g)].map((match) => match[1]);
  const build = (entryPoint) => device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint } });
  const built = await Promise.allSettled(builds ? entries.map(build) : []);
  const refusals = built.filter(({ status }) => status === "rejected").map(({ reason }) => reason.message);
  return entries.length > 0 ? refusals : ["it has no entry point"];
}

const BARRIER_IN_A_BRANCH = `@compute @workgroup_size(2)
  fn main(@builtin(local_invocation_index) lane: u32) { if lane == 0u { workgroupBarrier(); } }`;

try {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("Chromium offers no WebGPU adapter");
  const device = await adapter.requestDevice();
  if ((await problems(device, BARRIER_IN_A_BRANCH, true)).length === 0) throw new Error("a bad shader was accepted");
  for (const [name, code] of Object.entries(shaders)) {
    const found = await problems(device, code, !name.includes("jointed"));
    report(found.length === 0 ? "passed" : "failed", `${name}: ${found.join("; ")}`);
  }
} catch (error) {
  report("broken", error.message);
}
