// The host half. It decides nothing: dsh-gc does, in a process of its own.
import { Jobs } from './jobs.js'
import { addRoutes } from './routes.js'
import { Timer } from './timer.js'
import { addTools } from './tools.js'

export const name = 'dsh-gc-host'
export const inject = [
  'agents',
  'attachments',
  'connection',
  'profileContext',
  'sessionController',
  'sessionPersistence',
  'sessions',
  'storageDomain',
  'workspaceRegistry',
]

/**
 * @param {Dsh.Context} ctx
 * @param {Dsh.Config} [config]
 */
export function apply(ctx, config) {
  const jobs = new Jobs(ctx, config ?? {})
  const user = { language: 'en' } // only the page knows it
  addRoutes(ctx, jobs, new Timer(ctx, jobs), user)
  ctx.inject(['tools', 'userQuestions'], inner => addTools(inner, jobs, user))
}
