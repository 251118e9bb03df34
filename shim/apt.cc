#include "shim/apt.h"

#include <apt-pkg/algorithms.h>
#include <apt-pkg/cachefile.h>
#include <apt-pkg/configuration.h>
#include <apt-pkg/error.h>
#include <apt-pkg/indexfile.h>
#include <apt-pkg/init.h>
#include <apt-pkg/pkgrecords.h>
#include <apt-pkg/pkgsystem.h>
#include <apt-pkg/sourcelist.h>
#include <apt-pkg/upgrade.h>
#include <apt-pkg/versionmatch.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace
{

const char *const *distribution_origins;

struct session {
    const apt_listener *listener;
    pkgCacheFile cache;
    std::unique_ptr<pkgRecords> records;
};

bool
fail(const apt_listener *listener, std::string message)
{
    for (std::string next; !_error->empty();)
        if (_error->PopMessage(next) && message.empty())
            message = next;
    listener->failure(listener->context, message.c_str());
    return false;
}

template <typename Work>
bool
guarded(const apt_listener *listener, Work work)
{
    try {
        return work() || fail(listener, "");
    } catch (const std::exception &e) {
        listener->failure(listener->context, e.what());
        return false;
    }
}

bool
is_distribution(const char *origin)
{
    for (const char *const *each = distribution_origins; origin && *each; each++)
        if (std::string(origin) == *each || std::string(origin).rfind(std::string(*each) + " ", 0) == 0)
            return true;
    return false;
}

void
report_removal(session &s, const pkgCache::PkgIterator &package)
{
    apt_change change = {};
    change.name = package.Name();
    change.arch = package.Arch();
    change.remove = true;
    change.essential =
        package->CurrentVer != nullptr && (package->Flags & (pkgCache::Flag::Essential | pkgCache::Flag::Important));
    s.listener->change(s.listener->context, &change);
}

/* Reading a record means unpacking its list, so that is done only where it is needed. */
void
report_version(session &s, const pkgCache::VerIterator &version, bool with_digest)
{
    apt_change change = {};
    pkgCache::VerFileIterator from;
    for (auto file = version.FileList(); !file.end() && !change.distribution; ++file) {
        if (file.File().Flagged(pkgCache::Flag::NotSource))
            continue;
        change.distribution = is_distribution(file.File().Origin());
        if (!change.known || change.distribution)
            from = file;
        change.known = true;
    }
    std::string uri, sha256;
    pkgIndexFile *index = nullptr;
    if (change.known && (with_digest || !change.distribution) &&
        s.cache.GetSourceList()->FindIndex(from.File(), index)) {
        if (!s.records)
            s.records = std::make_unique<pkgRecords>(*s.cache.GetPkgCache());
        pkgRecords::Parser &record = s.records->Lookup(from);
        uri = index->ArchiveURI(record.FileName());
        sha256 = record.RecordField("SHA256");
    }
    change.name = version.ParentPkg().Name();
    change.arch = version.ParentPkg().Arch();
    change.version = version.VerStr();
    change.uri = uri.c_str();
    change.sha256 = sha256.c_str();
    s.listener->change(s.listener->context, &change);
}

pkgCache::VerIterator
unknown(session &s, const std::string &typed, const char *problem, const std::set<std::string> &choices)
{
    std::string detail;
    for (const std::string &choice : choices)
        detail += (detail.empty() ? "" : ", ") + choice;
    s.listener->unknown(s.listener->context, typed.c_str(), problem, detail.c_str());
    return {};
}

pkgCache::VerIterator
provider(session &s, const std::string &typed, const pkgCache::PkgIterator &package)
{
    pkgCache::VerIterator found;
    std::set<std::string> names;
    for (auto provides = package.ProvidesList(); !provides.end(); ++provides) {
        if (s.cache->GetCandidateVersion(provides.OwnerPkg()) != provides.OwnerVer())
            continue;
        if (names.insert(provides.OwnerPkg().Name()).second || provides.OwnerPkg()->Arch == package->Arch)
            found = provides.OwnerVer();
    }
    return names.size() == 1 ? found : unknown(s, typed, names.empty() ? "missing" : "virtual", names);
}

/* Only a literal name counts: apt's other readings of a word (regex, task, a final '-') are never tried. */
pkgCache::PkgIterator
literal(session &s, const std::string &typed)
{
    const std::string name = typed.substr(0, typed.find_first_of("=/"));
    pkgCache::GrpIterator group = s.cache.GetPkgCache()->FindGrp(name);
    return group.end() ? s.cache.GetPkgCache()->FindPkg(name) : group.FindPreferredPkg();
}

pkgCache::VerIterator
choose(session &s, const std::string &typed, const pkgCache::PkgIterator &package)
{
    const size_t mark = typed.find_first_of("=/");
    pkgCache::VerIterator version = s.cache->GetCandidateVersion(package);
    if (package.VersionList().end() || (mark == std::string::npos && version.end()))
        return provider(s, typed, package);
    if (mark != std::string::npos)
        version = pkgVersionMatch(typed.substr(mark + 1),
                                  typed[mark] == '=' ? pkgVersionMatch::Version : pkgVersionMatch::Release)
                      .Find(package);
    if (!version.end())
        return version;
    std::set<std::string> versions;
    for (auto each = package.VersionList(); !each.end(); ++each)
        versions.insert(each.VerStr());
    return unknown(s, typed, "version", versions);
}

void
mark(session &s, pkgProblemResolver &resolver, bool removing, const char *const *names)
{
    const pkgDepCache::ActionGroup group(*s.cache);
    std::vector<pkgCache::PkgIterator> wanted;
    for (; *names; names++) {
        pkgCache::PkgIterator package = literal(s, *names);
        if (package.end()) {
            unknown(s, *names, "missing", {});
        } else if (removing) {
            resolver.Clear(package);
            resolver.Protect(package);
            resolver.Remove(package);
            s.cache->MarkDelete(package, false);
        } else if (const pkgCache::VerIterator version = choose(s, *names, package); !version.end()) {
            package = version.ParentPkg();
            if (package->CurrentVer != nullptr ? !_config->FindB("APT::Get::Upgrade", true)
                                               : _config->FindB("APT::Get::Only-Upgrade"))
                continue;
            s.cache->SetCandidateVersion(version);
            resolver.Clear(package);
            resolver.Protect(package);
            s.cache->MarkInstall(package, false);
            wanted.push_back(package);
        }
    }
    for (const pkgCache::PkgIterator &package : wanted)
        s.cache->MarkInstall(package, true);
}

bool
plan(session &s, const std::string &verb, const char *const *names)
{
    if (!s.cache.Open(nullptr, false))
        return false;
    pkgProblemResolver resolver(s.cache);
    mark(s, resolver, verb == "remove" || verb == "purge" || verb == "autoremove", names);
    bool solved = s.cache->BrokenCount() == 0 || resolver.Resolve(true);
    if (solved && verb == "dist-upgrade")
        solved = APT::Upgrade::Upgrade(*s.cache, APT::Upgrade::ALLOW_EVERYTHING);
    else if (solved && verb == "upgrade")
        solved = APT::Upgrade::Upgrade(
            *s.cache,
            APT::Upgrade::FORBID_REMOVE_PACKAGES |
                (_config->FindB("APT::Get::Upgrade-Allow-New") ? 0 : APT::Upgrade::FORBID_INSTALL_NEW_PACKAGES));

    /* Without a solution apt-get says why, and installs nothing; but it is best to name a removal that would be
     * refused. */
    const bool sweep = verb == "autoremove" || _config->FindB("APT::Get::AutomaticRemove");
    for (auto package = s.cache->PkgBegin(); !package.end(); ++package) {
        pkgDepCache::StateCache &state = s.cache[package];
        if (package->CurrentVer != nullptr && (state.Delete() || (sweep && state.Garbage)))
            report_removal(s, package);
        else if (state.Install() && solved)
            report_version(s, state.InstVerIter(s.cache), false);
    }
    return true;
}

void
describe(session &s, const std::string &item)
{
    const size_t start = item.find_first_not_of("-!"), equals = item.find('=');
    const pkgCache::PkgIterator package = s.cache.GetPkgCache()->FindPkg(item.substr(start, equals - start));
    if (package.end())
        return;
    if (item[0] == '-') {
        report_removal(s, package);
        return;
    }
    for (auto version = package.VersionList(); !version.end(); ++version)
        if (item.substr(equals + 1) == version.VerStr())
            report_version(s, version, item[0] == '!');
}

} // namespace

bool
apt_start(const char *const *settings, const char *const *origins, const struct apt_listener *listener)
{
    distribution_origins = origins;
    return guarded(listener, [&] {
        if (!pkgInitConfig(*_config))
            return false;
        for (; *settings; settings++) {
            const std::string setting = *settings;
            _config->Set(setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1));
        }
        return pkgInitSystem(*_config, _system);
    });
}

bool
apt_plan(const char *verb, const char *const *names, const struct apt_listener *listener)
{
    return guarded(listener, [&] {
        session s = { listener, {}, {} };
        return plan(s, verb, names);
    });
}

bool
apt_describe(const char *const *items, const struct apt_listener *listener)
{
    return guarded(listener, [&] {
        session s = { listener, {}, {} };
        if (!s.cache.BuildCaches(nullptr, false) || !s.cache.BuildSourceList())
            return false;
        for (; *items; items++)
            describe(s, *items);
        return true;
    });
}
