// The shapes that the JSDoc types name. Nothing here runs.

/** As much of DSH's public interface as the plugin uses. */
declare namespace Dsh {
  interface Config {
    command?: string[]
    copy?: string
    patience?: { start?: number; silence?: number; cancel?: number; idle?: number }
  }
  interface Session {
    id: string
    header: { createdAt: number; parentSession?: string; origin?: string; isSeeded?: boolean }
  }
  interface Log {
    header: Session['header']
    inheritedEventCount: number
    read(): Promise<{ events: unknown[] }>
    close(): Promise<void>
  }
  interface Attachment {
    attachmentId: string
    name?: string
  }
  interface Prompt {
    id: string
    source: { kind: string }
    content: { attachment?: Attachment }[]
  }
  interface Event {
    type: string
    data: { inserted: Prompt[] }
  }
  interface Table {
    get(key: string): unknown
    put(key: string, value: unknown): Promise<void>
    delete(key: string): Promise<boolean>
  }
  interface Call {
    agent: { id: string }
    signal: AbortSignal
  }
  type Execute = (input: Record<string, unknown>, call: Call) => Promise<unknown>

  interface Context {
    agents: { currentInitiator?(): { id: string } | undefined }
    connection: { fetch: { register(route: object): void } }
    logger: { warn(text: string): void }
    profileContext: { home: string; name: string }
    loader: { await(): Promise<void>; entries(): Iterable<{ options: { id: string; disabled?: unknown } }> }
    sessionController: { list(request: object): Promise<{ items: { sessionId: string }[] }> }
    sessionPersistence: { open(id: string, access: 'read'): Promise<Log> }
    sessions: {
      list(): Session[]
      get(id: string): Session | undefined
      flush(session: Session): Promise<boolean>
    }
    tools: {
      register(tool: {
        name: string
        description: string
        parameters: object
        output: { schema: object; render(input: unknown, said: string): object[] }
        execute: Execute
      }): void
    }
    userQuestions: {
      ask(request: Call & { questions: object[] }): Promise<{
        answers: { selected: string[]; custom?: string }[]
      }>
    }
    workspaceRegistry: {
      list(): { id: string; path: string }[]
      create(path: string): Promise<unknown>
      delete(id: string): Promise<unknown>
      archivedSessionIds: string[]
      archiveSession(id: string, options: { stopActivity: boolean }): Promise<void>
      unarchiveSession(id: string): Promise<void>
    }
    get(service: string): any
    plugin(module: object, config?: Config): void
    inject(services: string[], apply: (ctx: Context) => void): void
    effect(start: () => () => unknown): void
    on(event: string, listener: (session: Session, event: Event) => void, options: object): void
    emit(event: string, ...values: unknown[]): void
    parallel(event: string, value: unknown): Promise<void>
    waterfall(event: string, value: unknown, last: () => unknown): Promise<any>
  }

  interface MenuProps {
    sessionId: string
    useMenuOpenState(): [boolean, (isOpen: boolean) => void]
    useWorkspaces<T>(select: (state: { archivedSessionIds: string[] }) => T): T
  }
  interface PageContext {
    locale: { getLocale(): { active: string }; subscribe(listener: () => void): () => void }
    slots: {
      inject(slot: string, register: () => unknown): void
      register(options: object, component: (props: any) => unknown): unknown
    }
    effect(start: () => () => unknown): void
    inject(services: string[], apply: (ctx: NavigatingContext) => void): void
  }
  interface SessionRow {
    id: string
    origin?: string
    parentId?: string
    blank: boolean
    retainedBy: { mainView?: number }
  }
  interface NavigatingContext extends PageContext {
    remote: { $on(event: string, listener: (id: string) => void): void }
    sessions: {
      list: {
        getSnapshot(): { byId: Record<string, SessionRow> }
        subscribe(listener: () => void): () => void
      }
    }
    uiWorkspace: { startSession(workspace: undefined, options: object): void; openSession(id: string): void }
  }
}

interface Window {
  __ModuleLoader__: { load(module: { id: string; factory(require: (id: string) => any): object }): void }
}

/** dsh-gc's answers, as `views.py` and `plans.py` write them. */
declare namespace Gc {
  interface Message {
    code: string
    words?: Record<string, string>
    text: string
    parameters?: Record<string, any>
    /** The way on, which is a key of `page/ways.js`. */
    button?: string | null
    path?: string
    session?: Subject | null
    file?: Named
    cause?: string
    /** For `waive`, with which a job goes on in spite of this refusal. */
    waiver?: string | null
    has_stopped?: boolean
    may_be_lost?: boolean
    lets_sessions_go?: boolean
    exit_code?: number
    refusals?: Message[]
    detail?: string
  }
  interface Entry {
    session: string
    place: string[]
    position: number
    key: string
    value: unknown
  }
  interface Progress {
    done?: number
    total?: number
    point?: string
    is_offline?: boolean
  }
  interface Notice {
    text: string
    run?: string
    /** Runs that are undone after it. */
    earlier?: string[]
    canFree?: boolean
    /** Until it is closed. */
    stays?: boolean
  }
  interface Named {
    kind?: string
    id?: string
    title?: string | null
    name?: string | null
    path?: string
    in_trash?: boolean
    /** The run whose trash it is in. */
    run?: string
    /** What its path belongs to. */
    session?: Subject | null
    file?: Named
  }
  interface Subject extends Named {
    parents?: Named[]
    listed?: boolean
  }
  interface Hit {
    conversation: string | null
    session: Named | null
    in_trash: boolean
    path: string
    name: string | null
    speaker: string | null
    time: string | null
    excerpt: string
    secret?: string
  }
  type Secret = {
    containing?: string
    secrets?: boolean
  }
  interface Search {
    hits: Hit[]
    elsewhere: Hit[]
    looked_for: string[]
    not_searched: Record<string, number>
    warnings: Message[]
  }
  interface Explained extends Named {
    reason: Message
    held_by?: Named[]
  }
  interface Conversation {
    id: string
    title: string | null
    project: string | null
    last_activity: string | null
    subagents: Named[]
    frees: number
    archived: boolean
    pinned: boolean
    scheduled: boolean
    running: boolean
    damaged: boolean
  }
  interface Selectors {
    ids?: string[]
    archived?: boolean
    orphaned_subagents?: boolean
  }
  interface Plan {
    plan: string
    is_empty: boolean
    frees: number
    frees_at_once: number
    keep_seconds: number
    goes: { kind: string; files: number; bytes: number }[]
    expiring: { runs: number; bytes: number }
    /** The conversations whose work it stops. */
    running: Named[]
    /** The damaged logs because of which some files stay. */
    damage: Message[]
    spared: Message[]
    skipped?: Explained[]
    warnings: Message[]
    refusals: Message[]
  }
  interface Gallery {
    images: number
    thumbnails: { bytes: number; webp: string | null }[]
  }
  interface Words {
    speaker: string
    text: string
    time: string | null
  }
  interface Glimpse extends Gallery {
    project: string | null
    first: Words[]
    between: number
    last: Words[]
  }
  interface Archiving {
    done: string[]
    left: { id: string; activity: string[]; text: string }[]
  }
  interface PurgePlan extends Plan {
    conversations: Conversation[]
    written: { path: string; bytes: number }[]
    kept: Explained[]
    more_kept: number
    in_trash: Named[]
    skipped: Explained[]
  }
  interface SweepPlan extends Plan, Gallery {
    young: { files: number; bytes: number }
    put_back: number
  }
  interface EmptyingPlan extends Plan {
    conversations: Named[]
    files: number
    changes: number
  }
  interface RevivalPlan extends Plan {
    repairs: number
    revived: (Named & { images: number })[]
    skipped: Explained[]
  }
  interface Packed extends Named {
    id: string
    project: string | null
    archived: boolean
  }
  interface Arrivals {
    conversations: (Packed & { continued: boolean; stranded: boolean })[]
    tasks_left_out: string[]
  }
  interface ImportPlan extends Plan, Arrivals {
    offered: (Packed & { reason: Message | null })[]
    projects: { origin: string; folder: string; is_here: boolean; likely: string | null }[]
    tasks: string[]
    bytes: number
  }
  interface ShrinkPlan extends Plan {
    keep_turns: number
    conversations: (Conversation & { before: number; after: number; shared: number })[]
    samples: { bytes: number; before: string; after_bytes: number; after: string }[]
    skipped: Explained[]
  }
  interface Match {
    number: number
    excerpt: string
    length: number
    secret: string | null
    places: Named[]
  }
  interface Erased {
    remains: Explained[]
    project_files: string[]
    not_searched: Record<string, number>
  }
  interface RedactionPlan extends Plan, Erased {
    matches: Match[]
    conversations: Conversation[]
    deleted_copies: number
  }
  interface MovePlan extends Plan {
    to: string
    conversations: Named[]
    skipped: Explained[]
  }
  interface RecoveryPlan extends Plan {
    remedies: (Named & { is_copy: boolean; turns: number; lost_turns: number; may_lack_more: boolean })[]
    skipped: Explained[]
  }
  interface LostProject {
    folder: string
    likely: string | null
    conversations: Named[]
  }
  interface Export {
    download: string
    conversations: number
    bytes: number
    skipped: Explained[]
    warnings: Message[]
  }
  interface Receipt {
    run: string
    deleted: string[]
    freed: number
    trashed: number
    until: string | null
    added_files: number
    undone_runs: string[]
    expired_runs: string[]
    has_stopped: boolean
    skipped: Explained[]
    failures: Message[]
  }
  interface Run {
    run: string
    command: string
    state: string
    time: string
    until: string
    due: boolean
    can_be_undone: boolean
    only_added: boolean
    rewrote_logs: boolean
    undone_in_part: boolean
    files: number
    bytes: number
    conversations: { id: string; title: string | null }[]
    is_deletion: boolean
    deleted: Pick<Conversation, 'id' | 'title' | 'project' | 'last_activity' | 'frees'>[]
  }
  interface Broken extends Named {
    faults: { kind: string; name: string; fault: string; repairable: boolean }[]
    is_stuck: boolean
  }
  interface Faults {
    broken: Broken[]
    unopenable: (Message & { has_remedy: boolean })[]
    lost_projects: LostProject[]
  }
  interface Check extends Faults {
    repaired: number
    warnings: Message[]
    failures: Message[]
  }
  interface Step {
    step: string
    bytes: number
    conversations: number
    id?: string
  }
  interface Status {
    version: string
    /** What starts the engine, quoted for a shell. */
    program: string
    /** dsh-gc's own, in the home. */
    folder: string
    lacks: string[]
    off: string[]
    other_dsh: Message | null
    interrupted: string[]
  }
  /** By the keys of `[tidy]`, with periods in seconds and sizes in bytes. */
  type Policy = Record<string, number | string | boolean | null>
  /** The same keys, with values as `config.toml` spells them. */
  type Draft = Record<string, string | boolean>
  interface TidyPlan extends Plan {
    conversations: (Conversation & { action: 'delete' | 'shrink'; rule: string })[]
    /** Then those conversations wait, and `undone` says why. */
    is_held: boolean
    needs_yes: boolean
    undone: Message[]
    /** The refusals, where the rules can be saved in spite of them. */
    standing: Message[]
    garbage: { files: number; bytes: number }
    size: { before: number; after: number; in_the_way: { why: string; conversations: number; bytes: number }[] } | null
    export_to: string | null
  }
  interface Tidied {
    deleted: number
    shrunk: number
    trashed: number
    freed: number
  }
  interface News extends Tidied {
    runs: string[]
    /** Those of them that can be undone, the latest first. */
    undo: string[]
  }
  interface Schedule {
    due: number | null
    is_held_up: boolean
    last: (Tidied & { run: string; time: string }) | null
    news: News | null
  }
  /** With which dsh-gc ends. All but `value` and `error` is for the host half to remember. */
  interface LastLine {
    value?: any
    error?: Message
    extent?: string[]
    suspects?: unknown
    schedule?: Schedule | null
    must_end?: boolean
  }
  interface Overview extends Faults {
    policy: Policy
    schedule: Schedule
    home: string
    bytes: number
    outside_bytes: number
    free: number
    /** Whether some faults are known only from a check of every byte. */
    read_data: boolean
    parts: Record<string, number>
    steps: Step[]
    conversations: Conversation[]
    trash: Run[]
    warnings: Message[]
    refusals: Message[]
  }
}
