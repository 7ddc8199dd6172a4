// Made by `bin/hub connect`. It turns opencode's events into the hub's hooks, and acts on their replies.
import { spawnSync } from "node:child_process"
import { appendFileSync, mkdirSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"

// `connect` fills in each hook's command, time limit and matcher.
const HOOKS = {}
const GUARDED_TOOL = new RegExp(`^(?:${HOOKS.PreToolUse.matcher})$`)
const COUNTS = join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "opencode/agent-hub")
// `opencode run` exits once it is idle, so what a stop hook handed over would be lost.
const IS_HEADLESS = process.argv.includes("run")

export const AgentHub = async ({ client, directory }) => {
  // By opencode's id. A subagent has one of its own, and `root` is that of the session which the hub knows.
  const sessions = new Map()

  const countsFile = (session) => join(COUNTS, `${session.root}.jsonl`)

  // It waits for the command, because opencode does not wait for an event's handler.
  function hook(name, session, fields = {}) {
    const payload = {
      session_id: session.root,
      agent_id: session.isSubagent ? session.id : "",
      cwd: directory,
      transcript_path: countsFile(session),
      ...fields,
    }
    const result = spawnSync("/bin/sh", ["-c", HOOKS[name].command], {
      cwd: directory,
      env: process.env,
      input: JSON.stringify(payload),
      encoding: "utf8",
      timeout: HOOKS[name].seconds * 1000,
    })
    if (result.status !== 0) {
      return { refusal: result.stderr?.trim() || "The guard of the hub did not answer. Repeat the call." }
    }
    const reply = JSON.parse(result.stdout || "{}")
    return {
      context: reply.hookSpecificOutput?.additionalContext,
      refusal: reply.hookSpecificOutput?.permissionDecisionReason,
      keepWorking: reply.reason,
      notice: reply.systemMessage,
    }
  }

  function start(session, source) {
    const name = session.isSubagent ? "SubagentStart" : "SessionStart"
    session.brief = hook(name, session, { source, agent_type: session.agent }).context
  }

  async function find(id, agent) {
    if (sessions.has(id)) return sessions.get(id)
    const parent = (await client.session.get({ path: { id } })).data?.parentID
    const root = parent ? (await find(parent)).root : id
    if (!sessions.has(id)) {
      sessions.set(id, { id, root, agent, isSubagent: Boolean(parent) })
      start(sessions.get(id), "startup")
    }
    return sessions.get(id)
  }

  function record(session, fields) {
    // Outside a hub there is no brief, and nothing is kept.
    if (!session.brief) return
    const line = { timestamp: new Date().toISOString(), subagent: session.isSubagent, ...fields }
    mkdirSync(COUNTS, { recursive: true, mode: 0o700 })
    appendFileSync(countsFile(session), `${JSON.stringify(line)}\n`)
  }

  async function endTurn(session) {
    if (session.isSubagent || !session.isBusy) return
    session.isBusy = false
    if (session.error) record(session, { error: session.error })
    if (session.error || IS_HEADLESS) {
      hook("Interrupt", session)
      return
    }
    const { keepWorking, notice } = hook("Stop", session, { stop_hook_active: session.wasKept })
    session.wasKept = Boolean(keepWorking)
    if (notice) await client.tui.showToast({ body: { message: notice, variant: "info" } })
    if (keepWorking) {
      const body = { agent: session.agent, model: session.model, parts: [{ type: "text", text: keepWorking }] }
      await client.session.promptAsync({ path: { id: session.id }, body })
    }
  }

  function endSessions() {
    for (const session of sessions.values()) {
      if (!session.isSubagent) hook("SessionEnd", session)
    }
    sessions.clear()
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await find(sessionID, message.agent)
      // The last line says whether the last turn failed.
      if (session.error) record(session, { prompted: true })
      Object.assign(session, { agent: message.agent, model: message.model, isBusy: true, error: null })
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const { context } = hook("UserPromptSubmit", session, { prompt: typed.map((part) => part.text).join("\n") })
      if (context) {
        // Parts are sorted by id.
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}hub`
        parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true })
      }
    },

    "experimental.chat.system.transform": async ({ sessionID, model }, { system }) => {
      const session = sessions.get(sessionID)
      if (!session?.brief) return
      system.push(session.brief)
      // A title may be written by a smaller model.
      if (model.id === session.model?.modelID) session.window = model.limit?.context
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessions.has(sessionID)) env.OPENCODE_SESSION_ID = sessions.get(sessionID).root
    },

    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      if (!GUARDED_TOOL.test(tool)) return
      const { refusal } = hook("PreToolUse", await find(sessionID), { tool_name: tool, tool_input: args })
      if (refusal) throw new Error(refusal)
    },

    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const outcome = tool === "bash" ? { tool_response: result?.output, exit_code: result?.metadata?.exit } : {}
      const { context } = hook("PostToolUse", await find(sessionID), { tool_name: tool, tool_input: args, ...outcome })
      if (!context || !result) return
      // A tool server's result is a list.
      if (Array.isArray(result.content)) result.content.push({ type: "text", text: context })
      else result.output = `${result.output}\n\n${context}`
    },

    event: async ({ event: { type, properties } }) => {
      const part = properties?.part
      const session = sessions.get(properties?.sessionID ?? (part ?? properties?.info)?.sessionID)
      if (!session) return
      if (type === "message.updated" && properties.info.role === "assistant") {
        session.answering = properties.info.modelID
      } else if (part?.type === "step-finish") {
        record(session, { id: part.id, model: session.answering, tokens: part.tokens, window: session.window })
      } else if (type === "permission.asked") {
        hook("PermissionRequest", session)
      } else if (type === "session.error") {
        const { name = "UnknownError", data } = properties.error ?? {}
        session.error = { name, status: data?.statusCode, message: data?.message?.slice(0, 1000) }
        // An error may be told after the turn's end.
        if (!session.isBusy) record(session, { error: session.error })
      } else if (type === "session.compacted" && !session.isSubagent) {
        session.error = null
        record(session, { compacted: true })
        start(session, "compact")
      } else if (type === "session.idle") {
        await endTurn(session)
      }
    },

    dispose: async () => endSessions(),
  }
}
