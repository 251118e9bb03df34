/* `./dev threads` links this into the service, whose environment is built from empty. */

const char *__tsan_default_options(void); /* NOLINT: the sanitizer chose the name */

/* Once it is confined, the service can write to few places. tests/harness/sanitizers.py looks in this one. */
__attribute__((visibility("default"))) const char *
__tsan_default_options(void) /* NOLINT */
{
    return "log_path=/var/cache/pkgwicket/service/tsan:second_deadlock_stack=1";
}
