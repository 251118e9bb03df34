AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE $(CORE_CFLAGS) $(SECCOMP_CFLAGS) \
	-DBINDIR='"$(bindir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"' -DSYSCONFDIR='"$(sysconfdir)"' \
	-DLOCALSTATEDIR='"$(localstatedir)"' -DRUNSTATEDIR='"$(runstatedir)"'
AM_CFLAGS = -std=gnu11 -fPIC $(WARNINGS) -Wmissing-prototypes $(HARDENING_CFLAGS) $(SANITIZERS)
AM_CXXFLAGS = -fPIC $(WARNINGS) $(HARDENING_CFLAGS)
AM_LDFLAGS = -pie -pthread $(HARDENING_LDFLAGS) $(SANITIZERS)

# Archives, so that each program takes only the files that it uses.
noinst_LIBRARIES = libcore.a libos.a librunner.a libservice.a
GATE_LIBS = libos.a libcore.a $(CORE_LIBS) $(SECCOMP_LIBS)

libcore_a_SOURCES = \
	core/advisory.c core/advisory.h core/advisory_build.c core/apt.c core/apt_order.c core/arena.c core/arena.h \
	core/conf.c core/conf.h core/date.c core/date.h core/decision.c core/decision.h core/digest.c core/digest.h \
	core/ecosystem.c core/ecosystem.h core/foreign_managers.c core/git.c core/git.h core/import_names.c core/ini.c \
	core/ini.h core/json.c core/json.h core/json_read.c core/json_read.h core/lockfile.h core/lockfile_npm.c \
	core/lockfile_python.c core/lookalike.c core/lookalike.h core/marker.c core/marker.h core/npm.c \
	core/npm_options.c core/npm_order.c core/npm_spec.c core/options.c core/options.h core/order.c core/order.h \
	core/pattern.c core/pattern.h core/pep440.c core/pep440.h core/pip.c core/pip_order.c core/pip_spec.c \
	core/plan.c core/plan.h core/policy.c core/policy.h core/popular_import.c core/record.c core/record.h \
	core/release.c core/release.h core/requirements.c core/requirements.h core/semver.c core/semver.h core/shell.c \
	core/shell.h core/step.c core/step.h core/step_env.c core/strv.c core/subject.c core/table.c core/table.h \
	core/text.c core/text.h core/url.c core/url.h core/uv.c core/verdict.c core/verdict.h
libos_a_SOURCES = \
	os/accounts.c os/accounts.h os/apt_sources.c os/apt_sources.h os/builder.c os/builder.h os/bundle.c \
	os/bundle.h os/client.c os/client.h os/daemon.c os/daemon.h os/file.c os/file.h os/journal.c os/journal.h \
	os/layout.c os/layout.h os/network.c os/network.h os/program.c os/program.h os/quota.c os/quota.h os/rules.c \
	os/rules.h os/sandbox.c os/sandbox.h os/sandbox_calls.c os/sandbox_files.c os/spawn.c os/spawn.h os/system.c \
	os/system.h os/tree.c os/tree.h os/trusted.c os/trusted.h os/user.c os/user.h os/warden.c os/warden.h \
	os/wire.c os/wire.h
librunner_a_SOURCES = \
	runner/apt.c runner/apt.h runner/apt_facts.c runner/apt_guard.c runner/apt_guard.h runner/apt_hook.c \
	runner/apt_lists.c runner/caller.c runner/caller.h runner/decide.c runner/decide.h runner/foreign.c \
	runner/foreign.h runner/job.c runner/job.h runner/manager.c runner/manager.h runner/npm.c runner/npm_config.c \
	runner/npm_config.h runner/npm_project.c runner/npm_project.h runner/pip.c runner/protocol.h runner/python.c \
	runner/python.h runner/registry.c runner/registry.h runner/root/changes.c runner/root/changes.h \
	runner/root/commit.c runner/root/commit.h runner/root/install.h runner/root/npm_homes.c \
	runner/root/npm_install.c runner/root/npm_place.c runner/root/npm_scripts.c runner/root/npm_staged.c \
	runner/root/npm_staged.h runner/root/pip_inspect.c runner/root/pip_install.c runner/root/pip_installed.c \
	runner/root/pip_installed.h runner/root/pip_modules.c runner/root/pip_place.c runner/root/pip_record.c \
	runner/root/pip_record.h runner/root/pip_staged.c runner/root/pip_staged.h runner/root/pip_target.c \
	runner/root/pip_target.h runner/root/pip_wheels.c runner/root/pip_wheels.h runner/root/places.c \
	runner/root/places.h runner/root/recover.c runner/root/recover.h runner/root/stage.c runner/root/stage.h \
	runner/root/staged.c runner/root/staged.h runner/root/work.c runner/root/work.h runner/scripts.c \
	runner/scripts.h runner/supervise.c runner/uv.c runner/uv.h runner/uv_project.c
libservice_a_SOURCES = \
	service/ahead.c service/ahead.h service/blob.c service/blob.h service/companions.c service/confine.c \
	service/confine.h service/control.c service/control.h service/feed.c service/feed.h service/feed_osv.c \
	service/feed_popular.c service/feed_protocol.h service/feed_tar.c service/fetch.c service/fetch.h \
	service/fetch_loop.c service/html.c service/html.h service/http.c service/http.h service/index.c \
	service/index.h service/judge.c service/judge.h service/judge_apt.c service/npm_contents.c \
	service/npm_contents.h service/npm_index.c service/npm_manifest.c service/npm_manifest.h service/npm_project.c \
	service/peer.c service/pending.c service/pending.h service/pip_index.c service/pip_project.c \
	service/prefetch.c service/probe.c service/probe.h service/project.c service/project.h service/proxy.c \
	service/report.c service/run.c service/run.h service/screen.c service/screen.h service/ship.c service/ship.h \
	service/snapshot.c service/snapshot.h service/staging.c service/staging.h service/tarball.c service/tarball.h \
	service/thread.c service/thread.h service/view.c service/view.h service/wheel.c service/wheel.h \
	service/wheel_shape.c service/wheel_shape.h service/zip.c \
	service/zip.h

# The assembler reads it in.
runner/root/pip_target.$(OBJEXT): runner/root/stage_helper.py

bin_PROGRAMS = pkgwicket
pkgwicket_SOURCES = \
	cli/api.c cli/api.h cli/bake.c cli/check.c cli/command.h cli/decide.c cli/discover.c cli/discover.h \
	cli/doctor.c cli/doctor.h cli/doctor_doors.c cli/door_bundle.c cli/door_bundle.h cli/door_managers.c \
	cli/door_managers.h cli/door_sudo.c cli/door_sudo.h cli/edits.c cli/edits.h cli/env.c cli/exec.c cli/feed.c \
	cli/feed_import.c cli/feed_import.h cli/help.c cli/hosts.c cli/inject.c cli/inject_place.c cli/inject_place.h \
	cli/install.c cli/log.c cli/main.c cli/manager_files.c cli/manager_files.h cli/mcp.c cli/mcp_tools.c \
	cli/mcp_tools.h cli/policy.c cli/popular.c cli/records.c cli/records.h cli/rpc.c cli/rpc.h cli/rpc_methods.c \
	cli/rpc_params.c cli/run.c cli/setup.c cli/start.c cli/version.c cli/wrapper.c
pkgwicket_LDADD = librunner.a $(GATE_LIBS)

pkglibexec_PROGRAMS = pkgwicket.so pkgwicket-run pkgwicketd pkgwicket-apt pkgwicket-toml

pkgwicket_so_SOURCES = plugin/gate.c plugin/gate.h plugin/plugin.c plugin/sudoers.c plugin/sudoers.h
pkgwicket_so_LDFLAGS = -shared -Wl,--version-script=$(srcdir)/plugin/exports.map $(HARDENING_LDFLAGS) $(SANITIZERS)
pkgwicket_so_LDADD = $(GATE_LIBS)

pkgwicket_run_SOURCES = runner/main.c
pkgwicket_run_LDADD = librunner.a $(GATE_LIBS)

pkgwicketd_SOURCES = service/main.c
pkgwicketd_LDADD = libservice.a $(GATE_LIBS) $(SERVICE_LIBS)

pkgwicket_apt_SOURCES = shim/apt.cc shim/apt.h shim/apt_main.c
pkgwicket_apt_LDADD = $(GATE_LIBS) $(APT_LIBS)

pkgwicket_toml_SOURCES = shim/toml.cc

include packaging/bundle.am

policydir = $(sysconfdir)/pkgwicket/policy.d
dist_policy_DATA = policy.d/00-default.conf
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = packaging/completion/pkgwicket
man_MANS = pkgwicket-policy.5
CLEANFILES = $(man_MANS)

EXTRA_DIST = build-aux/configure LICENSE README.md SECURITY.md docs packaging plugin/exports.map \
	runner/root/stage_helper.py

pkgwicket-policy.5: docs/policy.md packaging/policy-man.awk
	$(AM_V_GEN)$(AWK) -v version='$(PACKAGE_VERSION)' -f $(srcdir)/packaging/policy-man.awk $(srcdir)/docs/policy.md >$@

WRAPPERS = pip pip3 pip-compile npm npx uv uvx

# The links are relative, so that the tree can be moved.
install-exec-hook:
	$(MKDIR_P) '$(DESTDIR)$(pkglibexecdir)/wrappers'
	for name in apt-hook script-shell $(WRAPPERS:%=wrappers/%); do \
	  ln -sfr '$(DESTDIR)$(bindir)/pkgwicket' '$(DESTDIR)$(pkglibexecdir)'/$$name || exit; \
	done

# A subcommand's man page is its --help, so the two cannot differ.
install-data-local: pkgwicket
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1'
	./pkgwicket help --man >'$(DESTDIR)$(mandir)/man1/pkgwicket.1'
	for name in $$(./pkgwicket help --words | grep -v '^-'); do \
	  ./pkgwicket help --man $$name >'$(DESTDIR)$(mandir)/man1'/pkgwicket-$$name.1 || exit; \
	done

uninstall-local:
	rm -f '$(DESTDIR)$(mandir)'/man1/pkgwicket*.1
	for name in apt-hook script-shell $(WRAPPERS:%=wrappers/%); do rm -f '$(DESTDIR)$(pkglibexecdir)'/$$name; done

include tests/unit/unit.am
