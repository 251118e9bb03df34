#include "manager/pip/setup/no_proxy.h"

#include "cli/setup/kit/edits.h"
#include "lib/state/layout.h"

#define FILES "/etc/python3*/sitecustomize.py"

static const char lines[] =
    "\n"
    "# pkgwicket: pip must not ask a proxy for the gate. `pkgwicket disable` removes these lines.\n"
    "import os, sys\n"
    "if any(os.environ.get(name) for name in (\"http_proxy\", \"HTTP_PROXY\", \"all_proxy\", \"ALL_PROXY\")):\n"
    "    if any(os.path.basename(word).startswith((\"pip\", \"-mpip\")) for word in getattr(sys, \"orig_argv\", [\"\", "
    "\"pip\"])[1:5]):\n"
    "        _hosts = os.environ.get(\"no_proxy\") or os.environ.get(\"NO_PROXY\") or \"\"\n"
    "        if _hosts != \"*\":\n"
    "            os.environ[\"no_proxy\"] = (_hosts + \",127.0.0.1\").lstrip(\",\")\n";

static const char *
without_lines(struct arena *a, const char *text)
{
    return text_replace(a, text, lines, "");
}

bool
pip_no_proxy_add(struct arena *a, struct error *error)
{
    strv files = file_glob(a, FILES);
    EACH (file, files) {
        const char *text = file_text(a, *file);
        if (!text)
            continue;
        if (!edits_rewrite(*file, text_format(a, "%s%s", without_lines(a, text), lines), without_lines, error))
            return false;
    }
    return true;
}

bool
pip_no_proxy_remove(struct arena *a, struct error *error)
{
    if (layout()->private_state)
        return true;

    strv files = file_glob(a, FILES);
    EACH (file, files) {
        bool has_lines = strstr(text_or(file_text(a, *file), ""), lines) != NULL;
        if (has_lines && !edits_undo(*file, without_lines, error))
            return false;
    }
    return true;
}
