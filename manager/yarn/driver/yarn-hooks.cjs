// Node loads this before yarn, and yarn 2 and later load it again as a plugin: see hooks.h. Every Node that yarn starts
// loads it too, and there it does nothing unless that is another yarn.
'use strict'
const fs = require('fs')
const path = require('path')

const INSTALL_EVENTS = ['preinstall', 'install', 'postinstall']
const GIT_HOSTS = /^((codeload\.|api\.)?github\.com|raw\.githubusercontent\.com|gitlab\.com|bitbucket\.org)$/

let gate // the description of the run, once the hooks are in place
let send // Node's own http.request
let agent
let configuration // of yarn 2 and later
const cleared = new Set() // NAME@VERSION or URL, of what has been judged
const fromRegistry = new Map() // by name: is every package of that name the registry's own?

const tell = (event) => fs.appendFileSync(gate.events, `${JSON.stringify(event)}\n`)
const variables = (list) => Object.fromEntries(list.map((entry) => entry.split(/=(.*)/s, 2)))
const withoutFragment = (url) => url.replace(/#.*/, '')
const noteOrigin = (name, isRegistrys) => fromRegistry.set(name, isRegistrys && fromRegistry.get(name) !== false)

function realPath(file) {
  try {
    return fs.realpathSync(file)
  } catch (error) {
    return file
  }
}

// The index

function releaseAt(url) {
  const found = /\/((?:@[^/]+\/)?([^/]+))\/-\/(?:@[^/]+\/)?\2-([^/]+)\.tgz$/.exec(url.replace(/%2f/gi, '/'))
  return found && { name: found[1].replace(/^%40/, '@'), version: found[3] }
}

function documentUrl(name) {
  const scope = variables(gate.scopes)[`${name.split('/')[0]}:registry`]
  return (scope || `${gate.url}npm/`) + name.replace('/', '%2f')
}

const tarballUrl = (url) => `${gate.url}tarball/${encodeURIComponent(url)}`
const repositoryUrl = (url) => `${gate.url}git/npm/${url}`

function isApproved(repository) {
  const plain = withoutFragment(repository).replace(/^git\+/, '')
  return gate.recordsOnly || gate.repositories.includes(plain)
}

// yarn 1 reads the repositories of the big hosts over HTTPS.
function routeToGitHost(url) {
  const host = url.hostname.replace(/.*github.*/, 'github.com')
  const [owner, name = ''] = url.pathname.replace(/^\/(repos\/)?/, '').split('/')
  const repository = `https://${host}/${owner}/${name.replace(/\.git$/, '')}.git`
  return isApproved(repository) ? null : repositoryUrl(repository)
}

// yarn 1 accepts JSON for a tarball too, and names one encoding only there. Later versions send no such sign.
function isDocument(url, headers) {
  if (!configuration) return /json/.test(headers.accept) && headers['accept-encoding'] !== 'gzip'
  const settings = [configuration, ...configuration.get('npmScopes').values()]
  const above = new URL('.', url).href
  return settings.some((each) => new URL(each.get('npmRegistryServer').replace(/\/*$/, '/')).href === above)
}

// The URL at the gate that stands for URL; null if the request is for no package.
function route(url, headers) {
  if (url.href.startsWith(gate.url)) return null
  if (/(^|\.)yarnpkg\.com$/.test(url.hostname) && /^\/(latest-version|tags)$/.test(url.pathname)) return null
  const isFile = /\/packages\//.test(url.pathname) || (url.hostname === 'github.com' && /gz$/.test(url.pathname))
  if (GIT_HOSTS.test(url.hostname) && !isFile && !cleared.has(url.href)) return routeToGitHost(url)

  if (!isDocument(url, headers)) return tarballUrl(url.href)
  return documentUrl(/(@[^/]+\/)?[^/]*$/.exec(decodeURIComponent(url.pathname))[0])
}

function targetOf(protocol, args) {
  if (typeof args[0] === 'string' || args[0] instanceof URL) return new URL(args[0])
  const { uri, hostname, host, port, path: rest } = args[0]
  if (uri) return new URL(uri.href) // with a proxy, the other members name that
  return new URL(`${protocol}//${hostname || host}${port ? `:${port}` : ''}${rest || '/'}`)
}

function rerouteRequests(client, protocol) {
  const request = client.request
  const sentBack = new Set() // in record mode, the URLs that the gate leaves to yarn
  client.request = (...args) => {
    const options = args.find((arg) => typeof arg === 'object' && !(arg instanceof URL)) || {}
    const method = (options.method || 'GET').toUpperCase()
    if (method !== 'GET' && method !== 'HEAD') return request(...args)

    const url = targetOf(protocol, args)
    url.hash = ''
    const given = Object.entries(options.headers || {}).map(([name, value]) => [name.toLowerCase(), value])
    const headers = Object.fromEntries(given.filter(([name]) => !/^host$|authorization$/.test(name)))
    const atGate = sentBack.has(url.href) ? null : route(url, headers)
    if (!atGate) return request(...args)

    const rerouted = send(atGate, { method, headers, agent }, args.find((arg) => typeof arg === 'function'))
    return rerouted.prependListener('response', ({ statusCode, socket }) => {
      socket.authorized = true // yarn 1 asks that of what it takes for HTTPS
      if (statusCode === 200) cleared.add(url.href)
      if (statusCode === 307 && gate.recordsOnly) sentBack.add(url.href)
    })
  }
}

// The cache

function ask(url, method) {
  return new Promise((resolve, reject) => {
    const request = send(url, { method, agent }, (answer) => {
      answer.resume()
      if (answer.statusCode < 400) resolve()
      else reject(new Error(answer.statusMessage))
    })
    request.on('error', reject).end()
  })
}

// Each of these rejects what the gate stops. The gate tells why when yarn has ended.

async function admitRelease({ name, version }) {
  if (!cleared.has(`${name}@${version}`)) await ask(`${documentUrl(name)}/${version}`, 'HEAD')
}

async function admitUrl(url) {
  const release = releaseAt(url)
  if (cleared.has(url)) return
  if (release) return admitRelease(release)
  const atGate = route(new URL(url), {})
  if (atGate) await ask(atGate, 'GET')
}

async function admitRepository(url) {
  if (!isApproved(url)) await ask(repositoryUrl(withoutFragment(url).replace(/^git\+/, '')), 'GET')
}

// yarn 1 reads this of every package before it installs it, wherever it has got it from.
async function admitCached(metadata) {
  const { manifest = {}, remote = {} } = JSON.parse(metadata)
  const source = withoutFragment(remote.reference || '')
  const release = releaseAt(source)
  noteOrigin(manifest.name, Boolean(release) && release.name === manifest.name)
  if (remote.type === 'git') await admitRepository(source)
  else if (/^https?:/.test(source)) await admitUrl(source)
}

// With the gate as its registry, yarn 1 would no longer write its own default's host into the lockfile.
const withoutGate = (npmrc) => npmrc.split('\n').filter((line) => !line.includes(gate.mark)).join('\n')

function watchClassicFiles() {
  const readFile = fs.readFile
  fs.readFile = Object.assign((file, ...rest) => {
    if (typeof file !== 'string' || !/(\/\.yarn-metadata\.json|npmrc)$/.test(file)) return readFile(file, ...rest)
    const done = rest.pop()
    return readFile(file, ...rest, (error, content) => {
      if (error) done(error)
      else if (!file.endsWith('npmrc')) admitCached(content).then(() => done(null, content), done)
      else done(null, typeof content === 'string' ? withoutGate(content) : content)
    })
  }, readFile)
}

function admitLocator(name, reference) {
  const [, version, archive] = /^npm:([^:]+)(?:::.*__archiveUrl=([^&]+))?/.exec(reference) || []
  if (archive) return admitUrl(decodeURIComponent(archive))
  if (version) return admitRelease({ name, version })
  if (/^(patch|file|exec):/.test(reference)) return undefined
  if (/[#&]commit=/.test(reference)) return admitRepository(reference)
  return /^https?:/.test(reference) ? admitUrl(withoutFragment(reference)) : undefined
}

function watchModernCache({ Cache, structUtils }) {
  const fetch = Cache.prototype.fetchPackageFromCache
  Cache.prototype.fetchPackageFromCache = async function (locator, checksum, options) {
    const name = structUtils.stringifyIdent(locator)
    noteOrigin(name, /^(npm|patch):/.test(locator.reference))

    let isFetched = false
    const loader = () => {
      isFetched = true
      return options.loader()
    }
    const fetched = await fetch.call(this, locator, checksum, { ...options, loader })
    const isLeftOut = options.mockedPackages && options.mockedPackages.has(locator.locatorHash)
    if (!isFetched && !isLeftOut) await admitLocator(name, locator.reference)
    return fetched
  }
}

// Scripts

// What the script shell goes by, under npm's names.
function scriptVariables(env, directory, rebuild) {
  const name = env.npm_package_name
  return {
    ...env,
    npm_package_json: path.join(realPath(directory), 'package.json'),
    npm_package_resolved: fromRegistry.get(name) ? `${gate.url}npm/${name}/-/` : 'elsewhere',
    npm_config_local_prefix: gate.root || env.INIT_CWD,
    PKGWICKET_SCRIPT_REBUILD: rebuild,
  }
}

function classicScript(options) {
  const env = scriptVariables(options.env, options.cwd, 'yarn install --force')
  // yarn hands its default on, to an npm that would otherwise find the gate.
  if (/\.yarnpkg\.com\/?$/.test(env.npm_config_registry)) delete env.npm_config_registry

  // With --modules-folder, a dependency is in no node_modules.
  const ending = `/${env.npm_package_name}`
  const isDependency = options.stdio !== 'inherit' && fromRegistry.has(env.npm_package_name)
  if (isDependency && options.cwd.endsWith(ending)) env.PKGWICKET_SCRIPT_TREE = options.cwd.slice(0, -ending.length)
  return { ...options, env, shell: options.stdio === 'inherit' ? options.shell : gate.scriptShell }
}

function modernScriptVariables(env, directory) {
  const maps = ['.pnp.cjs', '.pnp.js', '.pnp.loader.mjs', '.pnp.data.json']
  const loaders = (env.NODE_OPTIONS || '').match(/--(require|experimental-loader) ("[^"]*\.pnp\.[^"]*"|\S*\.pnp\.\S*)/g)
  const folders = ['cacheFolder', 'pnpUnpluggedFolder'].map((key) => configuration.get(key))
  const dependencies = loaders ? [...maps.map((name) => path.join(configuration.projectCwd, name)), ...folders] : []
  return {
    ...scriptVariables(env, directory, `yarn rebuild ${env.npm_package_name}`),
    npm_execpath: realPath(process.argv[1]),
    npm_node_execpath: process.execPath,
    PKGWICKET_SCRIPT_READS: [env.BERRY_BIN_FOLDER, ...dependencies].join('\n'),
    PKGWICKET_SCRIPT_NODE_OPTIONS: (loaders || []).join(' '),
  }
}

// For a binding.gyp without an install script, yarn calls no hook.
function isImpliedBuild(file, args, env) {
  return configuration && file === 'node-gyp' && args[0] === 'rebuild' && /\/node_modules\//.test(env.npm_package_json)
}

const isUnapprovedRemote = (word) => /^([a-z+]+:\/\/|git@)/.test(word) && !isApproved(word)

function watchProcesses(processes) {
  const spawn = processes.spawn
  processes.spawn = (file, args, options) => {
    if (!Array.isArray(args) || !options) return spawn(file, args, options)
    const env = options.env || process.env
    if (options.shell && options.cwd && env.npm_lifecycle_event) return spawn(file, args, classicScript(options))

    if (isImpliedBuild(file, args, env)) {
      const build = modernScriptVariables({ ...env, npm_lifecycle_event: 'install' }, options.cwd)
      return spawn(gate.scriptShell, ['-c', 'node-gyp rebuild'], { ...options, env: build })
    }
    const isScripts = env.BERRY_BIN_FOLDER !== process.env.BERRY_BIN_FOLDER
    if (path.basename(file) === 'git' && !isScripts && args.some(isUnapprovedRemote)) {
      return spawn(file, args, { ...options, env: { ...env, ...variables(gate.gitVariables) } })
    }
    return spawn(file, args, options)
  }
}

// Starting

function start() {
  if (gate) return true
  const description = process.env.PKGWICKET_YARN
  if (!description || !fs.existsSync(description)) return false // the run has ended
  gate = JSON.parse(fs.readFileSync(description, 'utf8'))
  gate.cleared.forEach((key) => cleared.add(key))

  const http = require('http')
  send = http.request
  agent = new http.Agent({ keepAlive: true, maxSockets: 16 })
  rerouteRequests(http, 'http:')
  rerouteRequests(require('https'), 'https:')
  watchClassicFiles()
  watchProcesses(require('child_process'))
  for (const name of Object.keys(process.env)) {
    if (/^(npm_config|yarn)_registry$/i.test(name) && process.env[name].includes(gate.mark)) delete process.env[name]
  }
  tell({ started: true })
  return true
}

function isYarn(script) {
  if (/^(yarn(pkg)?(-\d.*)?|corepack)(\.c?js)?$/.test(path.basename(script))) return true
  const description = process.env.PKGWICKET_YARN
  if (!process.env.YARN_IGNORE_PATH || !description || !fs.existsSync(description)) return false
  return JSON.parse(fs.readFileSync(description, 'utf8')).ownPath === realPath(script)
}

// yarn prints these on standard output, which the gate does not see.
function watchErrors({ StreamReport }) {
  const report = StreamReport.prototype.reportError
  StreamReport.prototype.reportError = function (code, text) {
    const plain = text.replace(/\x1b\[[\d;]*m/g, '')
    const [, name, range] = /^(\S+?)@npm:(.*): (No candidates found|Registry failed to return)/.exec(plain) || []
    if (name) tell({ unsatisfied: /^.+@/.test(range) ? range : `${name}@${range}` })
    return report.call(this, code, text)
  }
}

function watchConfiguration({ Project }) {
  const find = Project.find
  Project.find = function (given, ...rest) {
    configuration = given
    return find.call(this, given, ...rest)
  }
}

function modernHooks(core) {
  return {
    async wrapScriptExecution(executor, project, locator, event, { script, cwd, env, stdin, stdout, stderr }) {
      const stored = project.storedPackages.get(locator.locatorHash)
      const isOwn = project.tryWorkspaceByLocator(locator) || (stored && stored.linkType === 'SOFT')
      if (isOwn || !INSTALL_EVENTS.includes(event)) return executor

      const end = core.execUtils.EndStrategy.Never
      const options = { cwd, env: modernScriptVariables(env, cwd), stdin, stdout, stderr, end }
      return async () => (await core.execUtils.pipevp(gate.scriptShell, ['-c', script], options)).code
    },

    // The gate looks at the command's own project by itself. That of `yarn dlx` is gone by then.
    afterAllInstalled(project) {
      if (realPath(project.cwd) === gate.root) return
      for (const each of project.storedPackages.values()) {
        const isLeftOut = project.disabledLocators && project.disabledLocators.has(each.locatorHash)
        if (!each.reference.startsWith('npm:') || isLeftOut) continue
        tell({ project: project.cwd, name: core.structUtils.stringifyIdent(each), version: each.version })
      }
    },
  }
}

let plugin
module.exports = {
  name: 'pkgwicket',
  factory(requireFromYarn) {
    if (plugin || !start()) return plugin || {}
    const core = requireFromYarn('@yarnpkg/core')
    watchModernCache(core)
    watchErrors(core)
    watchConfiguration(core)
    plugin = { hooks: modernHooks(core) }
    return plugin
  },
}

if (process.argv[1] && isYarn(process.argv[1])) start()
