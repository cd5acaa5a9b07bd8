// Carries out Sessionsite's orders inside Claude Code. Each order is a file, and so is its result.
const REMEMBERED_CALLS = 50
let folder
let turnId
const started = []

async function carryOut($, order) {
  if (order.submit) return $.prompt.submit(order.submit)
  if (order.send) return $.session.send(order.send)
  if (order.call) return $.tool.call(order.call)
  if (order.ask) return $.ui.ask(order.ask.question, order.ask.options)
  return $.turn.abort({ turnId })
}

async function take($, name) {
  // Moving it first means that no order is carried out twice, even after a reload.
  await $.fs.rename(`${folder}/orders/${name}`, `${folder}/taken/${name}`)
  const order = JSON.parse(await $.fs.read(`${folder}/taken/${name}`))
  carryOut($, order)
    .then(value => ({ value: value ?? null }), error => ({ error: String(error) }))
    .then(result => $.fs.write(`${folder}/results/${name}`, JSON.stringify(result)))
    .catch(() => {})
}

async function listen($) {
  const { CLAUDE_PID } = await $.process.hookEnv()
  folder = `${$.plugin.root.replace(/skills\/sessionsite$/, "sessionsite")}/terminals/${CLAUDE_PID}`
  const { token } = await $.process.open({ argv: ["sh", `${$.plugin.root}/hooks/listen.sh`, folder] })
  while ((await $.process.read({ token })).text) {
    for (const { name } of await $.fs.list(`${folder}/orders`)) await take($, name).catch(() => {})
  }
}

export function register(on) {
  on("session.start", ($, event, next) => {
    // A process that we hold open would keep `claude -p` from ending.
    if (event.isInteractive) listen($).catch(() => {})
    return next(event)
  })
  on("turn.start", (_, event, next) => {
    if (!event.agentId) turnId = event.turnId
    return next(event)
  })
  // A subagent's transcript does not say when a call begins to run.
  on("tool.run", ($, event, next) => {
    if (folder && event.agentId) {
      started.splice(0, started.push(event.tool_use_id) - REMEMBERED_CALLS)
      $.fs.write(`${folder}/started`, started.join("\n")).catch(() => {})
    }
    return next(event)
  })
}
