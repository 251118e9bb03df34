"""What a guest needs to run the package that `./dev sanitized` builds, and the reports of the sanitizers."""

import os
import subprocess

WANTED = "PKGWICKET_SANITIZED" in os.environ
REPORTS = "/var/tmp/sanitizers"
THREAD_REPORTS = "/var/cache/pkgwicket/service"  # of `./dev threads`; see threads.c

# The gate builds its children's environments from empty, so no variable would reach them.
OPTIONS = f"""
const char *__asan_default_options(void) {{ return "detect_leaks=0:verify_asan_link_order=0:log_path={REPORTS}/a"; }}
const char *__ubsan_default_options(void) {{ return "print_stacktrace=1:log_path={REPORTS}/ub"; }}
"""


def add(guest):
    guest.root("apt-get update -qq && apt-get install -y -qq libasan8 libubsan1 && rm -r /var/lib/apt/lists/*")
    guest.root(f"mkdir -m 1777 {REPORTS}")
    compile_library = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", guest.path("/usr/lib/sanitizer-options.so")]
    subprocess.run(compile_library, input=OPTIONS, text=True, check=True)
    guest.write("/etc/ld.so.preload", "/usr/lib/sanitizer-options.so\n")
    # ASan must be in sudo before the plugin is, and finds the crypt() that it wraps only if that is there at its start.
    for library in ("libcrypt.so.1", "libasan.so.8"):
        subprocess.run(["patchelf", "--add-needed", library, guest.path("/usr/bin/sudo")], check=True)
    guest.root("chmod 4755 /usr/bin/sudo")


def reports(guest):
    paths = [*guest.path(REPORTS).glob("*"), *guest.path(THREAD_REPORTS).glob("tsan.*")]
    text = "".join(path.read_text() for path in paths)
    print(text, end="")  # pytest shortens what an assertion shows
    return text
